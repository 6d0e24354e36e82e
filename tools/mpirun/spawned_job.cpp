#include "mpirun/spawned_job.hpp"

#include "base/host_name.hpp"
#include "base/text.hpp"
#include "control/ancestors.hpp"
#include "control/spawn.hpp"
#include "mpirun/agent.hpp"
#include "mpirun/executable.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/mapping_text.hpp"
#include "mpirun/parent.hpp"
#include "mpirun/prrte.hpp"
#include "mpirun/signal_relay.hpp"
#include "mpirun/system.hpp"

#include <filesystem>

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

namespace cohort::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t words_of_context = 11;

SpawnContext parse_context(std::span<const std::string> words) {
    if (words.size() != words_of_context)
        return {.label = words.front(), .hosts{}, .spare_hosts{}, .output_pattern{}, .error_pattern{}};
    const auto hosts = [](const std::string& list) {
        return list.empty() ? std::vector<Host>() : parse_host_list(list);
    };
    const int tagging = number_between(words[3], 0, static_cast<int>(Tagging::RankAndStream)).value_or(0);
    const OutputStyle style{static_cast<Tagging>(tagging), words[4], words[5] == "1", words[6] == "1", words[7] == "1"};
    return {words[0], hosts(words[1]), hosts(words[2]), style, words[8], words[9], words[10] == "1"};
}

/// Leaves behind what belongs to the process that has started this one: its descriptors, blocked signals and binding.
void detach() {
    syscall(SYS_close_range, STDERR_FILENO + 1, UINT_MAX, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    const std::string_view job_name = variable("PMIX_NAMESPACE");
    if (cpu_set_t cpus; !job_name.empty() && sched_getaffinity(find_launcher(job_name), sizeof cpus, &cpus) == 0)
        sched_setaffinity(0, sizeof cpus, &cpus);
    if (const pid_t child = fork(); child != 0)
        std::_Exit(child < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}

/// Takes over the root's variables, through which they reach the children without showing on any command line. Returns
/// those that are only for the children.
Environment adopt_environment(const SpawnRequest& request) {
    const auto is_adopted = [is_local = request.host == own_host_name()](const std::string& name) {
        return is_local ? !describes_launch(name) : is_forwarded(name);
    };
    Environment roots;
    for (const std::string& assignment : request.environment)
        if (const std::size_t equals = assignment.find('='); equals != std::string::npos)
            roots[assignment.substr(0, equals)] = assignment.substr(equals + 1);
    for (const auto& [name, value] : to_environment(environ))
        if (is_adopted(name) && !roots.contains(name))
            unsetenv(name.c_str());

    Environment for_children;
    for (const auto& [name, value] : roots)
        if (std::ranges::count(loader_variables, name) != 0)
            for_children[name] = value;
        else if (is_adopted(name))
            setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
    return for_children;
}

/// Removes the first `count` slots from `hosts`, and returns them.
std::vector<Host> take_slots(std::span<Host> hosts, int count) {
    std::vector<Host> taken;
    for (Host& host : hosts)
        if (const int slots = std::min(host.slots, count); slots > 0) {
            taken.push_back({host.name, slots});
            host.slots -= slots;
            count -= slots;
        }
    return taken;
}

std::vector<Host> hosts_named_by(const SpawnedProgram& program, const std::string& root_host) {
    std::vector<Host> hosts =
        program.hosts.empty() ? read_host_file(program.host_file) : parse_host_list(program.hosts);
    for (Host& host : hosts)
        if (host.name == "localhost" && root_host != own_host_name())
            host.name = root_host;
    return hosts;
}

/// A relative path starts from the root's directory, which is this process's, unless the program is in its own.
std::string locate(const SpawnedProgram& program) {
    const std::string& name = program.command.front();
    if (const std::optional<std::string> found = name.starts_with('/') ? std::nullopt : search_path(name, program.path))
        return *found;
    std::error_code ignored;
    const bool is_only_here = !program.directory.empty() && name.find('/') != std::string::npos &&
                              !fs::exists(fs::path(program.directory) / name, ignored) && fs::exists(name, ignored);
    return is_only_here ? fs::absolute(name).string() : name;
}

Job job_of(const SpawnRequest& request, SpawnContext context) {
    const Environment shared = adopt_environment(request);
    // The root may be on another host, with a directory that only the job's hosts have.
    const bool has_directory = chdir(request.directory.c_str()) == 0;
    if (has_directory)
        setenv("PWD", request.directory.c_str(), /*overwrite=*/1);

    Job job;
    for (const SpawnedProgram& wanted : request.programs) {
        Program& program = job.programs.emplace_back();
        program.command = wanted.command;
        program.command.front() = locate(wanted);
        program.ranks = wanted.ranks;
        program.directory = wanted.directory;
        if (!has_directory || !wanted.directory.empty())
            program.directory = fs::path(request.directory) / wanted.directory;
        program.environment = to_environment(c_strings(wanted.environment).data());
        program.environment.insert(shared.begin(), shared.end());
        program.hosts =
            wanted.names_hosts() ? hosts_named_by(wanted, request.host) : take_slots(context.hosts, wanted.ranks);
    }
    if (std::ranges::any_of(request.programs, &SpawnedProgram::names_hosts))
        for (Program& program : job.programs)
            if (program.hosts.empty())
                program.hosts = {{request.host, program.ranks}};
    parse_bind_to("none", job.mapping); // Other jobs use the same processors.
    job.style = context.style;
    job.keeps_own_mpi = context.keeps_own_mpi;
    job.output_pattern = context.output_pattern;
    job.error_pattern = context.error_pattern;
    job.label = context.label;
    job.spare_hosts = context.spare_hosts;
    return job;
}

} // namespace

std::vector<std::string> SpawnContext::command(const std::string& mpirun) const {
    const auto digit = [](auto value) { return std::to_string(static_cast<int>(value)); };
    return {mpirun,
            std::string(spawned_option),
            label,
            to_host_list(hosts),
            to_host_list(spare_hosts),
            digit(style.tagging),
            style.prefix,
            digit(style.has_timestamps),
            digit(style.merges_errors),
            digit(style.copies_files),
            output_pattern,
            error_pattern,
            digit(keeps_own_mpi)};
}

int run_spawned_job(std::span<const std::string> words, int (*run)(Job job)) {
    const bool is_supervised = words.size() == words_of_context;
    if (is_supervised)
        prctl(PR_SET_PDEATHSIG, parent_death_signal);
    else
        detach();
    ipc::Stream stream(duplicate(STDIN_FILENO));
    dup2(opened(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null").get(), STDIN_FILENO);
    const std::optional<std::string> request = stream.await(ipc::sleep_on, forever, SpawnRequest::most_bytes);
    if (!request)
        return 0;

    const auto parent = std::make_shared<Parent>(std::move(stream), is_supervised);
    try {
        Job job = job_of(SpawnRequest::parse(*request), parse_context(words));
        job.parent = parent;
        return run(std::move(job));
    } catch (const Error& error) {
        if (parent->fail_spawn(error.message))
            return 0;
        throw;
    }
}

} // namespace cohort::tools
