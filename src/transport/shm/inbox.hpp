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
#include "transport/shm/writer_list.hpp"

namespace cohort::shm {

/// Valid when zero-filled.
struct Inbox {
    static constexpr std::size_t copy_buffer_count = 4;

    ipc::Doorbell doorbell;                ///< First, where mpirun finds it.
    std::atomic<bool> owner_has_finalized; ///< Publishes all that the owner has sent.
    /// Others count their roll calls here (transport/shm/ring_repair.hpp), and the owner copies that to answer. An
    /// answer publishes all that it has written to their rings.
    std::atomic<std::uint32_t> roll_calls;
    std::atomic<std::uint32_t> answered_roll_calls;
    Activity activity;
    Ring ring;
    ipc::ShareableHeap heap;
    std::array<CopyBuffer, copy_buffer_count> copy_buffers;
    WriterList writers;
};

} // namespace cohort::shm
