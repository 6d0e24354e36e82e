#include "api/buffer.hpp"

#include "base/error.hpp"

namespace cohort::api {

void check_buffer(const Buffer& buffer, const char* name) {
    const Datatype& type = *buffer.type;
    if (buffer.count < 0)
        fail(MPI_ERR_COUNT, "the count for {} is {}, but must not be negative", name, buffer.count);
    if (!type.is_committed())
        fail(MPI_ERR_TYPE, "the datatype for {} has not been committed: it is {}", name, type.description());
    Count bytes = 0;
    Count reach = 0;
    if (__builtin_mul_overflow(buffer.count, type.size(), &bytes) ||
        __builtin_mul_overflow(buffer.count, type.extent(), &reach))
        fail(MPI_ERR_COUNT, "the count for {} is {}, but that many of {} are more than any memory", name, buffer.count,
             type.description());
    if (bytes == 0)
        return;
    if (buffer.base == MPI_IN_PLACE)
        fail(MPI_ERR_BUFFER, "{} is MPI_IN_PLACE, which is not allowed here", name);
    if (buffer.base == MPI_BOTTOM && type.true_lower_bound() < Count{first_valid_address})
        fail(MPI_ERR_BUFFER, "{} is a null pointer, but should hold {} bytes", name, bytes);
}

} // namespace cohort::api
