/// Propagates an error in a collective from one rank to all that depend on it, with no extra message.
///
/// The rank carries on, so that nobody is left waiting, but sends one byte too many in each message from then on. Its
/// receivers find those truncated, and do the same.
#pragma once

#include "datatype/buffer.hpp"

#include <forward_list>
#include <vector>

namespace cohort {

/// One for each member and call. It must outlive the call's messages.
class ErrorFlag {
public:
    bool is_set() const { return is_set_; }
    void set() { is_set_ = true; }

    /// What to send for `message`.
    Buffer outgoing(const Buffer& message) {
        if (!is_set_)
            return message;
        const Count bytes = message.bytes() + 1;
        if (zeros_.empty() || std::ssize(zeros_.front()) < bytes)
            zeros_.emplace_front(bytes);
        return bytes_at(zeros_.front().data(), bytes);
    }

private:
    bool is_set_ = false;
    std::forward_list<std::vector<std::byte>> zeros_; ///< The longest first. Pending sends may be reading the others.
};

} // namespace cohort
