#include "coll/task.hpp"

#include "coll/error_flag.hpp"

namespace cohort {

void Awaiting::propagate_error() const {
    const int error_class = awaited_->error()->error_class;
    if (error_class != MPI_ERR_TRUNCATE && error_class != MPI_ERR_NOT_SAME)
        awaited_->throw_if_failed();
    const std::unique_ptr<Error> error = awaited_->take_error();
    if (error_flag_) {
        error_flag_->set();
        error->message =
            "the operation has thrown an exception on another rank, or the counts differ: " + error->message;
    }
    outcome_->record(std::move(*error));
}

void Task::promise_type::unhandled_exception() const {
    try {
        throw;
    } catch (Error& error) {
        completion->record(std::move(error));
    } catch (const std::exception&) { // All that the standard library throws here is for lack of memory.
        completion->record({MPI_ERR_NO_MEM, "out of memory"});
    }
}

} // namespace cohort
