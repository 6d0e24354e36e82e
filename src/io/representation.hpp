/// Data representations: how the values of a datatype are stored in a file.
#pragma once

#include "datatype/datatype.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace cohort::io {

/// Lives until the process exits.
struct DataRepresentation {
    enum class Kind : std::uint8_t { native, external32, user };
    /// An MPI_Datarep_conversion_function with its extra state. An empty one stands for MPI_CONVERSION_FN_NULL.
    using Conversion = std::function<int(void* userbuf, MPI_Datatype, Count count, void* filebuf, Count position)>;

    /// Throws an Error unless there is one of this name.
    static const DataRepresentation& named(std::string_view name);
    /// Throws an Error if there is one of its name already.
    static void add(DataRepresentation representation);

    // Both drop the lock if they call the program's extent function.
    /// The type that a view has in the file for `type`.
    Ref<const Datatype> in_file(const Datatype& type) const;
    /// The type of the stream that a buffer of `type` becomes.
    Ref<const Datatype> packed_in_file(const Datatype& type) const;

    std::string name;
    Kind kind = Kind::user;

    // Only for a user's.
    Conversion read{};
    Conversion write{};
    std::function<int(MPI_Datatype, MPI_Aint*)> extent{};
};

} // namespace cohort::io
