#include "mpirun/agent_protocol.hpp"

#include "base/host_name.hpp"
#include "base/text.hpp"
#include "base/types.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include <netinet/in.h>

namespace cohort::tools {
namespace {

/// The kind and the number, in network byte order. The text follows.
using Header = std::array<std::uint32_t, 2>;

constexpr Nanoseconds connect_timeout = 20 * second;

} // namespace

void Connection::send(const Message& message) const {
    const Header header{htonl(static_cast<std::uint32_t>(message.kind)), htonl(message.number)};
    Stream::send(std::string(reinterpret_cast<const char*>(&header), sizeof header)
                     .append(message.text, 0, usual_limit - sizeof header));
}

void Connection::send_in_pieces(Message::Kind kind, std::string_view text) const {
    constexpr std::size_t piece = usual_limit - sizeof(Header);
    for (std::size_t start = 0; start < text.size(); start += piece)
        send({kind, 0, std::string(text.substr(start, piece))});
}

std::optional<Message> Connection::receive() {
    const std::optional<std::string> frame = Stream::receive();
    if (!frame)
        return std::nullopt;
    Header header{};
    const std::size_t start = frame->copy(reinterpret_cast<char*>(&header), sizeof header);
    return Message{static_cast<Message::Kind>(ntohl(header[0])), static_cast<int>(ntohl(header[1])),
                   frame->substr(start)};
}

std::map<int, Connection> connect_to_mpirun(const ipc::Contact& contact, int rank, bool reads_input) {
    std::map<int, Connection> connections;
    std::vector<IpAddress> addresses = contact.candidates();
    for (int channel = reads_input ? STDIN_FILENO : STDOUT_FILENO; channel <= control_channel; ++channel) {
        std::optional<ipc::Contact::Greeted> success =
            contact.connect(addresses, ipc::sleep_on, now() + connect_timeout);
        if (!success)
            return {};
        addresses = {success->address};
        connections.emplace(channel, std::move(success->stream));
    }
    for (const auto& [channel, connection] : connections)
        contact.send_hello(connection, fmt::format("{} {} {}", rank, channel, own_host_name()));
    return connections;
}

std::vector<AgentConnection> accept_agents(ipc::Listener& listener) {
    std::vector<AgentConnection> accepted;
    for (ipc::Listener::Client& client : listener.take_clients()) {
        const std::vector<std::string> words = split_at(client.hello, " ");
        if (words.size() != 3)
            continue;
        const std::optional<int> rank = number_between(words[0], 0, most_ranks - 1);
        if (const std::optional<int> channel = number_between(words[1], 0, control_channel); rank && channel)
            accepted.push_back({*rank, *channel, words[2], Connection(std::move(client.stream))});
    }
    if (!listener.greet_new())
        listener.close();
    return accepted;
}

std::string lost_connection(int rank, std::string_view host) {
    return fmt::format("rank {}: lost the connection between mpirun and host {}", rank, host);
}

void watch_for_lost_host(const Connection& connection, Nanoseconds timeout, ConnectionEnd own) {
    // A silence is noticed up to an interval early or late.
    const Nanoseconds interval = std::max(timeout / 30 / second, Nanoseconds{1}) * second;
    if (timeout != 0)
        connection.break_after_silence(timeout + (own == ConnectionEnd::Agent ? interval : 3 * interval + second),
                                       interval);
}

/// Each field ends with a null character, and the environment's assignments come last.
std::string AgentSettings::text() const {
    const auto number = [](std::optional<int> value) { return value ? std::to_string(*value) : ""; };
    std::vector<std::string> fields{output_directory,
                                    output_pattern,
                                    error_pattern,
                                    terminal ? std::to_string(terminal->ws_row) : "",
                                    terminal ? std::to_string(terminal->ws_col) : "",
                                    number(open_files),
                                    merges_errors ? "merge" : "",
                                    copies_files ? "copy" : "",
                                    number(position.size),
                                    number(position.local_rank),
                                    number(position.local_size),
                                    binding,
                                    report_map ? "report" : "",
                                    report_bindings ? "report" : "",
                                    path,
                                    number(umask),
                                    number(traced_events),
                                    number(host_timeout),
                                    outlasts_launcher ? "outlast" : "",
                                    join(withheld, "=")};
    std::ranges::move(to_assignments(environment), std::back_inserter(fields));
    return join(fields, std::string(1, '\0')) + '\0';
}

AgentSettings AgentSettings::parse(std::string_view text) {
    const auto next = [&] {
        const std::string_view field = text.substr(0, text.find('\0'));
        text.remove_prefix(std::min(text.size(), field.size() + 1));
        return std::string(field);
    };
    AgentSettings settings;
    settings.output_directory = next();
    settings.output_pattern = next();
    settings.error_pattern = next();
    const std::optional<int> rows = number_between(next(), 0, USHRT_MAX);
    if (const std::optional<int> columns = number_between(next(), 0, USHRT_MAX); rows && columns)
        settings.terminal = winsize{static_cast<unsigned short>(*rows), static_cast<unsigned short>(*columns), 0, 0};
    settings.open_files = number_between(next(), 0, INT_MAX);
    settings.merges_errors = !next().empty();
    settings.copies_files = !next().empty();
    settings.position.size = number_between(next(), 1, most_ranks);
    settings.position.local_rank = number_between(next(), 0, most_ranks - 1);
    settings.position.local_size = number_between(next(), 1, most_ranks);
    settings.binding = next();
    settings.report_map = !next().empty();
    settings.report_bindings = !next().empty();
    settings.path = next();
    settings.umask = number_between(next(), 0, 0777);
    settings.traced_events = number_between(next(), 0, INT_MAX);
    settings.host_timeout = number_between(next(), 0, INT_MAX);
    settings.outlasts_launcher = !next().empty();
    settings.withheld = split_at(next(), "=");
    std::vector<std::string> assignments;
    while (!text.empty())
        assignments.push_back(next());
    settings.environment = to_environment(c_strings(assignments).data());
    return settings;
}

} // namespace cohort::tools
