#include "api/handles.hpp"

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
    std::uintptr_t null;
    int error_class;
};

const Description& describe(Kind kind) {
    static const std::array descriptions{
        Description{"communicator", "MPI_COMM_NULL", bits(MPI_COMM_NULL), MPI_ERR_COMM},
        Description{"datatype", "MPI_DATATYPE_NULL", bits(MPI_DATATYPE_NULL), MPI_ERR_TYPE},
        Description{"error handler", "MPI_ERRHANDLER_NULL", bits(MPI_ERRHANDLER_NULL), MPI_ERR_ERRHANDLER},
        Description{"file", "MPI_FILE_NULL", bits(MPI_FILE_NULL), MPI_ERR_FILE},
        Description{"group", "MPI_GROUP_NULL", bits(MPI_GROUP_NULL), MPI_ERR_GROUP},
        Description{"info object", "MPI_INFO_NULL", bits(MPI_INFO_NULL), MPI_ERR_INFO},
        Description{"message", "MPI_MESSAGE_NULL", bits(MPI_MESSAGE_NULL), MPI_ERR_REQUEST},
        Description{"operation", "MPI_OP_NULL", bits(MPI_OP_NULL), MPI_ERR_OP},
        Description{"request", "MPI_REQUEST_NULL", bits(MPI_REQUEST_NULL), MPI_ERR_REQUEST},
        Description{"session", "MPI_SESSION_NULL", bits(MPI_SESSION_NULL), MPI_ERR_SESSION},
        Description{"window", "MPI_WIN_NULL", bits(MPI_WIN_NULL), MPI_ERR_WIN},
    };
    return descriptions[static_cast<std::size_t>(kind) - 1];
}

} // namespace

std::uintptr_t null_handle(Kind kind) {
    return describe(kind).null;
}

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

std::uintptr_t HandleTable::share(Kind kind, Object& object) {
    if (find(kind, object.handle) == &object) {
        ++entries_[static_cast<std::uint32_t>(object.handle)].holders;
        return object.handle;
    }
    std::uint32_t index = first_free_;
    if (index != 0) {
        first_free_ = entries_[index].next_free;
    } else {
        if (first_unused_ >= size_)
            grow();
        index = first_unused_++;
    }
    const auto generation = static_cast<std::uint32_t>(entries_[index].key / 16 + 1);
    object.handle = std::uintptr_t{generation} << 32 | index;
    object.retain();
    entries_[index] = {key(kind, object.handle), &object, 1, 0};
    return object.handle;
}

void HandleTable::drop(std::uintptr_t handle) {
    const auto index = static_cast<std::uint32_t>(handle);
    Entry& entry = entries_[index];
    if (index < first_ordinary || --entry.holders > 0)
        return;
    entry.next_free = std::exchange(first_free_, index);
    vacate(entry);
}

void HandleTable::vacate(Entry& entry) {
    entry.key -= entry.key % 16;
    std::exchange(entry.object, nullptr)->release();
}

void HandleTable::relabel(std::uintptr_t handle, Kind from, Kind to) {
    if (find(from, handle))
        entries_[static_cast<std::uint32_t>(handle)].key = key(to, handle);
}

void HandleTable::define(Kind kind, std::uintptr_t handle, Object& object) {
    if (size_ == 0)
        grow();
    object.handle = handle;
    object.retain();
    entries_[handle] = {key(kind, handle), &object, 1, 0};
}

void HandleTable::undefine(std::uintptr_t handle) {
    vacate(entries_[handle]);
}

std::uintptr_t HandleTable::widen(std::uint32_t index) {
    return index < size_ ? entries_[index].key / 16 << 32 | index : index;
}

void HandleTable::reject(Kind kind, std::uintptr_t handle, const char* name) {
    const Description& wanted = describe(kind);
    if (handle == wanted.null)
        fail(wanted.error_class, "{} is {}", name, wanted.null_name);
    if (kind == Kind::communicator && (handle == bits(MPI_COMM_WORLD) || handle == bits(MPI_COMM_SELF)))
        fail(MPI_ERR_COMM, "{} is {}, which does not exist {}", name,
             handle == bits(MPI_COMM_WORLD) ? "MPI_COMM_WORLD" : "MPI_COMM_SELF",
             Lifetime::world_finalized ? "after MPI_Finalize" : "before MPI_Init");
    if (find(Kind::unfinished_communicator, handle))
        fail(wanted.error_class, "{} comes from MPI_Comm_idup, and cannot be used until that request is complete",
             name);

    const auto index = static_cast<std::uint32_t>(handle);
    if (index < first_unused_ && index < size_) {
        const Entry& entry = entries_[index];
        const std::uint64_t generation = handle >> 32;
        if (entry.object && entry.key / 16 == generation)
            fail(wanted.error_class, "{} is the handle of the wrong kind of object: {} instead of {}", name,
                 describe(static_cast<Kind>(entry.key % 16)).noun, wanted.noun);
        if (generation > 0 && generation <= entry.key / 16)
            fail(wanted.error_class, "{} is the handle of {} {} that has been freed", name,
                 std::strchr("aeiou", wanted.noun[0]) ? "an" : "a", wanted.noun);
    }
    fail(wanted.error_class, "{} is {:#x}, which is no {}'s handle", name, handle, wanted.noun);
}

} // namespace cohort::api
