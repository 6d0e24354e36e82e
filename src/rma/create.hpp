/// Making windows. Each function is collective over `parent`, and refuses an intercommunicator.
///
/// When memory cannot be had or shared, every member gets the same error. The result has no error handler yet.
#pragma once

#include "rma/window.hpp"

namespace cohort::rma {

/// One rank's arguments to a window constructor. `unit` is the displacement unit.
struct WindowArguments {
    Count size = 0;
    Count unit = 1;
    Count alignment = 1;      ///< A power of two.
    bool allows_gaps = false; ///< Between the parts of a shared window. There are none unless all allow them.
};

Ref<Window> create(Communicator& parent, void* base, const WindowArguments& arguments);
Ref<Window> create_dynamic(Communicator& parent);
Ref<Window> allocate(Communicator& parent, WindowArguments arguments);
Ref<Window> allocate_shared(Communicator& parent, const WindowArguments& arguments);

} // namespace cohort::rma
