#include "transport/ofi/liveness_probe.hpp"

#include <algorithm>

namespace cohort::ofi {
namespace {

/// So that a process with thousands of silent peers does not run out of descriptors.
constexpr int most_open_probes = 32;

} // namespace

LivenessProbe::LivenessProbe(const IpAddress& address, std::uint16_t port, Nanoseconds timeout)
    : address_(address), port_(port), gives_up_(timeout != 0), interval_(gives_up_ ? timeout / intervals : 10 * second),
      last_heard_(now()), last_answer_(last_heard_) {}

void LivenessProbe::note_heard(Nanoseconds time) {
    end_probe();
    last_heard_ = last_answer_ = time;
    unanswered_ = 0;
}

LivenessProbe::Verdict LivenessProbe::check(Nanoseconds time, bool urgent) {
    if (!probe_) {
        const Nanoseconds backoff = std::max(last_answer_ - last_heard_, 20 * millisecond); // Doubles each time.
        if (time - last_answer_ >= (urgent ? std::min({backoff, interval_, second}) : interval_))
            start_probe(time);
        return Verdict::none;
    }
    if (const TcpConnection::State state = probe_->state();
        state == TcpConnection::State::connected || state == TcpConnection::State::refused) {
        end_probe();
        last_answer_ = time;
        unanswered_ = 0;
        return state == TcpConnection::State::connected ? Verdict::alive : Verdict::refused;
    }
    if (time - probe_start_ < interval_) // A route may come back, so even a probe that has failed takes its full time.
        return Verdict::none;
    end_probe();
    if (gives_up_ && ++unanswered_ >= intervals - 1)
        return Verdict::unreachable;
    start_probe(time);
    return Verdict::none;
}

void LivenessProbe::start_probe(Nanoseconds time) {
    if (open_probes_ < most_open_probes && (probe_ = TcpConnection::open(address_, port_))) {
        ++open_probes_;
        probe_start_ = time;
    }
}

void LivenessProbe::end_probe() {
    if (std::exchange(probe_, std::nullopt))
        --open_probes_;
}

} // namespace cohort::ofi
