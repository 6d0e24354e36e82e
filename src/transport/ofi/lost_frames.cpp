#include "transport/ofi/lost_frames.hpp"

#include <algorithm>

namespace cohort::ofi {

void LostFrames::note(int error, std::span<Connection* const> connections) {
    if (suspects_.empty()) {
        error_ = error;
        noted_at_ = now();
    }
    suspects_.clear();
    for (Connection* connection : connections)
        if (!connection->has_confirmed(connection->sent()))
            suspects_.push_back({connection, connection->sent()});
}

bool LostFrames::is_explained_by_exit(std::span<Connection* const> connections) {
    return noted_at_ < explained_until_ ||
           std::ranges::any_of(suspects_, &Connection::explains_errors, &Suspect::connection) ||
           std::ranges::any_of(
               connections,
               [&](const Connection* connection) {
                   return connection->explains_errors() && blamed_for_exit_.insert(connection).second;
               });
}

void LostFrames::forget(const Connection& connection) {
    std::erase_if(suspects_, [&](const Suspect& suspect) { return suspect.connection == &connection; });
    blamed_for_exit_.erase(&connection);
    explained_until_ = now() + FailureDetector::grace_period;
}

void LostFrames::check(Nanoseconds time, std::span<Connection* const> connections) {
    std::erase_if(suspects_, [](const Suspect& suspect) { return suspect.connection->has_confirmed(suspect.sent); });
    if (suspects_.empty() || time - noted_at_ < FailureDetector::grace_period)
        return;
    if (!is_explained_by_exit(connections))
        suspects_.front().connection->report_failure(
            suspects_.size() == 1 ? describe(error_)
                                  : fmt::format("{}, on the way to it or to one of {} other ranks", describe(error_),
                                                suspects_.size() - 1));
    suspects_.clear();
}

} // namespace cohort::ofi
