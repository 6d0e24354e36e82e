/// The memory that a process has attached to a dynamic window. No two regions overlap.
#pragma once

#include "datatype/runs.hpp"

#include <array>
#include <map>

namespace cohort::rma {

/// As many of a process's regions as fit, for the others on its host to read. It is valid when zero-filled, and guarded
/// by its owner's Control::regions.
class RegionTable {
public:
    static constexpr int capacity = 127;

    /// Whether all the data of `buffer` is in these regions. If not, it may still be attached.
    bool contains(const Buffer& buffer) const;

private:
    friend class Regions;

    struct Region {
        Count begin;
        Count end;
    };

    Count size_;
    std::array<Region, capacity> regions_; ///< In ascending order.
};

class Regions {
public:
    void attach(const void* base, Count bytes);
    void detach(const void* base);

    /// Whether all the data of `buffer` is attached. The gaps of its type need not be.
    bool contains(const Buffer& buffer) const;

    void publish(RegionTable& table) const;

private:
    std::map<Count, Count> ends_;  ///< By the address at which a region begins. The empty ones are not here.
    std::map<Count, Count> empty_; ///< How many of those there are, by address.
};

} // namespace cohort::rma
