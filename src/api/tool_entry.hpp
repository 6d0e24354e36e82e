/// What every MPI_T function does around its body, and the conventions that those bodies share.
///
/// They have no error handler, and do not need MPI to be initialized. An Error of one of the MPI_T_ERR_* classes
/// becomes that code, and any other, as for a null pointer or a bad info object, becomes MPI_T_ERR_INVALID.
#pragma once

#include "api/entry.hpp"

#include <algorithm>
#include <iterator>

namespace cohort::api {

/// The calls of MPI_T_init_thread that MPI_T_finalize has not matched yet.
inline Count tool_initializations = 0;

/// The code for the exception in flight. Throws only what a tool's callback has thrown.
[[gnu::cold]] int current_tool_error();

template <ReturnsNothing Body>
int tool_entry_at_any_time(const Body& body) {
    const Locked locked;
    try {
        body();
        return MPI_SUCCESS;
    } catch (const std::exception&) {
        return current_tool_error();
    }
}

template <ReturnsNothing Body>
int tool_entry(const Body& body) {
    return tool_entry_at_any_time([&] {
        if (tool_initializations == 0)
            fail(MPI_T_ERR_NOT_INITIALIZED, "called before MPI_T_init_thread");
        body();
    });
}

/// Stores as much of `text` as `*length` has room for with a terminator, and then its full length with that.
/// Either pointer may be null.
void return_string(std::string_view text, char* buffer, int* length);

/// For the outputs of the `get_info` functions, which may all be null.
template <typename T>
void return_if_wanted(std::type_identity_t<T> value, T* result) {
    if (result)
        *result = value;
}

/// A new info object with no hints, since Cohort neither takes nor gives any here.
void return_empty_info(MPI_Info* result);

template <typename Range>
decltype(auto) at_index(const Range& range, int index) {
    if (index < 0 || index >= std::ssize(range))
        fail(MPI_T_ERR_INVALID_INDEX, "no such index");
    return range[index];
}

/// The index of the first element that `is_named`.
template <typename Range, typename Test>
int index_by_name(const Range& range, const Test& is_named) {
    const auto found = std::ranges::find_if(range, is_named);
    if (found == range.end())
        fail(MPI_T_ERR_INVALID_NAME, "no such name");
    return static_cast<int>(found - range.begin());
}

/// The buffer for a value, which must not be null.
template <typename Void>
Void* value_buffer(Void* buffer) {
    if (!buffer)
        reject_null("buf");
    return buffer;
}

} // namespace cohort::api
