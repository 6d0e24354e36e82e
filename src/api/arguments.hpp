/// How an argument gets from the C interface to the function's body (api/entry.hpp). The type of the body's parameter
/// chooses the check:
///
///   C parameter          the body's parameter      what happens
///   int, void* ...       the same, or Count        passed as it is
///   MPI_Comm ...         Communicator& ...         looked up; a null, freed or foreign handle is an error
///                        const Info* ...           the same, but the null handle gives a null pointer
///   T*                   T&                        a null pointer is an error
///   const char*          std::string_view          a null pointer is an error
///   T[]                  Array<T>                  checked once the body knows how long it is
///   int[] or Count[]     Counts                    likewise, for both forms of a function
///   int* or Count*       CountOutput               a null pointer is an error
///   any                  the C type itself         unchecked
#pragma once

#include "api/handles.hpp"
#include "base/error.hpp"
#include "base/types.hpp"

#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cohort::api {

[[noreturn, gnu::cold]] void reject_null(const char* name);

template <typename T>
[[gnu::always_inline]] inline T& required(T* pointer, const char* name) {
    if (!pointer) [[unlikely]]
        reject_null(name);
    return *pointer;
}

/// For the `void*` parameters that receive an address.
inline void*& address_output(void* pointer, const char* name) {
    return required(static_cast<void**>(pointer), name);
}

/// `value`, unless it is negative.
[[gnu::always_inline]] inline Count not_negative(Count value, const char* name, int error_class = MPI_ERR_COUNT) {
    if (value < 0) [[unlikely]]
        fail(error_class, "{} is {}, but must not be negative", name, value);
    return value;
}

/// A pointer or a handle that the program passed, with its name in the standard.
template <typename T>
struct Argument;

template <typename T>
    requires(!Handle<T*>)
struct Argument<T*> {
    Argument(T* pointer, const char* parameter) : value(pointer), name(parameter) {}
    operator T*() const { return value; }
    operator T&() const
        requires(!std::is_function_v<T>)
    {
        return required(value, name);
    }

    T* value;
    const char* name;
};

template <>
struct Argument<const char*> {
    Argument(const char* text, const char* parameter) : value(text), name(parameter) {}
    operator const char*() const { return value; }
    operator std::string_view() const { return &required(value, name); }

    const char* value;
    const char* name;
};

template <Handle H>
struct Argument<H> {
    Argument(H handle, const char* parameter) : value(handle), name(parameter) {}
    operator H() const { return value; }
    [[gnu::always_inline]] operator ObjectOf<H>&() const { return resolve(value, name); }
    operator ObjectOf<H>*() const {
        return bits(value) == null_handle(HandleTraits<H>::kind) ? nullptr : &resolve(value, name);
    }

    H value;
    const char* name;
};

template <typename T>
Argument(T, const char*) -> Argument<T>;

/// The result of a collective constructor. One may fail at only some members, and programs tell by the handle.
template <Handle H>
H* nulled(H* result) {
    if (result)
        *result = from_bits<H>(null_handle(HandleTraits<H>::kind));
    return result;
}

/// The communicator of a function that the API table marks as local.
template <std::same_as<MPI_Comm> H>
struct LocalArgument {
    LocalArgument(H handle, const char* parameter) : value(handle), name(parameter) {}
    operator H() const { return value; }
    [[gnu::always_inline]] operator ObjectOf<H>&() const { return resolve_for_local_call(value, name); }
    operator ObjectOf<H>*() const { return value == MPI_COMM_NULL ? nullptr : &resolve_for_local_call(value, name); }

    H value;
    const char* name;
};

template <typename T>
class Array {
public:
    template <typename Element>
    Array(Argument<Element*> argument) : data_(argument.value), name_(argument.name) {}

    /// The array, which has `length` elements. It may be null only if that is none.
    std::span<T> first(Count length) const {
        if (length < 0) [[unlikely]]
            fail(MPI_ERR_COUNT, "the length of {} is {}, but must not be negative", name_, length);
        if (length > 0 && !data_) [[unlikely]]
            reject_null(name_);
        return {data_, static_cast<std::size_t>(length)};
    }

    T* data() const { return data_; }
    const char* name() const { return name_; }

private:
    T* data_;
    const char* name_;
};

/// An input array whose elements are `int` in one form of a function and 64 bits wide in the other.
class Counts {
public:
    Counts(Argument<const int*> argument) : narrow_(argument.value), name_(argument.name) {}
    Counts(Argument<const Count*> argument) : wide_(argument.value), name_(argument.name) {}

    std::vector<Count> first(Count length) const;
    /// One element, without a copy of the array.
    Count operator[](Count index) const { return wide_ ? wide_[index] : (&required(narrow_, name_))[index]; }
    bool is_wide() const { return wide_ != nullptr; }
    const char* name() const { return name_; }

private:
    const int* narrow_ = nullptr;
    const Count* wide_ = nullptr;
    const char* name_;
};

/// An output that is `int` in one form of a function and 64 bits wide in the other.
class CountOutput {
public:
    CountOutput(Argument<int*> argument) : narrow_(&required(argument.value, argument.name)) {}
    CountOutput(Argument<Count*> argument) : wide_(&required(argument.value, argument.name)) {}

    bool can_hold(Count value) const { return wide_ || value == static_cast<int>(value); }
    Count get() const { return wide_ ? *wide_ : *narrow_; }

    /// Stores MPI_UNDEFINED if the value does not fit.
    void set(Count value) const {
        if (wide_)
            *wide_ = value;
        else
            *narrow_ = can_hold(value) ? static_cast<int>(value) : MPI_UNDEFINED;
    }

private:
    int* narrow_ = nullptr;
    Count* wide_ = nullptr;
};

/// What is kept of the name that a program gives an object: as much as fits, without trailing blanks.
std::string_view object_name(std::string_view name);

/// Copies as much of `text` as fits into `capacity` bytes with its terminator, and returns how much that was.
int copy_string(std::string_view text, char* buffer, Count capacity, const char* name);

} // namespace cohort::api
