#include "coll/task.hpp"

namespace cohort {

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
