/// Registrations for events, and the buffer between raising an event and calling back.
///
/// Events are raised under the lock, in the middle of protocols and on the progress thread too, where a callback could
/// do next to nothing. So they are stamped and buffered, and delivered when the program next calls MPI: in order, one
/// at a time and without the lock. That asks no safety level of a callback.
#pragma once

#include "base/clock.hpp"
#include "registry/events.hpp"

#include <mpi.h>

namespace cohort::tool {

/// Events that find so many waiting are dropped.
constexpr std::size_t event_buffer_length = 65'536;

struct Event {
    EventKind kind{};
    Nanoseconds time = 0;
    EventElements elements{};
};

// These throw the standard's errors for a bad handle or safety level.

MPI_T_event_registration add_registration(EventKind kind);
void check_registration(MPI_T_event_registration handle);
void check_callback(MPI_T_event_registration handle, MPI_T_cb_safety safety);
/// A null `function` removes the callback of that level.
void set_callback(MPI_T_event_registration handle, MPI_T_cb_safety safety, MPI_T_event_cb_function* function,
                  void* user_data);
void set_dropped_handler(MPI_T_event_registration handle, MPI_T_event_dropped_cb_function* handler);
/// `farewell`, unless it is null, is called after the registration's last event.
void free_registration(MPI_T_event_registration handle, MPI_T_event_free_cb_function* farewell, void* user_data);
void free_all_registrations();

/// The event whose callback is running.
const Event& event_behind(MPI_T_event_instance instance);

/// Whether `deliver_events` may have anything to do, now or later.
bool may_have_events();
/// Drops the lock for each callback, and throws what that throws. Does nothing while a callback runs.
void deliver_events();

/// Delivers the buffered events, and raises none for its scope. It is for closing the last session, after which a
/// callback could not call MPI.
class Silence {
public:
    explicit Silence(bool is_wanted);
    ~Silence();
    Silence(const Silence&) = delete;
    Silence& operator=(const Silence&) = delete;
};

} // namespace cohort::tool
