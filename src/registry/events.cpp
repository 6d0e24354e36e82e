#include "registry/events.hpp"

namespace cohort {
namespace {

std::vector<EventType> describe_events() {
    const std::vector<std::string_view> message{"peer", "tag", "bytes", "protocol", "transport", "internal"};
    const std::vector<std::string_view> collective{"communicator", "operation", "nonblocking", "call"};
    using enum Category;
    return {
        {"message_sent", messages, "A send has started.", message},
        {"message_unexpected", messages, "A message has arrived and found no receive posted.", message},
        {"message_matched", messages, "A receive has matched a message, whose data may be yet to come.", message},
        {"collective_begin", collectives, "A collective operation has started.", collective},
        {"collective_end", collectives, "This rank's part of a collective operation is over.", collective},
        {"sleep_begin", progress, "A waiting thread goes to sleep.", {}},
        {"sleep_end", progress, "A waiting thread has woken.", {"nanoseconds"}},
    };
}

} // namespace

std::span<const EventType> event_types() {
    // Never destroyed: a program may call MPI from an exit handler.
    static const auto& types = *new std::vector(describe_events());
    return types;
}

} // namespace cohort
