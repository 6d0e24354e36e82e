/// Performance variables, which are the registry's counters, and the sessions in which tools measure them.
///
/// The counters themselves are never stopped or reset. A handle keeps the difference, so no handle affects another.
#pragma once

#include "p2p/tracing.hpp"
#include "registry/registry.hpp"
#include "tool/handles.hpp"

namespace cohort::tool {

int class_of_counter(const Variable& counter);
/// MPI_DOUBLE for a time, which is in seconds, and otherwise MPI_UNSIGNED_LONG_LONG.
MPI_Datatype datatype_of_counter(const Variable& counter);
/// A level is continuous and read-only. A sum is neither.
inline bool is_level(const Variable& counter) {
    return counter.unit == Variable::Unit::level;
}

/// What is behind a handle. A sum starts stopped, at 0.
class Measurement {
public:
    explicit Measurement(const Variable& measured) : counter(measured) {}

    // These throw the standard's errors for a level. Starting twice, or stopping twice, does nothing more.
    void set_running(bool runs);
    void reset();
    void write(const void* buffer);
    void read_and_reset(void* buffer);

    void read(void* buffer) const;

    const Variable& counter;

private:
    std::uint64_t reading() const;
    void set(std::uint64_t value);
    void store(std::uint64_t value, void* buffer) const;

    std::uint64_t offset_ = 0; ///< The value less `reading()`, modulo 2^64.
    bool is_running_ = false;
    TracingDemand tracing_;
};

using PerformanceSession = Handles<MPI_T_pvar_handle, Measurement>;
using PerformanceSessions = Handles<MPI_T_pvar_session, PerformanceSession, MPI_T_ERR_INVALID_SESSION>;

PerformanceSessions& performance_sessions();

} // namespace cohort::tool
