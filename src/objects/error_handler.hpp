/// Error handlers, and the objects that have one. api/raise.cpp invokes them.
#pragma once

#include "base/object.hpp"

#include <cstdint>

namespace cohort {

struct ErrorHandler : Object {
    enum class Action : std::uint8_t { end_job, abort, return_code, call_function };
    enum class Target : std::uint8_t { any, communicator, window, session, file };
    /// The first argument points to a handle of the target's kind.
    using Function = void(void* handle, int* code, ...);

    explicit ErrorHandler(Action what) : action(what) {}
    ErrorHandler(Function* callback, Target kind) : action(Action::call_function), target(kind), function(callback) {}

    const Action action;
    const Target target = Target::any;
    Function* const function = nullptr;
};

/// A communicator, a window, a session or a file.
struct ErrorHandlerOwner : Object {
    /// The session that a communicator or a file belongs to. Null for anything else.
    virtual const ErrorHandlerOwner* parent_session() const { return nullptr; }

    Ref<ErrorHandler> error_handler;
};

} // namespace cohort
