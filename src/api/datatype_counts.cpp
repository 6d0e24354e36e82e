/// How much a status says was received, in a datatype's elements. The status itself only counts bytes.
#include "api/entry.hpp"
#include "datatype/signature.hpp"
#include "p2p/status.hpp"

namespace cohort::api {

void Get_count(const MPI_Status& status, const Datatype& type, CountOutput count) {
    const Count bytes = bytes_in(status);
    if (type.size() == 0)
        count.set(0);
    else
        count.set(bytes % type.size() == 0 ? bytes / type.size() : Count{MPI_UNDEFINED});
}

void Get_elements(const MPI_Status& status, const Datatype& type, CountOutput count) {
    count.set(primitives_in(bytes_in(status), type).value_or(MPI_UNDEFINED));
}

void Get_elements_x(const MPI_Status& status, const Datatype& type, CountOutput count) {
    Get_elements(status, type, count);
}

void Status_set_elements(MPI_Status& status, const Datatype& type, Count count) {
    const std::optional<Count> bytes = bytes_for(not_negative(count, "count"), type);
    if (!bytes)
        fail(MPI_ERR_COUNT, "count is {}, but {} has no elements", count, type.description());
    set_bytes(status, *bytes);
}

void Status_set_elements_x(MPI_Status& status, const Datatype& type, Count count) {
    Status_set_elements(status, type, count);
}

} // namespace cohort::api

#include "datatype_counts.inc"
