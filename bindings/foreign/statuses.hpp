/// Converts statuses. A call changes only the fields of the program's status that the library has written.
#pragma once

#include "arguments.hpp"

#include <cstring>

namespace cohort::foreign {

inline bool is_ignored(const Status* status) {
    return reinterpret_cast<std::uintptr_t>(status) <= static_cast<std::uintptr_t>(status_ignore);
}

/// mpi.h says what the private fields hold.
inline constexpr MPI_Status unwritten_status{unwritten, unwritten, unwritten, {-1, -1, 0}};

inline MPI_Status to_standard(const Status& status) {
    MPI_Status result{standard_number<ranks>(status.source),
                      standard_number<tags>(status.tag),
                      standard_number<error_classes>(status.error),
                      {0, 0, status.is_cancelled() ? 1 : 0}};
    const MPI_Count bytes = status.bytes();
    std::memcpy(result.MPI_internal, &bytes, sizeof bytes);
    return result;
}

[[gnu::always_inline]] inline void store(const MPI_Status& from, Status& to) {
    MPI_Count bytes = 0;
    std::memcpy(&bytes, from.MPI_internal, sizeof bytes);
    if (from.MPI_SOURCE != unwritten)
        to.source = foreign_number<ranks>(from.MPI_SOURCE);
    if (from.MPI_TAG != unwritten)
        to.tag = foreign_number<tags>(from.MPI_TAG);
    if (from.MPI_ERROR != unwritten)
        to.error = foreign_number<error_classes>(from.MPI_ERROR);
    if (bytes >= 0)
        to.set(bytes, from.MPI_internal[2] != 0);
}

template <Intent intent>
class OneStatus {
public:
    [[gnu::always_inline]] explicit OneStatus(Variable<Status, intent>* variable) : variable_(variable) {
        if (is_ignored(variable))
            return;
        status_ = intent == Intent::out ? unwritten_status : to_standard(*variable);
        if (intent == Intent::inout) // These may hold anything, and no call that changes a status reads them.
            status_.MPI_SOURCE = status_.MPI_TAG = status_.MPI_ERROR = unwritten;
    }
    OneStatus(const OneStatus&) = delete;
    [[gnu::always_inline]] ~OneStatus() {
        if constexpr (intent != Intent::in)
            if (!is_ignored(variable_))
                store(status_, *variable_);
    }

    MPI_Status* get() { return is_ignored(variable_) ? MPI_STATUS_IGNORE : &status_; }

private:
    Variable<Status, intent>* const variable_;
    MPI_Status status_;
};

class Statuses : public TemporaryArray<MPI_Status> {
public:
    Statuses(Status* variables, int count)
        : TemporaryArray(is_ignored(variables) ? nullptr : variables, count), variables_(variables) {
        std::fill_n(data_, size_, unwritten_status);
    }
    ~Statuses() {
        for (std::size_t index = 0; index < size_; ++index)
            store(data_[index], variables_[index]);
    }

private:
    Status* const variables_;
};

} // namespace cohort::foreign
