#include "diagnostics/process_report.hpp"

#include "engine/engine.hpp"
#include "p2p/tracing.hpp"
#include "registry/registry.hpp"

#include <fstream>

namespace cohort {
namespace {

/// As in "0-3,8".
std::string allowed_cpus() {
    std::ifstream status("/proc/thread-self/status");
    std::string word;
    while (status >> word && word != "Cpus_allowed_list:") {
    }
    return status >> word ? word : "unknown";
}

} // namespace

void print_startup_report() {
    const Job& job = engine().job;
    if (job.rank == 0) {
        warn("Cohort " COHORT_VERSION ", in a job of {}", job.size);
        for (const Variable::Kind kind : {Variable::Kind::setting, Variable::Kind::tunable})
            for (const Variable& variable : variables(kind))
                if (const bool is_changed = variable.value() != variable.default_value;
                    is_changed || kind == Variable::Kind::setting)
                    warn("{}={}{}", variable.name, variable.value(), is_changed ? " (changed)" : "");
    }
    warn("rank {}: process {} on host {}, CPUs {}; {}", job.rank, getpid(), job.host_name, allowed_cpus(),
         engine().transports.describe());
}

void print_counters() {
    sample_counters();
    std::string line;
    for (const Variable& counter : variables(Variable::Kind::counter))
        if (!counter.needs_tracing)
            line += fmt::format(" {}={}", counter.name, counter.read());
    warn("rank {}:{}", engine().job.rank, line);
}

} // namespace cohort
