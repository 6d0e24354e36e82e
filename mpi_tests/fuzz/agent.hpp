/// Fuzzing targets for what mpirun and its agents tell each other.
#pragma once

#include "base/write_all.hpp"
#include "fuzz/input.hpp"
#include "mpirun/agent_protocol.hpp"
#include "mpirun/agent_reports.hpp"
#include "mpirun/system.hpp"
#include "mpirun/wait_state_mirror.hpp"

namespace cohort::fuzz {

inline void contact(Input input) {
    if (tools::Contact parsed; accepts([&] { parsed = tools::Contact::parse(input.rest); }))
        require(tools::Contact::parse(parsed.text()).text() == parsed.text());
}

inline void interpret(const tools::Message& message) {
    using Kind = tools::Message::Kind;
    if (message.kind == Kind::Start) {
        const std::string text = tools::AgentSettings::parse(message.text).text();
        require(tools::AgentSettings::parse(text).text() == text);
    } else if (message.kind == Kind::Sample) {
        tools::WaitStateMirror mirror(1);
        mirror.update(0, message.text, /*has_exited=*/false);
        require(mirror.find_deadlock().empty());
    } else if (message.kind == Kind::Description) {
        require(tools::merge_descriptions({{0, message.text}, {1, message.text}}).size() ==
                tools::merge_descriptions({{0, message.text}}).size());
    }
}

/// The first byte is the size of the pieces in which the others arrive.
inline void agent_messages(Input input) {
    constexpr std::size_t header_bytes = 12;
    const std::size_t piece = input.take<std::uint8_t>() + 1;
    tools::Channel ends = tools::open_pipe();
    fcntl(ends.reader.get(), F_SETFL, O_NONBLOCK);
    tools::Connection connection(std::move(ends.reader));
    for (std::size_t sent = 0, received = 0; sent < input.rest.size() && !connection.has_ended(); sent += piece) {
        require(write_all(ends.writer.get(), input.rest.substr(sent, piece)) == 0);
        while (const std::optional<tools::Message> message = connection.receive()) {
            require(input.rest.substr(received + header_bytes).starts_with(message->text));
            received += header_bytes + message->text.size();
            interpret(*message);
        }
    }
    ends.writer = {};
    require(!connection.receive() && connection.has_ended());
}

} // namespace cohort::fuzz
