/// Host lists and host files, in Open MPI's and MPICH's forms.
///
/// An accepted name holds only letters, digits, dots, dashes and underscores, and starts with no dash, so
/// neither a shell nor another launcher can take it for anything else. No name is ever resolved.
#pragma once

#include "mpirun/job.hpp"

#include <span>
#include <string_view>

namespace cohort::tools {

std::string checked_host_name(std::string_view name);

/// The 2 of "+n2", which in a rank file stands for the job's third host.
std::optional<int> relative_host(std::string_view name);

/// Sums the slots of repeated hosts, and keeps the hosts in the order of their first mention. Fails if there is none.
std::vector<Host> tally(std::span<const Host> entries, std::string_view source);

/// "a,b:4". Here and in files a name stands for one slot unless it says more, and the slots of a repeated name add up.
std::vector<Host> parse_host_list(std::string_view list);
std::string to_host_list(std::span<const Host> hosts);
/// Slurm's "node[01-03,7],login".
std::vector<Host> parse_host_ranges(std::string_view list);

/// `file_name` is for messages.
std::vector<Host> parse_host_file(std::string_view text, std::string_view file_name);
std::vector<Host> read_host_file(const std::string& path);

/// Each mention in a list or a file, before they are summed.
std::vector<Host> parse_host_entries(std::string_view list);
std::vector<Host> parse_host_file_entries(std::string_view text, std::string_view file_name);

int total_slots(std::span<const Host> hosts);

/// Whether this is the machine's own name, a name of loopback, or one of its own addresses.
bool is_this_machine(const Host& host);

} // namespace cohort::tools
