/// A static object whose destructor never runs, so that the program's exit handlers can still call MPI.
#pragma once

namespace cohort {

template <typename T>
union NeverDestroyed {
    constexpr NeverDestroyed() : value() {}
    ~NeverDestroyed() {} // NOLINT(modernize-use-equals-default): the default one would be deleted.

    T value;
};

} // namespace cohort
