/// Fuzzing targets for what mpirun and its agents tell each other.
#pragma once

#include "base/write_all.hpp"
#include "fuzz/input.hpp"
#include "mpirun/agent_protocol.hpp"
#include "mpirun/agent_reports.hpp"
#include "mpirun/system.hpp"
#include "mpirun/wait_state_mirror.hpp"

#include <netinet/in.h>

namespace cohort::fuzz {

inline void contact(Input input) {
    if (const std::optional<ipc::Contact> parsed = ipc::Contact::parse(input.rest))
        require(ipc::Contact::parse(parsed->text()).value().text() == parsed->text());
}

inline void interpret(const tools::Message& message) {
    using Kind = tools::Message::Kind;
    if (message.kind == Kind::Start) {
        const std::string text = tools::AgentSettings::parse(message.text).text();
        require(tools::AgentSettings::parse(text).text() == text);
    } else if (message.kind == Kind::Sample) {
        tools::WaitStateMirror mirror(1);
        const std::string text = tools::Sample::parse(message.text).text();
        require(tools::Sample::parse(text).text() == text);
        mirror.update(0, tools::Sample::parse(message.text), /*has_exited=*/false);
        require(mirror.find_deadlock().empty());
    } else if (message.kind == Kind::Description) {
        const auto description = tools::AgentDescription::parse(message.text);
        require(tools::AgentDescription::parse(description.text()).text() == description.text());
        require(tools::merge_descriptions({description, description}).size() ==
                tools::merge_descriptions({description}).size());
    }
}

/// The first byte is the size of the pieces in which the others arrive.
inline void agent_messages(Input input) {
    const std::size_t piece = input.take<std::uint8_t>() + 1;
    tools::Channel ends = tools::open_socket_pair();
    tools::Connection connection(ipc::Stream(std::move(ends.reader)));
    for (std::size_t sent = 0, received = 0; sent < input.rest.size() && !connection.has_ended(); sent += piece) {
        require(write_all(ends.writer.get(), input.rest.substr(sent, piece)) == 0);
        while (const std::optional<tools::Message> message = connection.receive()) {
            received += sizeof(std::uint32_t) + ntohl(Input{input.rest.substr(received)}.take<std::uint32_t>());
            require(input.rest.substr(0, received).ends_with(message->text));
            interpret(*message);
        }
    }
    ends.writer = {};
    require(!connection.receive() && connection.has_ended());
}

} // namespace cohort::fuzz
