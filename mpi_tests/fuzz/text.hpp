/// Fuzzing targets for what users write.
#pragma once

#include "fuzz/input.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/options.hpp"
#include "registry/registry.hpp"
#include "registry/settings.hpp"

#include <algorithm>

namespace cohort::fuzz {

inline void require_safe(const std::vector<tools::Host>& hosts) {
    const std::string list = tools::to_host_list(hosts);
    require(tools::parse_host_list(list) == hosts);
    require(("," + list).find(",-") == std::string::npos);
    require(list.find_first_of(" \t\n$;&|<>'\"`\\") == std::string::npos);
}

inline void host_file(Input input) {
    if (std::vector<tools::Host> hosts; accepts([&] { hosts = tools::parse_host_file(input.rest, "hosts"); }))
        require_safe(hosts);
}

inline void command_line(Input input) {
    std::vector<std::string> words{"mpirun"};
    while (!input.rest.empty()) {
        const std::string& word = words.emplace_back(input.word());
        const std::string option = word.substr(0, word.find('='));
        if (option.ends_with("-f") || option.ends_with("file")) // It would read whatever file the next word names.
            return;
    }
    tools::Job job;
    if (!accepts([&] { job = tools::parse_command_line(words); }) || job.request != tools::Job::Request::Run)
        return;
    require(job.size() >= 0 && job.size() <= most_ranks);
    for (const tools::Program& program : job.programs) {
        require(!std::ranges::search(words, program.command).empty());
        if (!program.hosts.empty())
            require_safe(program.hosts);
    }
}

inline void setting(Input input) {
    const std::size_t choice = input.take<std::uint8_t>();
    const std::span<const Variable> table = variables(choice < 128 ? Variable::Kind::setting : Variable::Kind::tunable);
    const std::string name(table[choice % table.size()].name);
    std::string assignment = name + '=' + input.word();
    std::string other = "COHORT_" + input.word();
    std::array<char*, 3> variables{assignment.data(), other.data(), nullptr};
    char** const own_environment = std::exchange(environ, variables.data());
    if (Settings values; accepts([&] { values = read_settings(); }))
        require(values.abort_delay >= 0 && values.network_timeout >= 0 && values.unexpected_limit >= 0 &&
                values.transport <= TransportOrder::ofi_only);
    for (const std::string& warning : misspelt_settings())
        accepts([&] { throw Error(MPI_ERR_ARG, warning); });
    environ = own_environment;
}

} // namespace cohort::fuzz
