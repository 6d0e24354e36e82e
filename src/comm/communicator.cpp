#include "comm/communicator.hpp"

namespace cohort {

std::string Communicator::description() const {
    if (!name.empty())
        return name;
    return is_inter() ? "the intercommunicator" : "the communicator";
}

void Communicator::require_one_group(std::string_view purpose) const {
    if (is_inter())
        fail(MPI_ERR_COMM, "{} has two groups, but {} needs an intracommunicator", description(), purpose);
}

} // namespace cohort
