#include "transport/ofi/audit.hpp"

#include "transport/ofi/frame.hpp"

#include <algorithm>

#include <sys/socket.h>

namespace cohort::ofi {
namespace {

using Question = Audit::Question;
static_assert(std::has_unique_object_representations_v<Question>);

/// So that a process with thousands of busy peers does not run out of descriptors.
constexpr int most_open_calls = 16;

/// A provider needs several polls to set up a connection, however far apart they are.
constexpr unsigned polls_for_each_answer = 4;

/// A process that has long been idle polls only ten times a second.
constexpr Nanoseconds least_patience = second;

bool try_write(int socket, const Question& question) {
    return send(socket, &question, sizeof question, MSG_NOSIGNAL) == sizeof question;
}

std::optional<Question> try_read(int socket, std::uint64_t key) {
    Question question{};
    if (recv(socket, &question, sizeof question, 0) != sizeof question || question.key != key)
        return std::nullopt;
    return question;
}

} // namespace

Audit::Audit(const IpAddress& address, std::uint16_t desk, Question question, Nanoseconds timeout)
    : address_(address), desk_(desk), question_(question), interval_(timeout / intervals) {}

bool Audit::finds_loss(Nanoseconds time, bool is_in_doubt, std::uint32_t& confirmed) {
    if (std::exchange(last_confirmed_, confirmed) != confirmed || !is_in_doubt) {
        hang_up();
        interval_start_ = time;
        short_answers_ = 0;
    } else if (const std::optional<std::uint32_t> received = try_get_answer(time)) {
        if (is_after(*received, confirmed))
            confirmed = *received;
        else
            ++short_answers_;
    }
    return short_answers_ >= intervals - 1;
}

std::optional<std::uint32_t> Audit::try_get_answer(Nanoseconds time) {
    if (!call_) {
        if (time - interval_start_ >= interval_ && open_calls_ < most_open_calls &&
            (call_ = Call::place(address_, desk_))) {
            ++open_calls_;
            interval_start_ = time;
        }
        return std::nullopt;
    }
    if (!has_asked_ && call_->state() == Call::State::connected)
        has_asked_ = try_write(call_->descriptor(), question_);
    const std::optional<Question> answer = has_asked_ ? try_read(call_->descriptor(), question_.key) : std::nullopt;
    if (answer || time - interval_start_ > std::max(interval_, least_patience))
        hang_up();
    return answer ? std::optional(answer->received) : std::nullopt;
}

void Audit::hang_up() {
    if (std::exchange(call_, std::nullopt))
        --open_calls_;
    has_asked_ = false;
}

void Desk::serve(const std::function<std::uint32_t(ProcessId)>& received_from) {
    if (++polls_ % polls_for_each_answer != 0)
        return;
    for (int served = 0; served < SOMAXCONN; ++served) {
        const Descriptor caller = listener_.accept();
        if (!caller)
            return;
        if (std::optional<Question> question = try_read(caller.get(), key_)) {
            question->received = received_from(question->asker);
            try_write(caller.get(), *question);
        }
    }
}

} // namespace cohort::ofi
