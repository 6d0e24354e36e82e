#include "transport/shm/ring_repair.hpp"

namespace cohort::shm {
namespace {

Inbox& inbox_in(const ipc::Segment& segment) {
    return *reinterpret_cast<Inbox*>(segment.data());
}

} // namespace

RingRepair::~RingRepair() {
    if (is_linked())
        unlink();
}

void RingRepair::start() {
    absentees_.reset();
    end_ = reader_.tail();
    schedule();
}

void RingRepair::check() {
    const std::optional stuck_at =
        reader_.claimed() > 0 && !reader_.peek() ? std::optional(reader_.head()) : std::nullopt;
    if (std::exchange(stuck_at_, stuck_at) == stuck_at && stuck_at && !end_)
        start();

    // Processes of other jobs come and go, and must not fill the list.
    if (const std::uint32_t additions = inbox_.writers.additions();
        additions >= WriterList::capacity / 2 && additions - additions_at_sweep_ >= WriterList::capacity / 16) {
        additions_at_sweep_ = additions;
        inbox_.writers.find_live();
    }
}

void RingRepair::call_roll() {
    absentees_.emplace();
    for (const ipc::Segment::Address& address : inbox_.writers.find_live()) {
        if (std::optional<ipc::Segment> segment = ipc::Segment::attach(address)) {
            Inbox& writer = inbox_in(*segment);
            absentees_->push_back({std::move(*segment), ++writer.roll_calls});
            writer.doorbell.alert();
        }
    }
}

bool RingRepair::retry() {
    if (!end_ || reader_.has_passed(*end_)) {
        end_.reset();
        absentees_.reset();
        return false;
    }
    if (reader_.peek())
        return false;
    if (!absentees_)
        call_roll();

    const bool probes = now() >= next_probe_;
    std::erase_if(*absentees_, [&](const Absentee& absentee) {
        const Inbox& writer = inbox_in(absentee.inbox);
        return static_cast<std::int32_t>(writer.answered_roll_calls - absentee.roll_call) >= 0 ||
               writer.owner_has_finalized || (probes && absentee.inbox.address().owner_has_exited());
    });
    if (probes)
        next_probe_ = now() + millisecond;
    if (!absentees_->empty())
        return false;
    reader_.fill_abandoned_slots(*end_);
    return true;
}

} // namespace cohort::shm
