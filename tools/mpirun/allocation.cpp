#include "mpirun/allocation.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/text_file.hpp"

#include <climits>

#include <unistd.h>

namespace cohort::tools {
namespace {

bool is_within_rank() {
    return !variable("PMIX_RANK").empty();
}

/// A container that runs in an allocation may get its variables without its files.
std::optional<std::string> file_named_by(const char* name) {
    std::string path(variable(name));
    if (path.empty())
        return std::nullopt;
    if (access(path.c_str(), F_OK) == 0)
        return path;
    warn("{} names {}, which does not exist, so the job runs on this host", name, in_quotes(path));
    return std::nullopt;
}

/// From "a 4 b 2".
std::vector<Host> hosts_from_lsf(std::string_view pairs) try {
    const std::vector<std::string> words = split_at(pairs, " \t");
    std::string list;
    for (std::size_t place = 0; place < words.size(); ++place)
        list += words[place] + (place % 2 == 0 ? ':' : ',');
    return parse_host_list(list);
} catch (const Error& error) {
    fail(MPI_ERR_ARG, "LSB_MCPU_HOSTS: {}", error.message);
}

/// From lines of a host, its slots, a queue and a binding.
std::vector<Host> hosts_from_grid_engine(const std::string& path) {
    std::vector<Host> hosts;
    for_each_line_of_words(read_text_file(path, "host file"), path, [&](const std::vector<std::string>& words) {
        hosts.push_back(parse_host_entries(words.front() + ':' + (words.size() > 1 ? words[1] : "")).front());
    });
    return tally(hosts, path);
}

std::vector<Host> listed_hosts() {
    if (const std::optional<std::string> path = file_named_by("PBS_NODEFILE"))
        return read_host_file(*path);
    if (const std::string_view pairs = variable("LSB_MCPU_HOSTS"); !pairs.empty())
        return hosts_from_lsf(pairs);
    if (const std::optional<std::string> path = file_named_by("PE_HOSTFILE"))
        return hosts_from_grid_engine(*path);
    return {};
}

} // namespace

bool is_in_slurm_allocation() {
    return number_between(variable("SLURM_JOB_NUM_NODES"), 1, INT_MAX) && !is_within_rank();
}

std::vector<Host> hosts_from_slurm() {
    const std::string_view nodes = variable("SLURM_JOB_NODELIST");
    if (!is_in_slurm_allocation() || nodes.empty())
        return {};
    std::vector<Host> hosts = parse_host_ranges(nodes);
    const std::vector<int> tasks = expand_slurm_counts(variable("SLURM_TASKS_PER_NODE"));
    for (std::size_t place = 0; place < std::min(hosts.size(), tasks.size()); ++place)
        hosts[place].slots = std::max(1, tasks[place]);
    return hosts;
}

std::vector<Host> hosts_from_other_batch_system() {
    if (is_in_slurm_allocation() || is_within_rank())
        return {};
    std::vector<Host> hosts = listed_hosts();
    // These systems run a job's script on one of its hosts, and their name for it need not be its host name.
    if (hosts.size() == 1 && !is_this_machine(hosts.front()))
        hosts.front().name = "localhost";
    return hosts;
}

std::vector<int> expand_slurm_counts(std::string_view list) {
    std::vector<int> counts;
    for (const std::string& entry : split_at(list, ","))
        if (const std::vector<std::string> numbers = split_at(entry, "(x)"); !numbers.empty()) {
            const int room = most_ranks - static_cast<int>(counts.size());
            counts.insert(counts.end(), numbers.size() == 1 ? 1 : number_between(numbers.back(), 0, room).value_or(0),
                          number_between(numbers.front(), 0, most_ranks).value_or(0));
        }
    return counts;
}

} // namespace cohort::tools
