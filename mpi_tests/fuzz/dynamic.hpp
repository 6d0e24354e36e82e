/// Fuzzing targets for starting, spawning and connecting.
#pragma once

#include "dynamic/port_name.hpp"
#include "dynamic/spawn_hints.hpp"
#include "fuzz/input.hpp"
#include "runtime/pmi_client.hpp"

namespace cohort::fuzz {

inline void pmi_reply(Input input) {
    const int size = 1 + input.take<std::uint8_t>();
    for (const auto& [key, value] : pmi::parse_reply(input.rest))
        if (const std::optional<std::vector<int>> hosts = pmi::parse_process_mapping(value, size))
            require(std::ssize(*hosts) == size && std::ranges::min(*hosts) >= 0);
}

/// A fuzzer would not guess a checksum, so the input is also given the right one.
inline void port_name(Input input) {
    accepts([&] { parse_port_name(input.rest); });
    const std::optional<ipc::Contact> contact = ipc::Contact::parse(input.rest);
    if (ipc::Contact parsed; contact && accepts([&] { parsed = parse_port_name(port_name_of(*contact)); }))
        require(parsed.port == contact->port && parsed.password == contact->password);
}

inline void spawn_hints(Input input) {
    const int maxprocs = input.take<std::uint8_t>();
    Info info;
    info.entries = {{"soft", input.word()}, {"env", input.word()}};
    if (SpawnedProgram program; accepts([&] { program = program_to_spawn({"program"}, maxprocs, &info); }))
        require(program.ranks >= 0 && program.ranks <= maxprocs);
}

inline void spawn_request(Input input) {
    if (SpawnRequest request; accepts([&] { request = SpawnRequest::parse(input.rest); }))
        require(SpawnRequest::parse(request.text()).text() == request.text() &&
                !request.programs.at(0).command.empty());
    Fields fields;
    while (!input.rest.empty())
        fields.push_back(input.word());
    require(unpack_fields(pack_fields(fields)) == fields);
    accepts([&] { SpawnRequest::parse(pack_fields({"host", "/", "", pack_fields(fields)})); });
}

} // namespace cohort::fuzz
