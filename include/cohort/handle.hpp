/// Sole ownership of a C handle. Part of <mpi.hpp>.
#pragma once

#include "error.hpp"

#include <exception>
#include <utility>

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
    ~Owner() {
        if (handle_ != Policy::null())
            policy_.dispose(handle_);
    }

    /// The handle, for a C call. It stays this object's.
    Native native() const noexcept { return handle_; }
    /// Hands the handle over to the caller, who must free it.
    Native release() noexcept { return std::exchange(handle_, Policy::null()); }

protected:
    explicit Owner(Native handle, Policy policy = {}) noexcept : handle_(handle), policy_(policy) {}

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

/// Tells a destructor whether an exception is ending its object's life. If so the other ranks are probably somewhere
/// else, and it must not wait for them.
class Unwinding {
public:
    explicit operator bool() const noexcept { return std::uncaught_exceptions() > at_birth_; }

private:
    int at_birth_ = std::uncaught_exceptions();
};

} // namespace mpi::detail
