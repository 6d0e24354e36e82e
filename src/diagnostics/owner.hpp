/// The way back from a context, which is all that the layers below communicators know, to its communicator.
#pragma once

#include "comm/communicator.hpp"

namespace cohort {

/// Null for a free slot of `Context::all`, and for the context of processes that have no communicator yet.
inline const Communicator* owner_of(const Context* context) {
    return context ? static_cast<const Communicator*>(context->owner) : nullptr;
}

} // namespace cohort
