#include "base/callback.hpp"

namespace cohort {

Error error_from_exception(const char* callback) {
    if (!std::current_exception())
        throw;
    Error error(MPI_ERR_OTHER, fmt::format("{} threw an exception", callback));
    error.thrown = std::current_exception();
    try {
        throw;
    } catch (const std::exception& exception) {
        error.message += fmt::format(": {}", exception.what());
    } catch (...) { // NOLINT(bugprone-empty-catch): it has no text.
    }
    return error;
}

} // namespace cohort
