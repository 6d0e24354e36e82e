#include "tool/performance.hpp"

#include <cmath>
#include <cstring>

namespace cohort::tool {
namespace {

void require_sum(const Variable& counter, int error_class) {
    if (is_level(counter))
        fail(error_class, "{} is continuous and read-only", counter.name);
}

} // namespace

int class_of_counter(const Variable& counter) {
    switch (counter.unit) {
    case Variable::Unit::events: return MPI_T_PVAR_CLASS_COUNTER;
    case Variable::Unit::bytes: return MPI_T_PVAR_CLASS_AGGREGATE;
    case Variable::Unit::nanoseconds: return MPI_T_PVAR_CLASS_TIMER;
    default: return MPI_T_PVAR_CLASS_LEVEL;
    }
}

MPI_Datatype datatype_of_counter(const Variable& counter) {
    return counter.unit == Variable::Unit::nanoseconds ? MPI_DOUBLE : MPI_UNSIGNED_LONG_LONG;
}

/// The counter, or 0 while this is stopped.
std::uint64_t Measurement::reading() const {
    sample_counters();
    return is_running_ || is_level(counter) ? counter.read() : 0;
}

void Measurement::set(std::uint64_t value) {
    require_sum(counter, MPI_T_ERR_PVAR_NO_WRITE);
    offset_ = value - reading();
}

void Measurement::store(std::uint64_t value, void* buffer) const {
    if (datatype_of_counter(counter) == MPI_DOUBLE) {
        const double seconds = static_cast<double>(value) / second;
        std::memcpy(buffer, &seconds, sizeof seconds);
    } else {
        std::memcpy(buffer, &value, sizeof value);
    }
}

void Measurement::set_running(bool runs) {
    require_sum(counter, MPI_T_ERR_PVAR_NO_STARTSTOP);
    if (runs == is_running_)
        return;
    offset_ += reading();
    is_running_ = runs;
    offset_ -= reading();
    tracing_.set(runs && counter.needs_tracing);
}

void Measurement::reset() {
    set(0);
}

void Measurement::write(const void* buffer) {
    if (datatype_of_counter(counter) != MPI_DOUBLE) {
        std::uint64_t value = 0;
        std::memcpy(&value, buffer, sizeof value);
        return set(value);
    }
    double seconds = 0;
    std::memcpy(&seconds, buffer, sizeof seconds);
    constexpr Count most_seconds = forever / second;
    if (std::isnan(seconds) || seconds < 0 || seconds > most_seconds)
        fail(MPI_T_ERR_INVALID, "a timer holds 0 to {} seconds", most_seconds);
    set(std::llround(seconds * second));
}

/// Reads the counter once, since an I/O thread may add to it meanwhile.
void Measurement::read_and_reset(void* buffer) {
    require_sum(counter, MPI_T_ERR_PVAR_NO_WRITE);
    const std::uint64_t value = offset_ + reading();
    offset_ -= value;
    store(value, buffer);
}

void Measurement::read(void* buffer) const {
    store(offset_ + reading(), buffer);
}

PerformanceSessions& performance_sessions() {
    static auto& sessions = *new PerformanceSessions;
    return sessions;
}

} // namespace cohort::tool
