#include "mpirun/processes.hpp"

#include "base/quotes.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "common/command.hpp"
#include "control/ancestors.hpp"

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace cohort::tools {
namespace {

namespace fs = std::filesystem;

/// The entries of a /proc folder whose names are numbers, in ascending order.
std::vector<int> numbered_entries(const char* folder) {
    std::vector<int> numbers;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder))
        if (const std::optional<int> number = number_between(entry.path().filename().string(), 0, INT_MAX))
            numbers.push_back(*number);
    std::ranges::sort(numbers);
    return numbers;
}

/// waitid answers this without parsing /proc, and needs no permission.
bool is_own_child(pid_t process) {
    siginfo_t state{};
    return waitid(P_PID, process, &state, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/// With ControlPersist, the first ssh to a host leaves a master behind, which the user's other logins then share.
bool is_ssh_master(pid_t process) {
    std::string name;
    return getsid(process) == process && std::ifstream(fmt::format("/proc/{}/comm", process)) >> name && name == "ssh";
}

/// The wait status of each, once it has been reaped.
std::map<pid_t, std::optional<int>> spared_children;

/// This process's children, except the spared ones and a shared ssh master. Their ids cannot be reused until it reaps
/// them.
std::vector<pid_t> own_children() {
    std::vector<pid_t> children = numbered_entries("/proc");
    std::erase_if(children, [](pid_t process) {
        return !is_own_child(process) || spared_children.contains(process) || is_ssh_master(process);
    });
    return children;
}

bool ignores(pid_t process, int signal) {
    constexpr std::string_view label = "SigIgn:";
    std::ifstream status(fmt::format("/proc/{}/status", process));
    for (std::string line; std::getline(status, line);)
        if (line.starts_with(label))
            return (std::stoull(line.substr(label.size()), nullptr, 16) >> (signal - 1) & 1) != 0;
    return false;
}

/// Prepared in advance for the child of vfork, which shares this process's memory and must not allocate.
struct ExecArguments {
    std::vector<char*> arguments;
    std::vector<char*> environment;
    std::vector<unsigned long> affinity;
    pid_t supervisor = getpid();
};

/// Returns only on failure, with errno set.
void exec_rank(const Launch& launch, const ExecArguments& prepared, const InheritedState& inherited) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != prepared.supervisor)
        return;
    if (launch.has_own_group)
        setpgid(0, 0);
    for (int target = 0; const int source : launch.standard_streams)
        if (dup2(source, target++) < 0)
            return;
    if (!launch.program.directory.empty() && chdir(launch.program.directory.c_str()) != 0)
        return;
    if (launch.program.umask)
        umask(*launch.program.umask);

    // PMIx does not mark its sockets close-on-exec.
    unsigned first = 0;
    for (const unsigned kept : inherited.descriptors) {
        if (first < kept)
            syscall(SYS_close_range, first, kept - 1, 0);
        first = kept + 1;
    }
    syscall(SYS_close_range, first, UINT_MAX, 0);

    if (!prepared.affinity.empty())
        sched_setaffinity(0, std::span(prepared.affinity).size_bytes(),
                          reinterpret_cast<const cpu_set_t*>(prepared.affinity.data()));
    setrlimit(RLIMIT_NOFILE, &inherited.open_files);
    if (inherited.has_terminal)
        std::signal(SIGQUIT, SIG_IGN); // Ctrl-\ only asks mpirun for a hang report.
    sigprocmask(SIG_SETMASK, &inherited.signal_mask, nullptr);
    execve(launch.executable.c_str(), prepared.arguments.data(), prepared.environment.data());
}

/// Uses vfork: posix_spawn cannot set PR_SET_PDEATHSIG, and fork would copy the page tables for every rank.
[[gnu::noinline]] pid_t spawn(const Launch& launch, const ExecArguments& prepared, const InheritedState& inherited,
                              volatile int& exec_error) {
    // NOLINTBEGIN(bugprone-unsafe-functions, clang-analyzer-*)
    const pid_t child = vfork();
    if (child == 0) {
        exec_rank(launch, prepared, inherited);
        exec_error = errno;
        _exit(127);
    }
    // NOLINTEND(bugprone-unsafe-functions, clang-analyzer-*)
    return child;
}

pid_t start_child(std::string_view name, const Launch& launch, const InheritedState& inherited) {
    const std::vector<std::string> assignments = to_assignments(launch.environment);
    ExecArguments prepared{c_strings(launch.program.command), c_strings(assignments), {}};
    if (launch.cpus) {
        prepared.affinity.resize(hwloc_bitmap_nr_ulongs(launch.cpus));
        hwloc_bitmap_to_ulongs(launch.cpus, prepared.affinity.size(), prepared.affinity.data());
    }

    volatile int exec_error = 0;
    const pid_t child = spawn(launch, prepared, inherited, exec_error);
    if (child < 0)
        fail_to_start(name);
    if (exec_error == 0)
        return child;
    waitpid(child, nullptr, 0);
    if (exec_error == ENOENT)
        fail(MPI_ERR_NO_SUCH_FILE, "cannot run {}: its interpreter is missing", in_quotes(launch.executable));
    fail_to_run(launch.executable, exec_error);
}

} // namespace

InheritedState::InheritedState() {
    // A pipe that took the place of a closed standard stream would get that stream's traffic.
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            fail_system("open /dev/null");
    has_terminal = static_cast<bool>(Descriptor(open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
    sigprocmask(SIG_SETMASK, nullptr, &signal_mask);
    getrlimit(RLIMIT_NOFILE, &open_files);
    descriptors = numbered_entries("/proc/self/fd");
    std::erase_if(descriptors, [](int descriptor) { return fcntl(descriptor, F_GETFD) != 0; });
}

void reserve_descriptors(const InheritedState& inherited, int ranks, bool are_profiled) {
    const rlim_t for_each_rank = are_profiled ? 4 : 3; // Two pipes, PMIx's socket and the profile's record.
    constexpr rlim_t for_mpirun = 32;
    const rlim_t needed = for_each_rank * ranks + for_mpirun + inherited.descriptors.size();
    const rlimit raised{inherited.open_files.rlim_max, inherited.open_files.rlim_max};
    if (needed > raised.rlim_max)
        fail(MPI_ERR_ARG, "{} ranks on this machine need {} open files, but the hard limit (ulimit -Hn) is {}", ranks,
             needed, raised.rlim_max);
    if (setrlimit(RLIMIT_NOFILE, &raised) != 0 && needed > inherited.open_files.rlim_cur)
        fail_system("raise the limit on open files");
}

std::string output_of(const Program& program) {
    const InheritedState inherited;
    const Descriptor null_device = opened(open("/dev/null", O_RDWR | O_CLOEXEC), "open /dev/null");
    Channel output = open_pipe();
    Environment environment = program.environment;
    environment.merge(to_environment(environ));
    const pid_t child = start_child("a command",
                                    {program.command.front(),
                                     program,
                                     environment,
                                     {null_device.get(), output.writer.get(), null_device.get()},
                                     /*cpus=*/nullptr},
                                    inherited);
    output.writer = {};
    std::string text;
    for (std::string bytes; !(bytes = read_available(output.reader.get())).empty();)
        text += bytes;
    waitpid(child, nullptr, 0);
    return text;
}

void signal_descendants(int signal, pid_t ancestor) {
    std::multimap<pid_t, pid_t> children;
    for (const pid_t process : numbered_entries("/proc"))
        children.emplace(parent_of(process), process);
    for (std::vector<pid_t> parents{ancestor}; !parents.empty();) {
        if (const auto child = children.extract(parents.back())) {
            kill(child.mapped(), signal);
            parents.push_back(child.mapped());
        } else {
            parents.pop_back();
        }
    }
}

SparedChild::SparedChild(const Launch& launch, const InheritedState& inherited)
    : id_(start_child(launch.executable, launch, inherited)) {
    spared_children[id_].reset();
}

SparedChild::~SparedChild() {
    spared_children.erase(id_);
}

std::optional<int> SparedChild::wait_status() const {
    std::optional<int>& known = spared_children[id_];
    if (int status = 0; !known && waitpid(id_, &status, WNOHANG) > 0)
        known = status;
    return known;
}

void SparedChild::signal(int number) const {
    if (!spared_children[id_])
        kill(id_, number);
}

Processes::~Processes() {
    if (!ranks_.empty())
        kill_all();
}

void Processes::start(int rank, const Launch& launch) {
    ranks_.emplace(
        start_child(launch.has_own_group ? launch.executable : fmt::format("rank {}", rank), launch, inherited_), rank);
}

std::vector<Processes::Exit> Processes::reap(pid_t earliest) {
    std::vector<Exit> exits;
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
        orphans_.erase(child);
        if (spared_children.contains(child))
            spared_children[child] = status;
        if (const auto rank = ranks_.extract(child))
            exits.insert(child == earliest ? exits.begin() : exits.end(), {rank.mapped(), status});
    }
    if (interruption_ != 0)
        interrupt_orphans();
    return exits;
}

void Processes::signal_ranks(int signal) const {
    for (const auto& [process, rank] : ranks_)
        kill(process, signal);
}

void Processes::kill_rank(int rank) const {
    const auto found = std::ranges::find(ranks_, rank, &decltype(ranks_)::value_type::second);
    if (found == ranks_.end())
        return;
    kill(found->first, SIGSTOP); // It must keep its children until they have been found.
    signal_descendants(SIGKILL, found->first);
    kill(found->first, SIGKILL);
}

void Processes::interrupt(int signal, bool has_reached_group) {
    interruption_ = signal;
    has_reached_group_ = has_reached_group;
    if (!has_reached_group)
        signal_ranks(signal);
    interrupt_orphans();
}

void Processes::interrupt_orphans() {
    for (const pid_t child : own_children()) {
        if (ranks_.contains(child) || orphans_.contains(child) || ignores(child, interruption_))
            continue;
        if ((has_reached_group_ && getpgid(child) == getpgrp()) || kill(child, interruption_) == 0)
            orphans_.insert(child);
    }
}

void Processes::kill_all() {
    signal_ranks(SIGKILL);
    ranks_.clear();
    orphans_.clear();
    // As a subreaper, this process inherits the children of those it kills, so repeat until there are none.
    for (std::vector<pid_t> victims{0}; !victims.empty();) {
        victims = own_children();
        std::erase_if(victims, [](pid_t process) { return kill(process, SIGKILL) != 0; });
        for (const pid_t victim : victims)
            waitpid(victim, nullptr, 0);
    }
}

} // namespace cohort::tools
