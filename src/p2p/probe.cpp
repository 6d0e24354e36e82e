#include "p2p/probe.hpp"

#include "p2p/receive.hpp"
#include "progress/wait.hpp"

namespace cohort {
namespace {

/// Unlike a receive, a probe is in no posted queue. It is an operation so that it can be described and can fail.
class Probe final : public Operation {
public:
    Probe(const MatchingContext& matching, const Pattern& pattern)
        : Operation(nullptr), matching_(matching), pattern_(pattern) {
        if (const Error* failure = reason_not_to_wait(matching, pattern))
            throw Error(*failure);
        track();
    }
    ~Probe() { stop_tracking(); }

    Description describe() const override { return matching_.describe(Kind::probe, pattern_); }
    void fail(const Error& reason) override {
        error = reason;
        complete();
    }

    void interrupt(const Error& reason) override { fail(reason); }

    std::optional<Error> error;

private:
    const MatchingContext& matching_;
    const Pattern pattern_;
};

} // namespace

UnexpectedMessage& wait_for_unexpected(MatchingContext& matching, const Pattern& pattern) {
    UnexpectedMessage* message = matching.find_unexpected(pattern);
    if (message)
        return *message;
    const Waiting waiting;
    Probe probe(matching, pattern);
    wait_until([&] { return (message = matching.find_unexpected(pattern)) || probe.error; });
    if (!message)
        throw Error(*probe.error);
    return *message;
}

} // namespace cohort
