/// The segment of the last small window that this process freed, which stays mapped for reuse.
///
/// Mapping and unmapping are nearly all that a small window costs. When all members of a new one on this host have
/// cached the same segment and no other process ever shared it, all are done with the old window, and they can use its
/// memory again.
#pragma once

#include "base/types.hpp"
#include "ipc/segment.hpp"

namespace cohort::rma {

struct CachedSegment {
    /// Plain data, the same in each process that holds this memory. All zero for none.
    struct Identity {
        std::int32_t creator;
        std::int32_t sharers;
        std::uint64_t inode;

        bool operator==(const Identity&) const = default;
    };

    /// Keeps `memory` in place of the last, unless it is large.
    static void keep(ipc::Segment memory, int sharers, bool leads);
    /// Empties the cache, so that two threads cannot both offer it.
    static CachedSegment take();

    Identity identity{};
    std::optional<ipc::Segment> memory;
    bool leads = false; ///< True in exactly one of the sharers.
};

} // namespace cohort::rma
