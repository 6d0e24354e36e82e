/// The memory that this process has attached to a dynamic window. No two regions overlap.
#pragma once

#include "rma/runs.hpp"

#include <map>

namespace cohort::rma {

class Regions {
public:
    void attach(const void* base, Count bytes);
    void detach(const void* base);

    /// Whether all the data of `buffer` is attached. The gaps of its type need not be.
    bool contains(const Buffer& buffer) const;

private:
    bool contains(Span span) const;

    std::map<Count, Count> ends_;  ///< By the address at which a region begins. The empty ones are not here.
    std::map<Count, Count> empty_; ///< How many of those there are, by address.
};

} // namespace cohort::rma
