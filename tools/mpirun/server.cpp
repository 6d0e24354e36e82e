#include "mpirun/server.hpp"

#include "base/host_name.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "control/mpirun_keys.hpp"
#include "control/pmix.hpp"
#include "mpirun/system.hpp"

#include <pmix_server.h>

#include <array>
#include <cstdlib>
#include <mutex>

namespace cohort::tools {
namespace {

struct EventQueue {
    std::mutex lock;
    std::vector<RankEvent> events;
    Notifier notifier;
};

EventQueue& queue() {
    static auto* const one = new EventQueue; // PMIx's thread outlives main.
    return *one;
}

pmix_status_t report(RankEvent::Kind kind, const pmix_proc_t* source, int number = 0, const char* message = nullptr) {
    const std::lock_guard guard(queue().lock);
    queue().events.push_back({kind, static_cast<int>(source->rank), number, message ? message : ""});
    queue().notifier.notify();
    return PMIX_OPERATION_SUCCEEDED;
}

struct Reply {
    pmix_op_cbfunc_t send;
    void* context;
};

std::size_t job_size = 0;

/// The ranks in the fence of MPI_Init. Only PMIx's thread uses it.
std::map<pmix_rank_t, Reply>& fence() {
    static auto& arrived = *new std::map<pmix_rank_t, Reply>;
    return arrived;
}

void enter_fence(const pmix_proc_t* source, Reply reply) {
    auto& arrived = fence();
    if (arrived.empty())
        report(RankEvent::Kind::Awaits, source, RankEvent::everyone);
    arrived[source->rank] = reply;
    if (arrived.size() == job_size)
        for (const auto& [rank, waiting] : std::exchange(arrived, {}))
            waiting.send(PMIX_SUCCESS, waiting.context);
}

pmix_server_module_t callbacks() {
    using enum RankEvent::Kind;
    pmix_server_module_t module{};
    module.client_connected = [](const pmix_proc_t* source, void*, pmix_op_cbfunc_t, void*) {
        fence().erase(source->rank); // A debugger may have killed this rank's previous program in the fence.
        return report(Connected, source);
    };
    module.client_finalized = [](const pmix_proc_t* source, void*, pmix_op_cbfunc_t, void*) {
        return report(Finalized, source);
    };
    // An aborting rank gets no reply. It stays alive until the job ends, so that its peers see no second failure.
    module.abort = [](const pmix_proc_t* source, void*, int status, const char* message, pmix_proc_t* named,
                      std::size_t count, pmix_op_cbfunc_t, void*) {
        for (const pmix_proc_t& process : std::span(named, count))
            report(AbortsRank, source, static_cast<int>(process.rank));
        report(count > 0 ? AbortedNamedRanks : Aborted, source, status, message);
        return PMIX_SUCCESS;
    };
    module.publish = [](const pmix_proc_t* source, const pmix_info_t* info, std::size_t count, pmix_op_cbfunc_t done,
                        void* context) {
        for (const pmix_info_t& entry : std::span(info, count)) {
            if (PMIX_CHECK_KEY(&entry, mpirun_keys::arrives)) {
                enter_fence(source, {done, context});
                return PMIX_SUCCESS;
            }
            if (PMIX_CHECK_KEY(&entry, mpirun_keys::awaits) && entry.value.type == PMIX_UINT32) {
                report(Awaits, source, static_cast<int>(entry.value.data.uint32));
                done(PMIX_SUCCESS, context);
                return PMIX_SUCCESS;
            }
        }
        return PMIX_ERR_NOT_SUPPORTED;
    };
    // Every rank is local, so what this server has collected is all there is.
    module.fence_nb = [](const pmix_proc_t*, std::size_t, const pmix_info_t*, std::size_t, char* data, std::size_t size,
                         pmix_modex_cbfunc_t done, void* context) {
        done(PMIX_SUCCESS, data, size, context, std::free, data);
        return PMIX_SUCCESS;
    };
    return module;
}

/// An array of PMIx attributes, which owns copies of their values.
class Attributes {
public:
    Attributes() = default;
    Attributes(const Attributes&) = delete;
    Attributes& operator=(const Attributes&) = delete;
    ~Attributes() {
        for (pmix_info_t& entry : entries_)
            PMIX_INFO_DESTRUCT(&entry);
    }

    void add(const char* key, const void* value, pmix_data_type_t type) {
        pmix::check(PMIx_Info_load(&entries_.emplace_back(), key, value, type), "describe the job");
    }
    void add_number(const char* key, std::uint32_t value, pmix_data_type_t type = PMIX_UINT32) {
        add(key, &value, type);
    }
    void add_text(const char* key, const std::string& value) { add(key, value.c_str(), PMIX_STRING); }
    void add_array(const char* key, Attributes& inner) {
        const pmix_data_array_t array{PMIX_INFO, inner.size(), inner.data()};
        add(key, &array, PMIX_DATA_ARRAY);
    }

    pmix_info_t* data() { return entries_.data(); }
    std::size_t size() const { return entries_.size(); }

private:
    std::vector<pmix_info_t> entries_;
};

/// The in-memory store leaves no files behind, and checking user ids needs no daemon, unlike munge.
/// Compression and resource managers are plug-ins that every rank would load and not use.
Environment component_choices() {
    return {{"PMIX_MCA_gds", "hash"},
            {"PMIX_MCA_psec", "native"},
            {"PMIX_MCA_pcompress", "^zlib,zlibng"},
            {"PMIX_MCA_pcompress_base_silence_warning", "1"},
            {"PMIX_MCA_prm", "^default,slurm"}};
}

/// PMIx 6 drops the domain from a node's name but not from that of a rank's host, and then fails to match the two.
std::string node_name() {
    const std::string name = own_host_name();
    return name.substr(0, name.find('.'));
}

void start_server(const std::string& name, const Machine& machine) {
    const Environment kept = inherited_environment();
    for (const auto& [variable, value] : to_environment(environ))
        if (!kept.contains(variable))
            unsetenv(variable.c_str());
    for (const auto& [variable, value] : component_choices())
        setenv(variable.c_str(), value.c_str(), /*overwrite=*/1);

    Attributes attributes;
    attributes.add_text(PMIX_SERVER_NSPACE, name + ".mpirun");
    attributes.add_number(PMIX_SERVER_RANK, 0, PMIX_PROC_RANK);
    attributes.add_text(PMIX_HOSTNAME, node_name());
    const pmix_topology_t topology{const_cast<char*>("hwloc"), machine.topology()};
    attributes.add(PMIX_TOPOLOGY2, &topology, PMIX_TOPO);

    require_thread("the PMIx server");
    // A library that is newer than its headers were reads further callbacks past the end of the module.
    static struct {
        pmix_server_module_t module = callbacks();
        std::array<void (*)(), 32> absent{};
    } host;
    pmix::check(PMIx_server_init(&host.module, attributes.data(), attributes.size()),
                "start the PMIx server (it needs loopback to be up, and two threads)");
    // PMIx goes on using the copy of the topology that the attribute holds.
    attributes.data()[attributes.size() - 1].value.type = PMIX_UNDEF;
}

void describe_node(Attributes& attributes, int size) {
    std::vector<std::string> ranks(size);
    for (int rank = 0; rank < size; ++rank)
        ranks[rank] = std::to_string(rank);
    Attributes node;
    node.add_number(PMIX_NODEID, 0);
    node.add_text(PMIX_HOSTNAME, node_name());
    node.add_text(PMIX_LOCAL_PEERS, join(ranks, ","));
    node.add_number(PMIX_LOCAL_SIZE, size);
    node.add_number(PMIX_NODE_SIZE, size);
    node.add_number(PMIX_LOCALLDR, 0, PMIX_PROC_RANK);
    attributes.add_array(PMIX_NODE_INFO_ARRAY, node);
}

void describe_programs(Attributes& attributes, const Job& job) {
    // PMIx sends every rank's attributes to every rank, which would double the start-up time of 512 ranks. So a job
    // whose ranks are all alike registers attributes for the last rank only: PMIx 4 fails if that one has no entry.
    const bool is_uniform = job.programs.size() == 1 && job.programs.front().process_sets.empty() && !job.keeps_own_mpi;

    for (int number = 0, first = 0; const Program& program : job.programs) {
        // The PMIx standard has arrays of names, but PRRTE gives one string, and that is what clients expect.
        const std::string process_sets = join(program.process_sets, ",");
        Attributes application;
        application.add_number(PMIX_APPNUM, number);
        application.add_number(PMIX_APP_SIZE, program.ranks);
        application.add_number(PMIX_APPLDR, first, PMIX_PROC_RANK);
        if (!process_sets.empty())
            application.add_text(PMIX_PSET_NAME, process_sets);
        attributes.add_array(PMIX_APP_INFO_ARRAY, application);

        const int end = first + program.ranks;
        for (int rank = is_uniform ? end - 1 : first; rank < end; ++rank) {
            Attributes member;
            member.add_number(PMIX_RANK, rank, PMIX_PROC_RANK);
            member.add_number(PMIX_APPNUM, number);
            member.add_number(PMIX_NODEID, 0);
            member.add_text(PMIX_HOSTNAME, node_name());
            if (const auto local_rank = static_cast<std::uint16_t>(rank); job.keeps_own_mpi) { // Open MPI needs these.
                member.add(PMIX_LOCAL_RANK, &local_rank, PMIX_UINT16);
                member.add(PMIX_NODE_RANK, &local_rank, PMIX_UINT16);
            }
            if (!process_sets.empty())
                member.add_text(PMIX_PSET_NAMES, process_sets);
            attributes.add_array(PMIX_PROC_INFO_ARRAY, member);
        }
        first = end;
        ++number;
    }
}

void register_job(const std::string& name, const Job& job, bool oversubscribed, int universe_size,
                  ipc::Segment::Address wait_states) {
    const int size = job.size();
    Attributes attributes;
    attributes.add_text(PMIX_JOBID, name);
    attributes.add_number(PMIX_JOB_SIZE, size);
    attributes.add_number(PMIX_MAX_PROCS, size);
    attributes.add_number(PMIX_UNIV_SIZE, universe_size);
    attributes.add_number(PMIX_NUM_NODES, 1);
    attributes.add_number(PMIX_JOB_NUM_APPS, job.programs.size());
    attributes.add(mpirun_keys::oversubscribed, &oversubscribed, PMIX_BOOL);
    const pmix_byte_object_t wait_state_bytes{reinterpret_cast<char*>(&wait_states), sizeof wait_states};
    attributes.add(mpirun_keys::wait_states, &wait_state_bytes, PMIX_BYTE_OBJECT);
    describe_node(attributes, size);
    describe_programs(attributes, job);

    pmix::check(PMIx_server_register_nspace(pmix::name_of(name, 0).nspace, size, attributes.data(), attributes.size(),
                                            nullptr, nullptr),
                "register the job");
    // PMIx can hang when one rank connects while others are still being registered, so none starts before this ends.
    // One thread serves the requests in order, so waiting for the last is waiting for all.
    const pmix_op_cbfunc_t no_wait = [](pmix_status_t, void*) {};
    for (int rank = 0; rank < size; ++rank) {
        const pmix_proc_t client = pmix::name_of(name, rank);
        pmix::check(PMIx_server_register_client(&client, geteuid(), getegid(), nullptr,
                                                rank + 1 < size ? no_wait : nullptr, nullptr),
                    "register a rank");
    }
}

/// Any local user can reach the server's port, so the name that a client must present cannot be guessed.
std::string new_namespace() {
    return fmt::format("cohort.{:016x}", random_bits());
}

} // namespace

Server::Server(const Job& job, const Machine& machine, bool oversubscribed, int universe_size,
               const ipc::Segment::Address& wait_states)
    : namespace_(new_namespace()) {
    queue();
    job_size = job.size();
    start_server(namespace_, machine);
    register_job(namespace_, job, oversubscribed, universe_size, wait_states);
}

Environment Server::client_environment(int rank) const {
    const pmix_proc_t client = pmix::name_of(namespace_, rank);
    char** assignments = nullptr;
    pmix::check(PMIx_server_setup_fork(&client, &assignments), "prepare a rank's environment");
    Environment variables = to_environment(assignments);
    for (char** assignment = assignments; *assignment; ++assignment)
        std::free(*assignment);
    std::free(assignments);
    variables.merge(component_choices());
    variables[mpirun_keys::user_variable] = std::to_string(geteuid());
    return variables;
}

int Server::descriptor() const {
    return queue().notifier.descriptor();
}

std::vector<RankEvent> Server::take_events() {
    const std::lock_guard guard(queue().lock);
    queue().notifier.clear();
    return std::exchange(queue().events, {});
}

Environment inherited_environment() {
    Environment variables = to_environment(environ);
    std::erase_if(variables, [](const auto& variable) {
        const std::string& name = variable.first;
        return name == "PRTE_LAUNCHED" ||
               (name.starts_with("PMIX_") && !name.starts_with("PMIX_MCA_") && !name.ends_with("_PREFIX"));
    });
    return variables;
}

} // namespace cohort::tools
