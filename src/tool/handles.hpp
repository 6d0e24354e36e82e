/// The objects behind one kind of MPI_T handle.
///
/// A handle is a serial number that no other of any kind has had, so a freed or made-up one is an error and not a
/// crash.
#pragma once

#include "base/error.hpp"

#include <cstdint>
#include <map>

namespace cohort::tool {

template <typename Handle>
Handle handle_from(std::uintptr_t number) {
    return reinterpret_cast<Handle>(number); // NOLINT(performance-no-int-to-ptr)
}

/// The ABI keeps the numbers below 4096 for predefined handles.
inline std::uintptr_t last_serial_number = 4095;

template <typename Handle>
Handle new_handle() {
    return handle_from<Handle>(++last_serial_number);
}

/// A handle that is not here is an error of class `error_class`.
template <typename Handle, typename T, int error_class = MPI_T_ERR_INVALID_HANDLE>
struct Handles {
    Handle add(T object) { return all.emplace(new_handle<Handle>(), std::move(object)).first->first; }

    T& operator[](Handle handle) {
        const auto found = all.find(handle);
        if (found == all.end())
            fail(error_class, "no such handle");
        return found->second;
    }

    T take(Handle handle) {
        T object = std::move((*this)[handle]);
        all.erase(handle);
        return object;
    }

    std::map<Handle, T> all;
};

} // namespace cohort::tool
