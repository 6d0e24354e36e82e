#include "transport/ofi/failure_detector.hpp"

#include "base/error.hpp"
#include "registry/settings.hpp"
#include "transport/ofi/library.hpp"

#include <algorithm>

namespace cohort::ofi {
namespace {

/// In a job that tolerates faults, mpirun decides which hosts are lost. This must not give up on one before it does.
Nanoseconds timeout_for(bool is_watched) {
    const Nanoseconds timeout = settings().network_timeout;
    return is_watched && settings().fault_tolerance && timeout != 0 ? 2 * timeout + 10 * second : timeout;
}

std::string for_the_timeout() {
    return fmt::format("for {} s (COHORT_NETWORK_TIMEOUT)", settings().network_timeout / second);
}

} // namespace

FailureDetector::FailureDetector(const EndpointAddress& peer, std::uint64_t key, GlobalId self, bool is_watched)
    : is_watched_(is_watched), timeout_(timeout_for(is_watched)) {
    if (!peer.has_ip_address())
        return;
    probe_.emplace(peer.subnet.address, peer.liveness_port, timeout_);
    if (timeout_ != 0)
        delivery_check_.emplace(peer.subnet.address, peer.delivery_port, DeliveryCheck::Query{key, self}, timeout_);
}

std::optional<std::string> FailureDetector::check(Nanoseconds time, const Evidence& evidence,
                                                  std::uint32_t& confirmed) {
    if (!peer_has_exited_ && !probe(time, evidence))
        return "its host has not answered " + for_the_timeout();
    if (delivery_check_ && delivery_check_->finds_loss(time, evidence.awaits_delivery && !peer_has_exited_, confirmed))
        return fmt::format("it is inside MPI, but what was sent to it has not arrived {}; check firewalls and MTUs",
                           for_the_timeout());
    return judge(time, evidence);
}

bool FailureDetector::probe(Nanoseconds time, const Evidence& evidence) {
    using enum LivenessProbe::Verdict;
    // Without IP addresses, the provider's errors are all that there is to go by.
    LivenessProbe::Verdict verdict = evidence.provider_error != 0 ? refused : alive;
    if (probe_) {
        if (evidence.has_heard_lately) {
            probe_->note_heard(time);
            refused_since_ = 0;
        }
        verdict = probe_->check(time, evidence.is_urgent || !is_watched_);
    }
    if (verdict == alive)
        refused_since_ = 0;
    else if (verdict == refused && !is_refused())
        refused_since_ = time;
    peer_has_exited_ = is_refused() && evidence.peer_has_shut_down;
    return verdict != unreachable;
}

std::optional<std::string> FailureDetector::judge(Nanoseconds time, const Evidence& evidence) {
    constexpr const char* refusal = "it has exited, or a firewall refuses connections to it";
    const bool is_cut_off = !peer_has_exited_ && is_refused() && evidence.needs_peer;
    // A peer that is only computing behind such a firewall would acknowledge in the end, so it gets the whole timeout.
    if (is_cut_off && timeout_ != 0 && time - refused_since_ > std::max(timeout_, grace_period))
        return refusal;

    const bool has_error = evidence.provider_error != 0;
    // Two jobs have met through a TCP port of the kernel's choice, so no such firewall lies between them.
    const bool is_suspected = peer_has_exited_ ? evidence.is_receiving
                              : is_refused()   ? !is_watched_ || (is_cut_off && (has_error || !evidence.has_ever_heard))
                                               : has_error;
    if (!is_suspected || suspected_since_ == 0)
        suspected_since_ = is_suspected ? time : 0;
    // Where the job goes on, nobody's report has to come first. What the peer has sent last must still arrive.
    const bool goes_on = settings().fault_tolerance && !is_watched_ && is_refused();
    if (!is_suspected || time - suspected_since_ <= (goes_on ? 100 * millisecond : grace_period))
        return std::nullopt;
    if (peer_has_exited_)
        return "it has exited in the middle of a message";
    if (!is_watched_ && is_refused())
        return "it has ended without finalizing MPI";
    return is_cut_off && probe_ ? refusal : describe(evidence.provider_error);
}

} // namespace cohort::ofi
