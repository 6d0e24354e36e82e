#include "mpirun/output.hpp"

#include "base/host_name.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "mpirun/forwarder.hpp"

#include <filesystem>
#include <set>

#include <fcntl.h>
#include <pty.h>
#include <sys/stat.h>

namespace cohort::tools {
namespace {

bool is_same_file(int one, int other) {
    struct stat first{};
    struct stat second{};
    return fstat(one, &first) == 0 && fstat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

Channel open_channel(const std::optional<winsize>& terminal) {
    std::array<int, 2> ends{-1, -1};
    if (terminal && openpty(&ends[0], &ends[1], nullptr, nullptr, &*terminal) == 0) {
        termios modes{};
        tcgetattr(ends[1], &modes);
        cfmakeraw(&modes);
        tcsetattr(ends[1], TCSANOW, &modes);
    } else if (pipe(ends.data()) != 0) {
        fail_system("open a pipe for a rank's output");
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    for (const int end : ends)
        fcntl(end, F_SETFD, FD_CLOEXEC);
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

const std::string& pattern_of(const Job& job, int channel) {
    return channel == STDERR_FILENO ? job.error_pattern : job.output_pattern;
}

} // namespace

struct Output::Shared {
    struct File {
        Descriptor descriptor;
        Sink sink{descriptor.get()};
    };

    /// When both go to one place, as after 2>&1, their lines must not interleave either.
    Sink& standard_sink(int channel) { return sinks[channel == STDERR_FILENO && !sinks_are_one ? 1 : 0]; }

    std::array<Sink, 2> sinks{Sink{STDOUT_FILENO}, Sink{STDERR_FILENO}};
    bool sinks_are_one = is_same_file(STDOUT_FILENO, STDERR_FILENO);
    std::set<std::string> opened_files; ///< Ranks may share a file, so only the first open truncates it.
    std::map<std::string, File> merged_files;
    Forwarder forwarder;
};

Output::Output(const Job& job, std::optional<winsize> terminal)
    : job_(job), terminal_(terminal), shared_(std::make_shared<Shared>()) {}

std::pair<Descriptor, Descriptor> Output::connect(int rank) {
    Descriptor output = connect_stream(rank, STDOUT_FILENO);
    Descriptor errors = job_.style.merges_errors ? duplicate(output.get()) : connect_stream(rank, STDERR_FILENO);
    return {std::move(output), std::move(errors)};
}

Descriptor Output::connect_stream(int rank, int channel) {
    const std::string& pattern = pattern_of(job_, channel);
    const std::string host = own_host_name();
    std::string tag = tag_of(rank, host, channel);
    const bool is_tagged = !tag.empty() || job_.style.has_timestamps;
    Descriptor file;
    if (!pattern.empty() && (names_rank(pattern) || !is_tagged))
        file = open_file(expand_pattern(pattern, rank, host));
    if (file && !(job_.style.copies_files && names_rank(pattern)))
        return file;
    Sink& sink = sink_of(rank, host, channel);
    Channel ends = open_channel(&sink == shared_->sinks.data() && channel == STDOUT_FILENO ? terminal_ : std::nullopt);
    shared_->forwarder.add({std::move(ends.reader), &sink, std::move(tag), /*holds_blocks=*/job_.size() != 1,
                            job_.style.has_timestamps, std::move(file)});
    return std::move(ends.writer);
}

/// A file that ranks share is a sink, since their lines may need tags, and several hosts cannot safely append to it.
Sink& Output::sink_of(int rank, std::string_view host, int channel) {
    const std::string& pattern = pattern_of(job_, channel);
    if (pattern.empty() || names_rank(pattern))
        return shared_->standard_sink(channel);
    const std::string name = expand_pattern(pattern, rank, host);
    if (!shared_->merged_files.contains(name))
        shared_->merged_files.emplace(name, Shared::File{open_file(name)});
    return shared_->merged_files.at(name).sink;
}

Descriptor Output::connect_launcher(int channel, bool may_be_terminal) {
    Channel ends = open_channel(may_be_terminal ? terminal_ : std::nullopt);
    shared_->forwarder.add({std::move(ends.reader), &shared_->standard_sink(channel), "", /*holds_blocks=*/false});
    return std::move(ends.writer);
}

Descriptor Output::connect_spawned_job(int channel) {
    const std::string& pattern = pattern_of(job_, channel);
    return pattern.empty() || names_rank(pattern)
               ? connect_launcher(channel, /*may_be_terminal=*/channel == STDOUT_FILENO)
               : open_file(expand_pattern(pattern, 0, own_host_name()));
}

void Output::adopt(Descriptor socket, int rank, std::string_view host, int channel) {
    shared_->forwarder.add({std::move(socket), &sink_of(rank, host, channel), tag_of(rank, host, channel),
                            /*holds_blocks=*/false, job_.style.has_timestamps});
}

std::string Output::tag_of(int rank, std::string_view host, int channel) const {
    if (!job_.style.prefix.empty())
        return expand_pattern(job_.style.prefix, rank, host);
    if (job_.style.tagging == Tagging::RankAndStream)
        return fmt::format("[{},{}]<{}>: ", job_.label, rank, channel == STDERR_FILENO ? "stderr" : "stdout");
    if (job_.style.tagging == Tagging::Rank)
        return job_.parent ? fmt::format("[{},{}] ", job_.label, rank) : fmt::format("[{}] ", rank);
    return "";
}

Descriptor Output::open_file(const std::string& name) {
    const bool is_first = shared_->opened_files.insert(name).second;
    const std::string action = "write to " + in_quotes(name);
    return opened(open(name.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (is_first ? O_TRUNC : 0), 0666),
                  action);
}

void Output::start() {
    run_detached("a thread for the job's output", [shared = shared_] { shared->forwarder.run(); });
}

void Output::finish_when_closed() {
    finish(never - Clock::duration(1));
}

void Output::finish(Time deadline) {
    shared_->forwarder.deadline = deadline;
    shared_->forwarder.wakeup.notify();
}

const Notifier& Output::notifier() const {
    return shared_->forwarder.notifier;
}

bool Output::is_done() const {
    return shared_->forwarder.is_done;
}

int Output::write_error() const {
    return shared_->forwarder.write_error;
}

Time Output::idle_since() const {
    return shared_->forwarder.idle_since;
}

bool Output::left_error_line_open() const {
    return shared_->standard_sink(STDERR_FILENO).is_mid_line;
}

void create_output_directory(const std::string& path) {
    std::error_code problem;
    if (!path.empty() && !std::filesystem::create_directories(path, problem) && problem)
        fail(MPI_ERR_OTHER, "cannot create {}: {}", in_quotes(path), problem.message());
}

std::optional<winsize> size_of_terminal() {
    winsize size{};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? std::optional(size) : std::nullopt;
}

std::string expand_pattern(std::string_view pattern, int rank, std::string_view host) {
    std::string name;
    while (!pattern.empty()) {
        const bool is_code = pattern.starts_with("%r") || pattern.starts_with("%h") || pattern.starts_with("%%");
        if (is_code && pattern[1] == 'r')
            name += std::to_string(rank);
        else if (is_code && pattern[1] == 'h')
            name += host;
        else
            name += pattern.front();
        pattern.remove_prefix(is_code ? 2 : 1);
    }
    return name;
}

bool names_rank(std::string_view pattern) {
    return expand_pattern(pattern, 0, "") != expand_pattern(pattern, 1, "");
}

std::string absolute_pattern_for_ranks(const std::string& pattern) {
    if (!names_rank(pattern))
        return "";
    return std::filesystem::path(replace_all(std::filesystem::current_path().string(), "%", "%%")) / pattern;
}

} // namespace cohort::tools
