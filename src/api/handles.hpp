/// The table that turns the program's handles into objects.
///
/// A handle is a number: its low half indexes the table, and its high half counts how often that entry has been
/// reused. So a freed, foreign or made-up handle is an error and not a crash. A predefined handle is its own index.
#pragma once

#include "base/object.hpp"

#include <mpi.h>

#include <cstdint>
#include <utility>

namespace cohort {
class Communicator;
class Datatype;
struct ErrorHandler;
class File;
struct GroupObject;
class Info;
class Op;
class Request;
struct Session;
class Window;
} // namespace cohort

namespace cohort::api {

struct MessageObject;

enum class Kind : std::uint32_t {
    none,
    communicator,
    datatype,
    error_handler,
    file,
    group,
    info,
    message,
    op,
    request,
    session,
    window,
    unfinished_communicator, ///< From MPI_Comm_idup, until its request is complete. Only local calls take it.
};

template <Kind handle_kind, typename T>
struct TraitsFor {
    static constexpr Kind kind = handle_kind;
    using Type = T;
};

/// The kind and the class of the object behind each C handle type.
template <typename Handle>
struct HandleTraits;
// clang-format off
template <> struct HandleTraits<MPI_Comm> : TraitsFor<Kind::communicator, Communicator> {};
template <> struct HandleTraits<MPI_Datatype> : TraitsFor<Kind::datatype, Datatype> {};
template <> struct HandleTraits<MPI_Errhandler> : TraitsFor<Kind::error_handler, ErrorHandler> {};
template <> struct HandleTraits<MPI_File> : TraitsFor<Kind::file, File> {};
template <> struct HandleTraits<MPI_Group> : TraitsFor<Kind::group, GroupObject> {};
template <> struct HandleTraits<MPI_Info> : TraitsFor<Kind::info, Info> {};
template <> struct HandleTraits<MPI_Message> : TraitsFor<Kind::message, MessageObject> {};
template <> struct HandleTraits<MPI_Op> : TraitsFor<Kind::op, Op> {};
template <> struct HandleTraits<MPI_Request> : TraitsFor<Kind::request, Request> {};
template <> struct HandleTraits<MPI_Session> : TraitsFor<Kind::session, Session> {};
template <> struct HandleTraits<MPI_Win> : TraitsFor<Kind::window, Window> {};
// clang-format on

template <typename T>
concept Handle = requires { HandleTraits<T>::kind; };

template <Handle H>
using ObjectOf = typename HandleTraits<H>::Type;

class HandleTable {
public:
    /// The ABI keeps the numbers below this one for predefined handles. This one is the library's own: the request of
    /// every send that is complete when its call returns. MPI_LB and MPI_UB follow it.
    static constexpr std::uint32_t finished_request = 4096;
    static constexpr std::uint32_t first_ordinary = finished_request + 3;

    /// `kind` must not be none.
    [[gnu::always_inline]] static Object* find(Kind kind, std::uintptr_t handle) {
        const auto index = static_cast<std::uint32_t>(handle);
        if (index >= size_ || entries_[index].key != key(kind, handle)) [[unlikely]]
            return nullptr;
        Object* object = entries_[index].object;
        if (!object)
            __builtin_unreachable(); // Spares each caller a test.
        return object;
    }

    /// Gives `object` a handle unless it has a live one, and counts one more holder of it.
    static std::uintptr_t share(Kind kind, Object& object) {
        if (object.handle != 0 && find(kind, object.handle) == &object) {
            ++entries_[static_cast<std::uint32_t>(object.handle)].holders;
            return object.handle;
        }
        return add(kind, object);
    }

    /// Gives `object` a new handle, with one holder.
    [[gnu::always_inline]] static std::uintptr_t add(Kind kind, Object& object) {
        if (first_free_ == 0) [[unlikely]]
            add_entry();
        Entry& entry = entries_[first_free_];
        first_free_ = entry.next_free;
        occupy(entry, kind, entry.handle + one_generation, object);
        return object.handle;
    }

    /// Counts one holder fewer. After the last, the handle is dead and the table releases the object.
    [[gnu::always_inline]] static void drop(std::uintptr_t handle) {
        const auto index = static_cast<std::uint32_t>(handle);
        if (index < first_ordinary || --entries_[index].holders > 0)
            return;
        entries_[index].next_free = std::exchange(first_free_, index);
        undefine(index);
    }

    /// Binds a predefined handle, until `undefine`.
    static void define(Kind kind, std::uintptr_t handle, Object& object);
    static void undefine(std::uintptr_t index) {
        Entry& entry = entries_[index];
        entry.key = key(Kind::none, entry.handle);
        std::exchange(entry.object, nullptr)->release();
    }

    /// Changes the kind of a live handle, if it is `from`.
    static void relabel(std::uintptr_t handle, Kind from, Kind to);

    /// Where a live handle of any kind keeps its integer, which is 0 until it has one. Null for any other handle.
    static std::uint32_t* integer_field(std::uintptr_t handle) {
        const auto index = static_cast<std::uint32_t>(handle);
        const bool is_live = index < size_ && entries_[index].object && entries_[index].handle == handle;
        return is_live ? &entries_[index].integer : nullptr;
    }

    /// Whether `test(object)` holds for any live handle of that kind that is not predefined.
    static bool any_of(Kind kind, const auto& test) {
        for (std::uint32_t index = first_ordinary; index < first_unused_; ++index)
            if (entries_[index].kind() == kind && test(*entries_[index].object))
                return true;
        return false;
    }

    /// Throws the Error that says why `find` found nothing.
    [[noreturn, gnu::cold]] static void reject(Kind kind, std::uintptr_t handle, const char* name);

private:
    struct Entry {
        std::uint64_t key; ///< Lets one comparison check both the generation and the kind, which is none while free.
        Object* object;
        std::uintptr_t handle; ///< The latest one.
        std::uint32_t holders;
        union {
            std::uint32_t integer; ///< While live.
            std::uint32_t next_free;
        };

        Kind kind() const { return static_cast<Kind>(key - handle); }
    };

    static constexpr std::uintptr_t one_generation = std::uintptr_t{1} << 32;

    static constexpr std::uint64_t key(Kind kind, std::uintptr_t handle) {
        return handle + static_cast<std::uint32_t>(kind);
    }
    static void occupy(Entry& entry, Kind kind, std::uintptr_t handle, Object& object) {
        object.handle = handle;
        object.retain();
        entry = {key(kind, handle), &object, handle, 1, {0}};
    }
    static void add_entry();
    static void grow();

    static inline Entry* entries_ = nullptr;
    static inline std::uint32_t size_ = 0;
    static inline std::uint32_t first_free_ = 0;
    static inline std::uint32_t first_unused_ = first_ordinary;
};

/// Makes sure that an object has a live handle for a callback, even if the program has freed its own.
class BorrowedHandle {
public:
    BorrowedHandle(Kind kind, const Object& object)
        : kind_(kind), handle_(HandleTable::share(kind, const_cast<Object&>(object))) {}
    ~BorrowedHandle() {
        if (HandleTable::find(kind_, handle_)) // The callback may have freed it.
            HandleTable::drop(handle_);
    }
    BorrowedHandle(const BorrowedHandle&) = delete;
    BorrowedHandle& operator=(const BorrowedHandle&) = delete;

private:
    Kind kind_;
    std::uintptr_t handle_;
};

template <Handle H>
std::uintptr_t bits(H handle) {
    return reinterpret_cast<std::uintptr_t>(handle);
}

template <Handle H>
H from_bits(std::uintptr_t value) {
    return reinterpret_cast<H>(value); // NOLINT(performance-no-int-to-ptr)
}

template <Handle H>
bool is_predefined(H handle) {
    return bits(handle) < HandleTable::first_ordinary;
}

/// The object behind `handle`, or null.
template <Handle H>
[[gnu::always_inline]] inline ObjectOf<H>* find(H handle) {
    return static_cast<ObjectOf<H>*>(HandleTable::find(HandleTraits<H>::kind, bits(handle)));
}

/// The object behind `handle`, which the program passed as the argument `name`.
template <Handle H>
[[gnu::always_inline]] inline ObjectOf<H>& resolve(H handle, const char* name) {
    Object* object = HandleTable::find(HandleTraits<H>::kind, bits(handle));
    if (!object) [[unlikely]]
        HandleTable::reject(HandleTraits<H>::kind, bits(handle), name);
    return static_cast<ObjectOf<H>&>(*object);
}

/// The same for a call that sends nothing, which can also use the communicator of a pending MPI_Comm_idup.
template <std::same_as<MPI_Comm> H>
[[gnu::always_inline]] inline ObjectOf<H>& resolve_for_local_call(H handle, const char* name) {
    if (ObjectOf<H>* comm = find(handle)) [[likely]]
        return *comm;
    Object* unfinished = HandleTable::find(Kind::unfinished_communicator, bits(handle));
    if (!unfinished)
        HandleTable::reject(Kind::communicator, bits(handle), name);
    return static_cast<ObjectOf<H>&>(*unfinished);
}

/// The handle that the program knows `object` by.
template <Handle H>
H handle_of(const Object& object) {
    return from_bits<H>(object.handle);
}

[[gnu::always_inline]] inline std::uintptr_t null_handle(Kind kind) {
    switch (kind) {
    case Kind::datatype: return bits(MPI_DATATYPE_NULL);
    case Kind::error_handler: return bits(MPI_ERRHANDLER_NULL);
    case Kind::file: return bits(MPI_FILE_NULL);
    case Kind::group: return bits(MPI_GROUP_NULL);
    case Kind::info: return bits(MPI_INFO_NULL);
    case Kind::message: return bits(MPI_MESSAGE_NULL);
    case Kind::op: return bits(MPI_OP_NULL);
    case Kind::request: return bits(MPI_REQUEST_NULL);
    case Kind::session: return bits(MPI_SESSION_NULL);
    case Kind::window: return bits(MPI_WIN_NULL);
    default: return bits(MPI_COMM_NULL);
    }
}

/// Stores a handle for the program to free, of an object that has never had one.
template <Handle H>
[[gnu::always_inline]] inline void store_new_handle(H& result, ObjectOf<H>& object) {
    result = from_bits<H>(HandleTable::add(HandleTraits<H>::kind, object));
}

/// The same for any object, and the null handle of its kind if there is none.
template <Handle H>
void store_handle(H& result, const Ref<ObjectOf<H>>& object) {
    constexpr Kind kind = HandleTraits<H>::kind;
    result = from_bits<H>(object ? HandleTable::share(kind, *object) : null_handle(kind));
}

/// Drops the program's reference to a live handle, and sets it to null. A predefined object stays as it is.
template <Handle H>
[[gnu::always_inline]] inline void release_handle(H& handle) {
    HandleTable::drop(bits(handle));
    handle = from_bits<H>(null_handle(HandleTraits<H>::kind));
}

/// Binds the predefined handle `handle` to `object`.
template <Handle H>
void define(H handle, ObjectOf<H>& object) {
    HandleTable::define(HandleTraits<H>::kind, bits(handle), object);
}

} // namespace cohort::api
