/// Scratch memory in the shareable heap (ipc/shareable_heap.hpp), for what a rank sends to others on its host.
///
/// They read it there by themselves: any number of them from one copy, with no further help from the sender, and a
/// reduction with no copy at all. Where it cannot be had the messages go as any do, so ranks need not agree on that.
#pragma once

#include "coll/team.hpp"
#include "datatype/stores.hpp"
#include "ipc/shareable_heap.hpp"
#include "registry/tunables.hpp"

namespace cohort::coll {

class Staging {
public:
    /// For messages of up to `bytes`.
    Staging(const Team& team, Count bytes)
        : block_(bytes > tunables.eager_limit && !team.members().may_span_hosts ? bytes : 0),
          is_oversubscribed_(team.is_oversubscribed()) {}

    /// What to send in place of `message`. It is valid until the next call.
    Buffer stage(const Buffer& message) const {
        if (!block_.data() || message.bytes() <= tunables.eager_limit)
            return message;
        static Stores stores;
        if (is_oversubscribed_) // Its readers are as likely to run on this processor as on another.
            pack(message, 0, block_.data(), message.bytes());
        else
            stores.write(message, 0, block_.data(), message.bytes());
        return bytes_at(block_.data(), message.bytes());
    }

    /// Room for a result that is to be sent. Null if there is none, or if its type does not lie as it is sent.
    void* room_for(const Buffer& model) const { return model.plain_bytes() > 0 ? block_.data() : nullptr; }

private:
    ipc::ShareableBlock block_;
    bool is_oversubscribed_;
};

} // namespace cohort::coll
