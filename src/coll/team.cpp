#include "coll/team.hpp"

#include "p2p/operations.hpp"
#include "p2p/receive.hpp"
#include "p2p/send.hpp"

namespace cohort {

std::vector<int> Team::number_hosts(const Group& processes) {
    return engine().processes.number_hosts(processes);
}

void Team::cancel_and_wait(Completion& completion) {
    cohort::cancel_and_wait(completion);
}

void Team::start_send(int to, const Buffer& message, Completion& completion) const {
    const Envelope envelope{members_->processes[to], number(engine().global_self),
                            internal_matching_id(members_->contexts[to]), tag_, matching_};
    if (!try_send_fast(envelope, message))
        cohort::start_send(envelope, message, completion);
}

void Team::start_borrowing(int from, const Buffer& buffer, Completion& completion, Loan& loan) const {
    if (buffer.plain_bytes() <= tunables.eager_limit) // Elements of any other type would be packed, or misaligned.
        return start_receive(from, buffer, completion, /*awaited_next=*/true, nullptr);
    const Pattern pattern{number(engine().processes.name_of(members_->processes[from]).global_id()), tag_};
    cohort::start_borrowing(*matching_, pattern, buffer, completion, loan);
}

void Team::start_receive(int from, const Buffer& buffer, Completion& completion, bool awaited_next,
                         MPI_Status* status) const {
    const Pattern pattern{number(engine().processes.name_of(members_->processes[from]).global_id()), tag_};
    if (!try_receive_fast(*matching_, pattern, buffer, status, awaited_next && mode_ == CallMode::blocking))
        cohort::start_receive(*matching_, pattern, buffer, completion, status,
                              mode_ == CallMode::blocking ? Tracking::if_long : Tracking::always);
}

} // namespace cohort
