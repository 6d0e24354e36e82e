/// The processes that may write to an inbox, for the repair of its ring (transport/shm/ring_repair.hpp).
///
/// It lies in the inbox, and stays untouched unless the job tolerates faults. Each writer adds itself before its first
/// packet, and only the owner takes one out.
#pragma once

#include "base/error.hpp"
#include "ipc/segment.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <vector>

namespace cohort::shm {

/// Valid when zero-filled.
class WriterList {
public:
    static constexpr int capacity = 4096;

    /// `inbox` is the writer's own.
    void add(const ipc::Segment::Address& inbox) {
        ++additions_;
        for (Entry& entry : entries_) {
            if (State free = State::free;
                entry.state == free && entry.state.compare_exchange_strong(free, State::taken)) {
                entry.inbox = inbox;
                entry.state = State::listed;
                return;
            }
        }
        fail(MPI_ERR_OTHER, "a job that tolerates faults can have {} processes on a host at most", capacity);
    }

    std::uint32_t additions() const { return additions_; }

    /// For the owner: the inboxes of those that have not exited. The others are taken out.
    std::vector<ipc::Segment::Address> find_live() {
        std::vector<ipc::Segment::Address> live;
        for (Entry& entry : std::span(entries_).first(std::min<std::size_t>(additions_, capacity))) {
            if (entry.state != State::listed)
                continue;
            if (entry.inbox.owner_has_exited())
                entry.state = State::free;
            else
                live.push_back(entry.inbox);
        }
        return live;
    }

private:
    enum class State : std::uint8_t { free, taken, listed };
    struct Entry {
        std::atomic<State> state; ///< Publishes `inbox`, and is ordered before the writer's claims of slots.
        ipc::Segment::Address inbox;
    };

    std::atomic<std::uint32_t> additions_; ///< No entry beyond so many is in use.
    std::array<Entry, capacity> entries_;
};

} // namespace cohort::shm
