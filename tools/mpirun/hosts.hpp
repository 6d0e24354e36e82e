/// Host lists and host files, in Open MPI's and MPICH's forms.
///
/// An accepted name holds only letters, digits, dots, dashes and underscores, and starts with no dash, so
/// neither a shell nor another launcher can take it for anything else. No name is ever resolved.
#pragma once

#include "mpirun/job.hpp"

#include <span>
#include <string_view>

namespace cohort::tools {

inline constexpr std::size_t largest_host_file = 16 << 20;

/// "a,b:4". Here and in files a name stands for one slot unless it says more, and the slots of a repeated name add up.
std::vector<Host> parse_host_list(std::string_view list);
std::string to_host_list(std::span<const Host> hosts);

/// `file_name` is for messages.
std::vector<Host> parse_host_file(std::string_view text, std::string_view file_name);
std::vector<Host> read_host_file(const std::string& path);

int total_slots(std::span<const Host> hosts);

/// Whether this is the machine's own name, a name of loopback, or one of its own addresses.
bool is_this_machine(const Host& host);

} // namespace cohort::tools
