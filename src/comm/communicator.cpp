#include "comm/communicator.hpp"

namespace cohort {

std::string Communicator::description() const {
    if (!name.empty())
        return name;
    return is_inter() ? "the intercommunicator" : "the communicator";
}

} // namespace cohort
