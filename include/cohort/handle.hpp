/// Sole ownership of a C handle. Part of <mpi.hpp>.
#pragma once

#include "error.hpp"

#include <cstring>
#include <exception>
#include <utility>

#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

namespace mpi::detail {

/// Calls `function`, whose last parameter is its result.
template <typename Result, typename Function, typename... Arguments>
[[gnu::always_inline]] inline Result result_of(Function& function, Arguments... arguments) {
    Result result;
    check(function(arguments..., &result));
    return result;
}

/// A `Policy` has the handle's `Type`, its `null()`, and `dispose(handle)` for one that is not null.
template <typename Policy>
class Owner {
public:
    using Native = typename Policy::Type;

    Owner(Owner&& other) noexcept : handle_(other.release()), policy_(other.policy_) {}
    Owner& operator=(Owner&& other) noexcept {
        Owner replaced(std::move(other));
        std::swap(handle_, replaced.handle_);
        std::swap(policy_, replaced.policy_);
        return *this;
    }
    /// Inlined even where only an exception runs it, so that the object can live in registers.
    [[gnu::always_inline]] ~Owner() {
        if (handle_ != Policy::null())
            policy_.dispose(handle_);
    }

    /// The handle, for a C call. It stays this object's.
    Native native() const noexcept { return handle_; }
    /// Hands the handle over to the caller, who must free it.
    Native release() noexcept { return std::exchange(handle_, Policy::null()); }

protected:
    explicit Owner(Native handle, Policy policy = {}) noexcept : handle_(std::move(handle)), policy_(policy) {}

    Native handle_;
    [[no_unique_address]] Policy policy_;
};

struct InfoPolicy {
    using Type = MPI_Info;
    static Type null() { return MPI_INFO_NULL; }
    static void dispose(Type info) { MPI_Info_free(&info); }
};

/// An info with one entry.
struct Hint : Owner<InfoPolicy> {
    Hint(const char* key, const std::string& value) : Owner(result_of<MPI_Info>(MPI_Info_create)) {
        check(MPI_Info_set(handle_, key, value.c_str()));
    }
};

/// std::uncaught_exceptions() without its calls into libraries, which every request would pay for. The Itanium C++ ABI
/// keeps the count in a record for each thread, after one pointer.
inline int exceptions_in_flight() noexcept {
#ifdef __GLIBCXX__
    static thread_local const char* record = nullptr;
    if (record == nullptr) [[unlikely]]
        record = reinterpret_cast<const char*>(abi::__cxa_get_globals());
    int count = 0;
    std::memcpy(&count, record + sizeof(void*), sizeof count);
    return count;
#else
    return std::uncaught_exceptions();
#endif
}

/// Tells a destructor whether it runs during stack unwinding. If so the other ranks are probably not in the same call,
/// and it must not wait for them.
class Unwinding {
public:
    explicit operator bool() const noexcept { return exceptions_in_flight() > at_birth_; }

private:
    int at_birth_ = exceptions_in_flight();
};

} // namespace mpi::detail
