/// The layout of a process's shared-memory segment, to which all the other processes on its host write.
///
/// With one inbox for each process, memory and polling grow with the ranks and not with their pairs. What has been
/// written there stays readable after its sender has exited.
#pragma once

#include "ipc/doorbell.hpp"
#include "ipc/shareable_heap.hpp"
#include "progress/activity.hpp"
#include "transport/shm/copy_buffer.hpp"
#include "transport/shm/ring.hpp"

namespace cohort::shm {

/// Valid when zero-filled.
struct Inbox {
    static constexpr std::size_t copy_buffer_count = 4;

    ipc::Doorbell doorbell;
    std::atomic<bool> owner_has_finalized; ///< Publishes all that the owner has sent.
    Activity activity;
    Ring ring;
    ipc::ShareableHeap heap;
    std::array<CopyBuffer, copy_buffer_count> copy_buffers;
};

} // namespace cohort::shm
