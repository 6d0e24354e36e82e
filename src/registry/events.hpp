/// The events that the library raises for tools. events.cpp says what each means, and names its elements.
#pragma once

#include "base/types.hpp"
#include "registry/categories.hpp"

#include <span>
#include <vector>

namespace cohort {

enum class EventKind : std::uint8_t {
    message_sent,
    message_unexpected,
    message_matched,
    collective_begin,
    collective_end,
    sleep_begin,
    sleep_end,
};

/// An event uses as many of them as its type has elements.
using EventElements = std::array<Count, 6>;

struct EventType {
    std::string_view name;
    Category category;
    std::string_view meaning;
    std::vector<std::string_view> elements;
};

/// In the order of EventKind.
std::span<const EventType> event_types();

/// Takes the events, under the lock and in the middle of an operation.
using EventSink = void(EventKind kind, const EventElements& elements) noexcept;
/// Null while no tool listens.
inline constinit EventSink* event_sink = nullptr;

inline void raise_event(EventKind kind, const EventElements& elements = {}) {
    if (event_sink) [[unlikely]]
        event_sink(kind, elements);
}

} // namespace cohort
