#include "mpirun/agent_protocol.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/write_all.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace cohort::tools {
namespace {

/// The kind, the number and the length of the text, in network byte order.
using Header = std::array<std::uint32_t, 3>;
constexpr std::size_t max_text_bytes = 1 << 20;

} // namespace

void Connection::send(const Message& message) const {
    const std::string_view text = std::string_view(message.text).substr(0, max_text_bytes);
    const Header header{htonl(static_cast<std::uint32_t>(message.kind)), htonl(message.number), htonl(text.size())};
    write_all(socket_.get(), std::string(reinterpret_cast<const char*>(&header), sizeof header).append(text));
}

std::optional<Message> Connection::receive() {
    Header header{};
    if (!fill(sizeof header))
        return std::nullopt;
    std::memcpy(&header, received_.data(), sizeof header);
    has_ended_ |= ntohl(header[2]) > max_text_bytes;
    if (has_ended_ || !fill(sizeof header + ntohl(header[2])))
        return std::nullopt;
    return Message{static_cast<Message::Kind>(ntohl(header[0])), static_cast<int>(ntohl(header[1])),
                   std::exchange(received_, {}).substr(sizeof header)};
}

bool Connection::fill(std::size_t size) {
    for (std::array<char, 4096> block{}; received_.size() < size;) {
        const ssize_t count = read(socket_.get(), block.data(), std::min(block.size(), size - received_.size()));
        if (count <= 0) {
            is_broken_ |= count < 0 && errno != EAGAIN;
            has_ended_ |= count == 0 || is_broken_;
            return false;
        }
        received_.append(block.data(), count);
    }
    return true;
}

std::string lost_connection(int rank, std::string_view host) {
    return fmt::format("rank {}: lost the connection between mpirun and host {}", rank, host);
}

Descriptor stream_socket(int family) {
    Descriptor result(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!result)
        return result;
    constexpr int on = 1;
    constexpr int buffer_bytes = 128 << 10;
    setsockopt(result.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    // Stateful firewalls drop idle connections, and most of these are idle for the whole job.
    constexpr int idle_seconds = 120;
    setsockopt(result.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    setsockopt(result.get(), IPPROTO_TCP, TCP_KEEPIDLE, &idle_seconds, sizeof idle_seconds);
    for (const int buffer : {SO_SNDBUF, SO_RCVBUF})
        setsockopt(result.get(), SOL_SOCKET, buffer, &buffer_bytes, sizeof buffer_bytes);
    return result;
}

Contact Contact::parse(std::string_view text) {
    constexpr std::size_t words_before_addresses = 4;
    const std::vector<std::string> words = split_at(text, ",");
    if (words.size() < words_before_addresses)
        fail(MPI_ERR_ARG, "{} does not say how to reach mpirun", variable);
    Contact contact{static_cast<std::uint16_t>(number_between(words[0], 1, UINT16_MAX).value_or(0)),
                    words[1],
                    words[2],
                    words[3],
                    {}};
    for (const std::string& word : std::span(words).subspan(words_before_addresses))
        if (const std::optional<IpAddress> address = IpAddress::parse(word))
            contact.addresses.push_back(*address);
    return contact;
}

std::string Contact::text() const {
    std::vector<std::string> words{std::to_string(port), greeting, password, host};
    for (const IpAddress& address : addresses)
        words.push_back(address.text());
    return join(words, ",");
}

/// Each field ends with a null character, and the environment's assignments come last.
std::string AgentSettings::text() const {
    std::vector<std::string> fields{output_directory,
                                    output_pattern,
                                    error_pattern,
                                    terminal ? std::to_string(terminal->ws_row) : "",
                                    terminal ? std::to_string(terminal->ws_col) : "",
                                    open_files ? std::to_string(*open_files) : "",
                                    map_by,
                                    bind_to,
                                    report_bindings ? "report" : ""};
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
    settings.map_by = next();
    settings.bind_to = next();
    settings.report_bindings = !next().empty();
    std::vector<std::string> assignments;
    while (!text.empty())
        assignments.push_back(next());
    settings.environment = to_environment(c_strings(assignments).data());
    return settings;
}

} // namespace cohort::tools
