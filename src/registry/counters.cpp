#include "registry/counters.hpp"

#include "base/lock.hpp"
#include "registry/tables.hpp"

namespace cohort {
namespace {

Variable counter(std::string_view name, std::function<Count()> read, std::string_view meaning) {
    return {.kind = Variable::Kind::counter, .name = name, .meaning = meaning, .read = std::move(read)};
}

Variable counter(std::string_view name, Count Counters::* field, std::string_view meaning) {
    return counter(name, [field] { return counters.*field; }, meaning);
}

} // namespace

std::vector<Variable> describe_counters() {
    return {
        counter("connections", &Counters::connections, "Processes that it has connected to, which may include itself."),
        counter("queued_packets", &Counters::queued_packets,
                "Sends that waited for a connection, for room at the receiver, or to be bundled."),
        counter("rendezvous_sends", &Counters::rendezvous_sends, "Messages sent with a request to send."),
        counter("speculative_sends", &Counters::speculative_sends, "Long messages sent over TCP without one."),
        counter("mispredicted_sends", &Counters::mispredicted_sends,
                "Those of them that the receiver had to copy, since no fitting receive was posted."),
        counter("bytes_by_get", &Counters::bytes_by_get,
                "Bytes that it has read from a sender's memory in a rendezvous."),
        counter("bytes_by_put", &Counters::bytes_by_put,
                "Bytes that it has received in a rendezvous through a copy buffer, a write by the sender or a tagged "
                "libfabric message."),
        counter("bytes_by_packets", &Counters::bytes_by_packets,
                "Bytes that it has received in a rendezvous as ordinary packets."),
        counter("unexpected_messages", &Counters::unexpected_messages,
                "Messages that it has put in an unexpected queue."),
        counter("unexpected_bytes", &Counters::unexpected_bytes, "The memory that those still there take."),
        counter("throttled_senders", &Counters::throttled_senders,
                "How often it has told a sender to stop sending eagerly."),
        counter("yields", &Counters::yields, "How often a waiting or polling thread has yielded the processor."),
        counter("sleeps", &Counters::sleeps, "How often a waiting thread has slept."),
        counter("progress_thread_wakeups", &Counters::progress_thread_wakeups,
                "How often the progress thread has woken and found the program outside MPI."),
        counter("two_phase_accesses", &Counters::two_phase_accesses,
                "Collective reads and writes of files that have used two-phase I/O."),
        counter("lock_handovers", Lock::handovers, "How often the library's lock has passed to another thread."),
    };
}

} // namespace cohort
