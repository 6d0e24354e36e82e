/// Reading and writing statuses. A status counts only bytes, which these calls convert to and from elements.
#include "p2p/status.hpp"

#include "api/entry.hpp"
#include "datatype/signature.hpp"

namespace cohort::api {

void Get_count(const MPI_Status& status, const Datatype& type, CountOutput count) {
    const Count bytes = bytes_in(status);
    if (type.size() == 0)
        count.set(bytes == 0 ? 0 : MPI_UNDEFINED);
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

void Test_cancelled(const MPI_Status& status, int& flag) {
    flag = is_cancelled(status);
}

void Status_set_cancelled(MPI_Status& status, int flag) {
    set_cancelled(status, flag != 0);
}

// clang-format off
void Status_get_source(const MPI_Status& status, int& source) { source = status.MPI_SOURCE; }
void Status_get_tag(const MPI_Status& status, int& tag) { tag = status.MPI_TAG; }
void Status_get_error(const MPI_Status& status, int& error) { error = status.MPI_ERROR; }
void Status_set_source(MPI_Status& status, int source) { status.MPI_SOURCE = source; }
void Status_set_tag(MPI_Status& status, int tag) { status.MPI_TAG = tag; }
void Status_set_error(MPI_Status& status, int error) { status.MPI_ERROR = error; }
// clang-format on

} // namespace cohort::api

#include "status.inc"
