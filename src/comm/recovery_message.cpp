#include "comm/recovery_message.hpp"

#include "base/fields.hpp"

#include <algorithm>
#include <cstring>

namespace cohort {
namespace {

/// The part of a message that has a fixed length.
struct Head {
    ContextId sender_context;
    std::array<std::uint64_t, 3> first_abandoned;
    std::uint64_t number;
    std::uint64_t oldest_open;
    std::array<int, 2> flags;
    int failed_rank;
    int status;
    std::uint16_t kind;
    std::uint16_t step_kind;
    std::uint16_t is_revoked;
    std::uint16_t ends_job;
};

void expect(bool is_well_formed) {
    if (!is_well_formed)
        fail(MPI_ERR_OTHER, "another process sent a malformed message about a failure");
}

bool ascends(const std::vector<int>& ranks) {
    return (ranks.empty() || ranks.front() >= 0) &&
           std::ranges::adjacent_find(ranks, std::greater_equal()) == ranks.end();
}

} // namespace

bool Damage::merge(const Damage& other) {
    const Damage before = *this;
    is_revoked |= other.is_revoked;
    for (std::size_t series = 0; series < first_abandoned.size(); ++series)
        first_abandoned[series] = std::min(first_abandoned[series], other.first_abandoned[series]);
    return *this != before;
}

std::string RecoveryMessage::bytes() const {
    const Ballot& ballot = step.ballot;
    const Head head{.sender_context = sender_context,
                    .first_abandoned = damage.first_abandoned,
                    .number = step.number,
                    .oldest_open = ballot.oldest_open,
                    .flags = ballot.flags,
                    .failed_rank = failed_rank,
                    .status = status,
                    .kind = static_cast<std::uint16_t>(kind),
                    .step_kind = static_cast<std::uint16_t>(step.kind),
                    .is_revoked = damage.is_revoked,
                    .ends_job = ends_job};
    return pack_fields({field_of(std::vector{head}), field_of(ballot.failed), field_of(ballot.acknowledged),
                        field_of(ballot.contexts), reason});
}

RecoveryMessage RecoveryMessage::parse(std::string_view bytes) {
    const Fields fields = unpack_fields(bytes, 5);
    const Head head = items_in<Head>(fields[0], 1).front();
    Ballot ballot{head.flags, head.oldest_open, items_in<int>(fields[1]), items_in<int>(fields[2]),
                  items_in<Ballot::ContextRun>(fields[3])};

    expect(head.kind <= static_cast<int>(Kind::abort) &&
           head.step_kind <= static_cast<int>(Consensus::Message::Kind::query) && head.failed_rank >= nobody &&
           ascends(ballot.failed) && ascends(ballot.acknowledged));
    for (int end = 0; const Ballot::ContextRun& run : ballot.contexts)
        expect(std::exchange(end, run.end) <= run.first && run.first < run.end);

    return {.kind = static_cast<Kind>(head.kind),
            .sender_context = head.sender_context,
            .damage = {head.is_revoked != 0, head.first_abandoned},
            .failed_rank = head.failed_rank,
            .step = {static_cast<Consensus::Message::Kind>(head.step_kind), head.number, std::move(ballot)},
            .status = head.status,
            .ends_job = head.ends_job != 0,
            .reason = fields[4]};
}

bool RecoveryMessage::fits(int members) const {
    const Ballot& ballot = step.ballot;
    return failed_rank < members && (ballot.failed.empty() || ballot.failed.back() < members) &&
           (ballot.contexts.empty() || ballot.contexts.back().end <= members);
}

} // namespace cohort
