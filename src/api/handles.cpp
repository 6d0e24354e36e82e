#include "api/handles.hpp"

#include "api/integer_handles.hpp"
#include "api/lifetime.hpp"
#include "base/error.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <new>

namespace cohort::api {
namespace {

struct Description {
    const char* noun;
    const char* null_name;
    int error_class;
};

const Description& describe(Kind kind) {
    static const std::array descriptions{
        Description{"communicator", "MPI_COMM_NULL", MPI_ERR_COMM},
        Description{"datatype", "MPI_DATATYPE_NULL", MPI_ERR_TYPE},
        Description{"error handler", "MPI_ERRHANDLER_NULL", MPI_ERR_ERRHANDLER},
        Description{"file", "MPI_FILE_NULL", MPI_ERR_FILE},
        Description{"group", "MPI_GROUP_NULL", MPI_ERR_GROUP},
        Description{"info object", "MPI_INFO_NULL", MPI_ERR_INFO},
        Description{"message", "MPI_MESSAGE_NULL", MPI_ERR_REQUEST},
        Description{"operation", "MPI_OP_NULL", MPI_ERR_OP},
        Description{"request", "MPI_REQUEST_NULL", MPI_ERR_REQUEST},
        Description{"session", "MPI_SESSION_NULL", MPI_ERR_SESSION},
        Description{"window", "MPI_WIN_NULL", MPI_ERR_WIN},
    };
    return descriptions[static_cast<std::size_t>(kind) - 1];
}

} // namespace

void HandleTable::grow() {
    if (size_ > std::numeric_limits<int>::max() / 2)
        fail(MPI_ERR_NO_MEM, "the program holds {} handles, which is the most that there can be", size_);
    const std::uint32_t larger = std::max(2 * size_, 2 * first_ordinary);
    auto* moved = static_cast<Entry*>(std::calloc(larger, sizeof(Entry))); // Untouched pages cost no memory.
    if (!moved)
        throw std::bad_alloc();
    std::copy_n(entries_, size_, moved);
    std::free(std::exchange(entries_, moved));
    size_ = larger;
}

void HandleTable::relabel(std::uintptr_t handle, Kind from, Kind to) {
    if (find(from, handle))
        entries_[static_cast<std::uint32_t>(handle)].key = key(to, handle);
}

void HandleTable::add_entry() {
    if (first_unused_ >= size_)
        grow();
    first_free_ = first_unused_++;
    entries_[first_free_].handle = first_free_;
}

void HandleTable::define(Kind kind, std::uintptr_t handle, Object& object) {
    if (size_ == 0)
        grow();
    occupy(entries_[handle], kind, handle, object);
}

void HandleTable::reject(Kind kind, std::uintptr_t handle, const char* name) {
    const Description& wanted = describe(kind);
    if (handle == null_handle(kind))
        fail(wanted.error_class, "{} is {}", name, wanted.null_name);
    if (kind == Kind::communicator && (handle == bits(MPI_COMM_WORLD) || handle == bits(MPI_COMM_SELF)))
        fail(MPI_ERR_COMM, "{} is {}, which does not exist {}", name,
             handle == bits(MPI_COMM_WORLD) ? "MPI_COMM_WORLD" : "MPI_COMM_SELF",
             Lifetime::world_finalized ? "after MPI_Finalize" : "before MPI_Init");
    if (find(Kind::unfinished_communicator, handle))
        fail(wanted.error_class, "{} comes from MPI_Comm_idup, and cannot be used until that request is complete",
             name);

    bool is_freed = is_issued_integer(handle);
    if (const auto index = static_cast<std::uint32_t>(handle); index < first_unused_ && index < size_) {
        const Entry& entry = entries_[index];
        if (entry.object && entry.handle == handle)
            fail(wanted.error_class, "{} is the handle of the wrong kind of object: {} instead of {}", name,
                 describe(entry.kind()).noun, wanted.noun);
        is_freed |= handle >= one_generation && handle <= entry.handle;
    }
    if (is_freed)
        fail(wanted.error_class, "{} is the handle of {} {} that has been freed", name,
             std::strchr("aeiou", wanted.noun[0]) ? "an" : "a", wanted.noun);
    fail(wanted.error_class, "{} is {:#x}, which is no {}'s handle", name, handle, wanted.noun);
}

} // namespace cohort::api
