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

/// Leaves the source, the tag and the error unwritten. The status may be uninitialized, and a negative size would keep
/// `store` from storing whether it is cancelled.
inline MPI_Status private_fields_of(const Status& status) {
    MPI_Status result{unwritten, unwritten, unwritten, {0, 0, status.is_cancelled() ? 1 : 0}};
    const MPI_Count bytes = std::max<MPI_Count>(status.bytes(), 0);
    std::memcpy(result.MPI_internal, &bytes, sizeof bytes);
    return result;
}

inline MPI_Status to_standard(const Status& status) {
    MPI_Status result = private_fields_of(status);
    result.MPI_SOURCE = standard_number<ranks>(status.source);
    result.MPI_TAG = standard_number<tags>(status.tag);
    result.MPI_ERROR = standard_number<error_classes>(status.error);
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

/// `convert` gives the fields that the call may read.
template <Intent intent, MPI_Status (*convert)(const Status&) = private_fields_of>
class OneStatus {
public:
    [[gnu::always_inline]] explicit OneStatus(Variable<Status, intent>* variable) : variable_(variable) {
        if (is_ignored(variable))
            return;
        status_ = intent == Intent::out ? unwritten_status : convert(*variable);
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
