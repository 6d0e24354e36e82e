#include "diagnostics/startup_report.hpp"

#include "base/error.hpp"
#include "p2p/transports.hpp"
#include "registry/settings.hpp"
#include "runtime/job.hpp"
#include "transport/ofi/card.hpp"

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

std::string open_transports() {
    const ipc::Segment::Address& inbox = transports.shared_memory->address();
    std::string shared_memory = fmt::format("shared memory at /proc/{}/fd/{}", inbox.pid, inbox.descriptor);
    if (!transports.network)
        return shared_memory;
    const ofi::Card card = ofi::Card::decode(transports.network->card());
    std::string network = fmt::format("libfabric's provider {} {}", card.provider, card.whereabouts());
    switch (settings().transport) {
    case TransportOrder::ofi_only: return network;
    case TransportOrder::ofi_then_shm: return network + ", then " + shared_memory;
    default: return shared_memory + ", then " + network;
    }
}

} // namespace

void print_startup_report() {
    const Job& job = Job::get();
    if (job.self == ProcessId{0}) {
        warn("Cohort " COHORT_VERSION ", in a job of {}", job.size);
        for (const Setting& setting : settings_table())
            warn("{}={}{}", setting.name, setting.value(),
                 setting.value() == setting.default_value ? "" : " (changed)");
    }
    warn("rank {}: process {} on host {}, CPUs {}; {}", number(job.self), getpid(), job.host_name, allowed_cpus(),
         open_transports());
}

} // namespace cohort
