/// Scratch memory in the shareable heap (ipc/shareable_heap.hpp), for what a rank sends to others on an oversubscribed
/// host.
///
/// They read it there by themselves: any number of them from one copy, and a reduction with no copy at all. Where it
/// cannot be had the messages go as any do, so ranks need not agree on that.
#pragma once

#include "coll/team.hpp"
#include "ipc/shareable_heap.hpp"
#include "registry/tunables.hpp"

namespace cohort::coll {

class Staging {
public:
    /// For messages of up to `bytes`.
    Staging(const Team& team, Count bytes)
        : block_(bytes > tunables.eager_limit && team.is_oversubscribed() ? bytes : 0) {}

    /// What to send in place of `message`. It is valid until the next call.
    Buffer stage(const Buffer& message) const {
        if (!block_.data() || message.bytes() <= tunables.eager_limit)
            return message;
        pack(message, 0, block_.data(), message.bytes());
        return bytes_at(block_.data(), message.bytes());
    }

    /// Room for a result that is to be sent. Null if there is none, or if its type does not lie as it is sent.
    void* room_for(const Buffer& model) const { return model.plain_bytes() > 0 ? block_.data() : nullptr; }

private:
    ipc::ShareableBlock block_;
};

} // namespace cohort::coll
