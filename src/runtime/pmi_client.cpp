#include "runtime/pmi_client.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"

#include <array>
#include <cerrno>
#include <climits>

#include <poll.h>
#include <sys/socket.h>

namespace cohort::pmi {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 20;

/// With the rest of its line, a value has to fit the 1,024 bytes that some servers read.
constexpr int longest_value = 512;

bool has_failed(const Reply& reply) {
    const auto code = reply.find("rc");
    return code != reply.end() && code->second != "0";
}

/// Whether the call that has just failed on `socket` should be made again.
bool is_worth_retrying(int socket, short events) {
    if (pollfd ready{socket, events, 0}; errno == EAGAIN)
        return poll(&ready, 1, /*timeout=*/-1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

} // namespace

Reply parse_reply(std::string_view line) {
    Reply reply;
    for (const std::string& word : split_at(line, " \r"))
        if (const std::size_t equals = word.find('='); equals != std::string::npos)
            reply.emplace(word.substr(0, equals), word.substr(equals + 1));
    return reply;
}

/// "(vector,(0,2,4),(2,1,8))" is four ranks on each of two hosts from host 0 on, and then eight on host 2. The pattern
/// repeats until all ranks are placed.
std::optional<std::vector<int>> parse_process_mapping(std::string_view text, int size) {
    const std::vector<std::string> words = split_at(text, "(),");
    if (words.size() < 4 || words.size() % 3 != 1 || words.front() != "vector")
        return std::nullopt;
    std::vector<int> hosts;
    for (std::size_t block = 1; std::ssize(hosts) < size; block = block + 3 < words.size() ? block + 3 : 1) {
        const std::optional<int> first = number_between(words[block], 0, INT_MAX / 2);
        const std::optional<int> count = number_between(words[block + 1], 1, INT_MAX / 2);
        const std::optional<int> ranks = number_between(words[block + 2], 1, INT_MAX);
        if (!first || !count || !ranks)
            return std::nullopt;
        for (int host = *first; host < *first + *count && std::ssize(hosts) < size; ++host)
            hosts.insert(hosts.end(), std::min<std::size_t>(*ranks, size - hosts.size()), host);
    }
    return hosts;
}

Client::Client(int socket) : socket_(socket) {
    ask("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init");
    const int limit = number_between(ask("cmd=get_maxes", "maxes")["vallen_max"], 16, INT_MAX).value_or(longest_value);
    bytes_per_value_ = (std::min(limit, longest_value) - 2) / 2;
    job_name_ = ask("cmd=get_my_kvsname", "my_kvsname")["kvsname"];
}

void Client::tell(std::string_view line) const {
    while (!line.empty()) {
        if (const ssize_t sent = send(socket_, line.data(), line.size(), MSG_NOSIGNAL); sent >= 0)
            line.remove_prefix(sent);
        else if (!is_worth_retrying(socket_, POLLOUT))
            return; // Whoever waits for a reply will find that the launcher has gone.
    }
}

std::string Client::read_line() {
    while (unread_.find('\n') == std::string::npos) {
        std::array<char, 2048> block{};
        const ssize_t length = recv(socket_, block.data(), block.size(), 0);
        if (length > 0)
            unread_.append(block.data(), length);
        else if (length == 0)
            fail(MPI_ERR_OTHER, "the launcher has closed its PMI connection");
        else if (!is_worth_retrying(socket_, POLLIN))
            fail_system("reach the launcher that PMI_FD announces");
        if (unread_.size() > longest_line)
            fail(MPI_ERR_OTHER, "the launcher has sent a PMI reply of more than {} bytes", longest_line);
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
}

Reply Client::ask(std::string_view request, std::string_view expected_command) {
    tell(fmt::format("{}\n", request));
    const std::string line = read_line();
    Reply reply = parse_reply(line);
    if (reply["cmd"] != expected_command || (has_failed(reply) && expected_command != "get_result"))
        fail(MPI_ERR_OTHER, "the launcher has answered the PMI request {} with {}",
             in_quotes(request.substr(0, request.find(' '))), in_quotes(line));
    return reply;
}

// A value is text with no spaces. Each piece is hexadecimal, behind a "+" if another follows and otherwise a ".".

void Client::put(std::string_view key, std::string_view bytes) {
    for (int piece = 0; piece == 0 || !bytes.empty(); ++piece) {
        const std::string digits = to_hexadecimal(bytes.substr(0, bytes_per_value_));
        bytes.remove_prefix(digits.size() / 2);
        ask(fmt::format("cmd=put kvsname={} key={}-{} value={}{}", job_name_, key, piece, bytes.empty() ? '.' : '+',
                        digits),
            "put_result");
    }
}

std::string Client::get(std::string_view key) {
    std::string bytes;
    for (int piece = 0;; ++piece) {
        const std::optional<std::string> text = get_text(fmt::format("{}-{}", key, piece));
        if (!text || text->empty())
            fail(MPI_ERR_OTHER, "the launcher has no value for {}; every rank must be a program that uses Cohort", key);
        bytes += from_hexadecimal(text->substr(1));
        if (text->front() != '+')
            return bytes;
    }
}

std::optional<std::string> Client::get_text(std::string_view key) {
    Reply reply = ask(fmt::format("cmd=get kvsname={} key={}", job_name_, key), "get_result");
    return has_failed(reply) ? std::nullopt : std::optional(reply["value"]);
}

} // namespace cohort::pmi
