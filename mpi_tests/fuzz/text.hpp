/// Fuzzing targets for what users write.
#pragma once

#include "fuzz/input.hpp"
#include "mpirun/cpu_list.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/mapping_text.hpp"
#include "mpirun/needed_libraries.hpp"
#include "mpirun/options.hpp"
#include "mpirun/rank_file.hpp"
#include "mpirun/text_file.hpp"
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

inline void rank_file(Input input) {
    std::vector<tools::Seat> seats;
    if (!accepts([&] { seats = tools::parse_rank_file(input.rest, "ranks"); }))
        return;
    static const tools::Machine machine("package:2 core:2 pu:2");
    std::string text;
    for (int rank = 0; const tools::Seat& seat : seats) {
        text += fmt::format("rank {}={}{}{}\n", rank++, seat.host, seat.cpus.empty() ? "" : " slot=", seat.cpus);
        if (!tools::relative_host(seat.host))
            require_safe({{seat.host}});
        if (tools::CpuSet cpus;
            !seat.cpus.empty() && accepts([&] { cpus = resolve_cpu_list(machine, seat.cpus, false); }))
            require(!hwloc_bitmap_iszero(cpus.get()) && hwloc_bitmap_isincluded(cpus.get(), machine.cpus()));
    }
    require(tools::parse_rank_file(text, "ranks") == seats);
}

/// Whether the word could make the parser read a file of this machine.
inline bool may_name_file(std::string word) {
    std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const std::string option = word.substr(0, word.find('='));
    return word.find("file") != std::string::npos || option.ends_with("-f") || option.ends_with("-rf") ||
           option.ends_with("-app") || option.ends_with("-machine");
}

inline void require_runnable(const tools::Job& job) {
    require(job.size() >= 0 && job.size() <= most_ranks);
    const std::string binding = tools::binding_text(job.mapping);
    require(tools::binding_text(tools::parse_binding(binding)) == binding);
    for (const tools::Program& program : job.programs) {
        require(!program.command.empty());
        if (!program.hosts.empty())
            require_safe(program.hosts);
    }
}

inline void application_file(Input input) {
    bool names_file = false;
    accepts([&] {
        tools::for_each_line_of_words(input.rest, "job", [&](const std::vector<std::string>& words) {
            names_file |= std::ranges::any_of(words, may_name_file);
        });
    });
    tools::Job job;
    if (!names_file && accepts([&] { job = tools::parse_application_file(input.rest, "job"); }) &&
        job.request == tools::Job::Request::Run)
        require_runnable(job);
}

inline void command_line(Input input) {
    std::vector<std::string> words{"mpirun"};
    while (!input.rest.empty())
        if (may_name_file(words.emplace_back(input.word())))
            return;
    tools::Job job;
    if (!accepts([&] { job = tools::parse_command_line(words); }) || job.request != tools::Job::Request::Run)
        return;
    require_runnable(job);
    for (const tools::Program& program : job.programs)
        require(!std::ranges::search(words, program.command).empty());
}

inline void executable(Input input) {
    const std::string file = "\177ELF\2" + std::string(input.rest);
    for (const std::string_view name : tools::needed_libraries(file))
        require(file.find(name) != std::string::npos);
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
