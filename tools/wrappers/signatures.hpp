/// Where MPI's functions take datatypes. Each number is a position among a function's arguments.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace cohort::tools {

struct TypedBuffer {
    std::string_view function;
    std::size_t buffer;
    std::size_t datatype;
};

/// A datatype that the function reads, commits or frees, but does not replace with another.
struct DatatypeInput {
    std::string_view function;
    std::size_t datatype;
};

struct TypeConstructor {
    std::string_view function;
    std::size_t old_type;
    std::size_t new_type;
};

#include "typed_buffers.inc"

/// "mpi_send" for "pmpi_send", "mpi_send_c_f08ts" and "cohort_mpi_send_f08ts".
inline std::string_view generic_name(std::string_view callee) {
    for (const std::string_view prefix : {"cohort_", "p"})
        if (callee.starts_with(prefix))
            callee.remove_prefix(prefix.size());
    callee = callee.substr(0, callee.find("_f08"));
    return callee.substr(0, callee.size() - (callee.ends_with("_c") ? 2 : 0));
}

} // namespace cohort::tools
