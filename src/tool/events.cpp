#include "tool/events.hpp"

#include "base/callback.hpp"
#include "p2p/tracing.hpp"
#include "tool/handles.hpp"

#include <algorithm>
#include <deque>

namespace cohort::tool {
namespace {

struct Registration : Object {
    explicit Registration(EventKind wanted) : kind(wanted) {}

    struct Callback {
        MPI_T_event_cb_function* function = nullptr;
        void* user_data = nullptr;
    };
    /// The one of the lowest safety level, which is enough for every delivery. All null if there is none.
    Callback callback() const { return callbacks.empty() ? Callback() : callbacks.begin()->second; }

    const EventKind kind;
    MPI_T_event_registration name = nullptr;
    std::map<MPI_T_cb_safety, Callback> callbacks;
    MPI_T_event_dropped_cb_function* dropped_handler = nullptr;
    Count dropped = 0; ///< Since its last entry in the buffer.
    MPI_T_event_free_cb_function* farewell = nullptr;
    void* farewell_data = nullptr;
    TracingDemand tracing;
};

/// What is owed to one registration, in this order.
struct Delivery {
    Ref<Registration> registration;
    Count dropped = 0;
    std::optional<Event> event{};
    bool is_last = false;
};

struct State {
    Handles<MPI_T_event_registration, Ref<Registration>> registrations;
    std::deque<Delivery> buffer;
    int farewells_due = 0;
    bool is_delivering = false;
    // While an event's callback runs.
    MPI_T_event_instance instance = nullptr;
    Event event;
};

/// Null until the first registration, and never destroyed.
State* existing_state = nullptr;

State& state() {
    if (!existing_state)
        existing_state = new State;
    return *existing_state;
}

/// The count of dropped events stays with the registration if this throws.
void append(Registration& registration, const std::optional<Event>& event, bool is_last = false) {
    state().buffer.push_back({&registration, registration.dropped, event, is_last});
    registration.dropped = 0;
}

void buffer_event(EventKind kind, const EventElements& elements) noexcept {
    for (const auto& [name, registration] : existing_state->registrations.all) {
        if (registration->kind != kind || registration->callbacks.empty())
            continue;
        try {
            if (existing_state->buffer.size() < event_buffer_length)
                append(*registration, Event{kind, now(), elements});
            else
                ++registration->dropped;
        } catch (const std::exception&) { // Out of memory.
            ++registration->dropped;
        }
    }
}

void update_sink() {
    const auto listens = [](const auto& entry) { return !entry.second->callbacks.empty(); };
    event_sink = std::ranges::any_of(state().registrations.all, listens) ? buffer_event : nullptr;
}

template <typename Call>
void call_tool(const Call& call) {
    if (const std::optional<Error> error = run_callback("an event's callback", call))
        throw Error(*error);
}

void deliver(const Delivery& delivery) {
    constexpr MPI_T_cb_safety safety = MPI_T_CB_REQUIRE_NONE;
    const Registration& to = *delivery.registration;
    if (auto* const handler = to.dropped_handler; handler && delivery.dropped > 0)
        call_tool([&, data = to.callback().user_data] { handler(delivery.dropped, to.name, 0, safety, data); });
    if (const Registration::Callback callback = to.callback(); callback.function && delivery.event) {
        state().event = *delivery.event;
        auto* const instance = state().instance = new_handle<MPI_T_event_instance>();
        call_tool([&] { callback.function(instance, to.name, safety, callback.user_data); });
        state().instance = nullptr;
    }
    if (delivery.is_last && to.farewell)
        call_tool([&] { to.farewell(to.name, safety, to.farewell_data); });
}

struct Delivering {
    Delivering() { existing_state->is_delivering = true; }
    ~Delivering() {
        existing_state->is_delivering = false;
        existing_state->instance = nullptr;
    }
};

void check_safety(MPI_T_cb_safety safety) {
    constexpr std::array levels{MPI_T_CB_REQUIRE_NONE, MPI_T_CB_REQUIRE_MPI_RESTRICTED, MPI_T_CB_REQUIRE_THREAD_SAFE,
                                MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE};
    if (std::ranges::count(levels, safety) == 0)
        fail(MPI_T_ERR_INVALID, "no such safety level");
}

} // namespace

MPI_T_event_registration add_registration(EventKind kind) {
    const Ref<Registration> registration = make<Registration>(kind);
    return registration->name = state().registrations.add(registration);
}

void check_registration(MPI_T_event_registration handle) {
    state().registrations[handle];
}

void check_callback(MPI_T_event_registration handle, MPI_T_cb_safety safety) {
    check_registration(handle);
    check_safety(safety);
}

void set_callback(MPI_T_event_registration handle, MPI_T_cb_safety safety, MPI_T_event_cb_function* function,
                  void* user_data) {
    check_callback(handle, safety);
    Registration& registration = *state().registrations[handle];
    if (function)
        registration.callbacks[safety] = {function, user_data};
    else
        registration.callbacks.erase(safety);
    const bool is_of_sleep = registration.kind == EventKind::sleep_begin || registration.kind == EventKind::sleep_end;
    registration.tracing.set(!registration.callbacks.empty() && !is_of_sleep);
    update_sink();
}

void set_dropped_handler(MPI_T_event_registration handle, MPI_T_event_dropped_cb_function* handler) {
    state().registrations[handle]->dropped_handler = handler;
}

void free_registration(MPI_T_event_registration handle, MPI_T_event_free_cb_function* farewell, void* user_data) {
    Registration& registration = *state().registrations[handle];
    append(registration, std::nullopt, /*is_last=*/true);
    ++state().farewells_due;
    registration.farewell = farewell;
    registration.farewell_data = user_data;
    registration.tracing.set(false);
    state().registrations.take(handle);
    update_sink();
    deliver_events();
}

void free_all_registrations() {
    for (const auto& [name, registration] : state().registrations.all) {
        registration->callbacks.clear();
        registration->dropped_handler = nullptr;
        registration->tracing.set(false);
    }
    state().registrations.all.clear();
    update_sink();
}

const Event& event_behind(MPI_T_event_instance instance) {
    if (!instance || instance != state().instance)
        fail(MPI_T_ERR_INVALID_HANDLE, "an event instance lasts only as long as its callback");
    return state().event;
}

bool may_have_events() {
    return event_sink || (existing_state && !existing_state->buffer.empty());
}

void deliver_events() {
    if (!existing_state || existing_state->is_delivering)
        return;
    State& own = *existing_state;
    for (const auto& [name, registration] : own.registrations.all)
        if (registration->dropped > 0)
            append(*registration, std::nullopt);
    const Delivering delivering;
    // What the callbacks themselves raise is left to the next call, or this might never end.
    for (auto left = std::ssize(own.buffer); left > 0 || own.farewells_due > 0; --left) {
        const Delivery delivery = std::move(own.buffer.front());
        own.buffer.pop_front();
        own.farewells_due -= delivery.is_last ? 1 : 0;
        deliver(delivery);
    }
}

Silence::Silence(bool is_wanted) {
    if (!is_wanted)
        return;
    deliver_events();
    event_sink = nullptr;
}

Silence::~Silence() {
    if (existing_state)
        update_sink();
}

} // namespace cohort::tool
