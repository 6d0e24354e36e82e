#include "registry/counters.hpp"

#include "base/lock.hpp"
#include "registry/tables.hpp"

#include <fmt/core.h>

#include <deque>

namespace cohort {
namespace {

using enum Variable::Unit;

Variable counter(std::string_view name, Category category, Variable::Unit unit, std::function<Count()> read,
                 std::string_view meaning) {
    return {.kind = Variable::Kind::counter,
            .name = name,
            .meaning = meaning,
            .category = category,
            .read = std::move(read),
            .unit = unit};
}

Variable counter(std::string_view name, Category category, Variable::Unit unit, Count Counters::* field,
                 std::string_view meaning) {
    return counter(name, category, unit, [field] { return counters.*field; }, meaning);
}

Variable file_counter(std::string_view name, Variable::Unit unit, const std::atomic<Count>& value,
                      std::string_view meaning) {
    return counter(name, Category::files, unit, [&value] { return value.load(std::memory_order_relaxed); }, meaning);
}

Variable traced(Variable variable) {
    variable.needs_tracing = true;
    return variable;
}

/// Adds the messages and the bytes of each protocol over each transport.
void describe_traffic(std::vector<Variable>& table, std::string_view direction, const TrafficCounters& traffic) {
    using Words = std::pair<std::string_view, std::string_view>; // For the name and for the meaning.
    constexpr std::array<Words, 2> transports{{{"shm", "shared memory"}, {"ofi", "libfabric"}}};
    constexpr std::array<Words, 4> protocols{{{"eager", "eagerly"},
                                              {"synchronous", "eagerly in synchronous mode"},
                                              {"rendezvous", "by rendezvous"},
                                              {"speculative", "speculatively"}}};
    static auto& texts = *new std::deque<std::string>; // As lasting as the table that refers to them.
    for (std::size_t transport = 0; transport < transports.size(); ++transport) {
        for (std::size_t protocol = 0; protocol < protocols.size(); ++protocol) {
            if (TransportKind(transport) == TransportKind::shared_memory &&
                MessageProtocol(protocol) == MessageProtocol::speculative)
                continue;
            const auto add = [&](Words noun, Variable::Unit unit, const Count& value) {
                const std::string& name = texts.emplace_back(fmt::format(
                    "{}_{}_{}_{}", transports[transport].first, protocols[protocol].first, noun.first, direction));
                const std::string& meaning =
                    texts.emplace_back(fmt::format("{} {} {} over {}.", noun.second, direction,
                                                   protocols[protocol].second, transports[transport].second));
                table.push_back(traced(counter(name, Category::messages, unit, [&value] { return value; }, meaning)));
            };
            add({"messages", "Messages"}, events, traffic[transport][protocol].messages);
            add({"bytes", "Bytes"}, bytes, traffic[transport][protocol].bytes);
        }
    }
}

} // namespace

std::vector<Variable> describe_counters() {
    using enum Category;
    std::vector<Variable> table{
        counter("connections", transports, events, &Counters::connections,
                "Processes that it has connected to, which may include itself."),
        counter("foreign_processes", transports, level, &Counters::foreign_processes,
                "Processes of other jobs that are in its process table."),
        counter("queued_packets", messages, events, &Counters::queued_packets,
                "Sends that waited for a connection, for room at the receiver, or to be bundled."),
        counter("rendezvous_sends", messages, events, &Counters::rendezvous_sends,
                "Messages sent with a request to send."),
        counter("speculative_sends", messages, events, &Counters::speculative_sends,
                "Long messages sent over TCP without one."),
        counter("mispredicted_sends", messages, events, &Counters::mispredicted_sends,
                "Those of them that the receiver had to copy, since no fitting receive was posted."),
        counter("bytes_by_get", transports, bytes, &Counters::bytes_by_get,
                "Bytes that it has read from a sender's memory in a rendezvous."),
        counter("bytes_by_put", transports, bytes, &Counters::bytes_by_put,
                "Bytes that it has received in a rendezvous through a copy buffer, a write by the sender or a tagged "
                "libfabric message."),
        counter("bytes_by_packets", transports, bytes, &Counters::bytes_by_packets,
                "Bytes that it has received in a rendezvous as ordinary packets."),
        counter("striped_receives", transports, events, &Counters::striped_receives,
                "Messages that it has received over several rails at once."),
        counter("rdma_operations", windows, events, &Counters::rdma_operations,
                "Writes, reads and atomics that it has given to the network for windows."),
        counter("window_operations_served", windows, events, &Counters::window_operations_served,
                "Puts, gets and accumulates that have reached it in messages."),
        counter("unexpected_messages", messages, events, &Counters::unexpected_messages,
                "Messages that it has put in an unexpected queue."),
        counter("unexpected_bytes", messages, level, &Counters::unexpected_bytes,
                "The memory that those still there take."),
        counter("unexpected_queue_length", messages, level, &Counters::unexpected_queue_length,
                "The messages that are in its unexpected queues now."),
        counter("posted_queue_length", messages, level, &Counters::posted_queue_length,
                "The receives that are posted now, the library's own included."),
        counter("throttled_senders", messages, events, &Counters::throttled_senders,
                "How often it has told a sender to stop sending eagerly."),
        counter("yields", progress, events, &Counters::yields,
                "How often a waiting or polling thread has yielded the processor."),
        counter("sleeps", progress, events, &Counters::sleeps, "How often a waiting thread has slept."),
        counter("sleep_time", progress, nanoseconds, &Counters::sleep_time, "How long waiting threads have slept."),
        counter("progress_thread_wakeups", progress, events, &Counters::progress_thread_wakeups,
                "How often the progress thread has woken and found the program outside MPI."),
        counter("collectives_on_flags", collectives, events, &Counters::collectives_on_flags,
                "Barriers and short allreduces that have used flags in shared memory."),
        counter("two_phase_accesses", files, events, &Counters::two_phase_accesses,
                "Collective reads and writes of files that have used two-phase I/O."),
        counter("lock_handovers", progress, events, Lock::handovers,
                "How often the library's lock has passed to another thread."),
        file_counter("file_reads", events, counters.file_reads.operations,
                     "Contiguous ranges that it has read from files."),
        file_counter("file_bytes_read", bytes, counters.file_reads.bytes,
                     "Their bytes, with any holes that were read along."),
        file_counter("file_read_time", nanoseconds, counters.file_reads.time, "How long those reads have taken."),
        file_counter("file_writes", events, counters.file_writes.operations,
                     "Contiguous ranges, or batches of short runs, that it has written to files."),
        file_counter("file_bytes_written", bytes, counters.file_writes.bytes,
                     "Their bytes, with those that it has aggregated for other ranks."),
        file_counter("file_write_time", nanoseconds, counters.file_writes.time, "How long those writes have taken."),
        traced(counter(
            "wait_time", progress, nanoseconds, &Counters::wait_time,
            "How long its threads have waited in blocking calls: spinning, yielding, sleeping or making progress.")),
        traced(counter("collectives", collectives, events, &Counters::collectives,
                       "Collective communication operations that it has started.")),
    };
    describe_traffic(table, "sent", counters.sent);
    describe_traffic(table, "received", counters.received);
    return table;
}

} // namespace cohort
