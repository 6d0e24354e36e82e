#include "mpirun/hosts.hpp"

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/ip_address.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <fstream>

namespace cohort::tools {
namespace {

std::string checked_name(std::string_view name) {
    constexpr std::size_t longest = 253;
    const auto is_allowed = [](unsigned char letter) {
        return std::isalnum(letter) || letter == '.' || letter == '-' || letter == '_';
    };
    if (name.empty() || name.size() > longest || !std::isalnum(static_cast<unsigned char>(name.front())) ||
        !std::ranges::all_of(name, is_allowed))
        fail(MPI_ERR_ARG,
             "{} is not a host name, which is a letter or digit and then up to {} of those, '.', '-' or '_'",
             in_quotes(name), longest - 1);
    return std::string(name);
}

int checked_slots(std::string_view text) {
    const std::optional<int> slots = number_between(text, 1, most_ranks);
    if (!slots)
        fail(MPI_ERR_ARG, "the slot count is {}, but must be a number from 1 to {}", in_quotes(text), most_ranks);
    return *slots;
}

/// "name" or "name:slots"
Host parse_host(std::string_view word) {
    const std::size_t colon = word.find(':');
    return {checked_name(word.substr(0, colon)),
            colon == std::string_view::npos ? 1 : checked_slots(word.substr(colon + 1))};
}

std::vector<std::string> words_of(std::string_view line) {
    constexpr std::size_t longest = 4096;
    line = line.substr(0, line.find('#'));
    if (line.size() > longest)
        fail(MPI_ERR_ARG, "the line has {} bytes, but the limit is {}; put each host on a line of its own", line.size(),
             longest);
    return split_at(replace_all(line, "=", " = "), " \t");
}

/// A host and its "key = value" settings. As in Open MPI, max_slots gives the slots when nothing else does.
Host parse_line(const std::vector<std::string>& words) {
    Host host = parse_host(words.front());
    bool has_slots = words.front() != host.name;
    for (auto key = words.begin() + 1; key != words.end(); key += 3) {
        const bool is_limit = equal_ignoring_case(replace_all(*key, "-", "_"), "max_slots");
        if ((!is_limit && !equal_ignoring_case(*key, "slots")) || words.end() - key < 3 || key[1] != "=")
            fail(MPI_ERR_ARG, "cannot read {}; a line is 'host', 'host:4' or 'host slots=4'", in_quotes(*key));
        if (has_slots && !is_limit)
            fail(MPI_ERR_ARG, "the slots of {} are given twice", host.name);
        const int slots = checked_slots(key[2]);
        if (!has_slots)
            host.slots = slots;
        has_slots = has_slots || !is_limit;
    }
    return host;
}

/// Sums the slots of repeated hosts, and keeps the hosts in the order of their first mention.
class HostTally {
public:
    void add(const Host& host) {
        if ((total_ += host.slots) > most_ranks)
            fail(MPI_ERR_ARG, "the hosts have more than {} slots in all", most_ranks);
        const auto [place, is_new] = places_.try_emplace(host.name, hosts_.size());
        if (is_new)
            hosts_.push_back(host);
        else
            hosts_[place->second].slots += host.slots;
    }

    std::vector<Host> hosts(std::string_view source) const {
        if (hosts_.empty())
            fail(MPI_ERR_ARG, "{} names no host", source);
        return hosts_;
    }

private:
    std::vector<Host> hosts_;
    std::map<std::string, std::size_t> places_;
    int total_ = 0;
};

bool is_own_address(const std::string& text) {
    const std::optional<IpAddress> address = IpAddress::parse(text);
    return address && (address->is_loopback() || std::ranges::count(own_addresses(), *address) != 0);
}

} // namespace

std::vector<Host> parse_host_list(std::string_view list) {
    HostTally tally;
    for (const std::string& word : split_at(list, ", \t\r\n"))
        tally.add(parse_host(word));
    return tally.hosts("the host list");
}

std::string to_host_list(std::span<const Host> hosts) {
    std::vector<std::string> entries;
    for (const Host& host : hosts)
        entries.push_back(fmt::format("{}:{}", host.name, host.slots));
    return join(entries, ",");
}

std::vector<Host> parse_host_file(std::string_view text, std::string_view file_name) {
    if (text.find('\0') != std::string_view::npos)
        fail(MPI_ERR_ARG, "{} is not plain text; save it as ASCII or UTF-8", file_name);
    // Files that were joined with cat have a byte-order mark in the middle, and web pages give no-break spaces.
    std::string plain = replace_all(replace_all(text, "\xef\xbb\xbf", ""), "\xc2\xa0", " ");
    plain = replace_all(replace_all(plain, "\r\n", "\n"), "\r", "\n");

    HostTally tally;
    std::string_view rest = plain;
    for (int number = 1; !rest.empty(); ++number) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        try {
            if (const std::vector<std::string> words = words_of(line); !words.empty())
                tally.add(parse_line(words));
        } catch (const Error& error) {
            fail(MPI_ERR_ARG, "{}:{}: {}", file_name, number, error.message);
        }
    }
    return tally.hosts(file_name);
}

std::vector<Host> read_host_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string text;
    for (std::array<char, 4096> block{}; file && text.size() <= largest_host_file;)
        text.append(block.data(), file.read(block.data(), block.size()).gcount());
    if (text.size() > largest_host_file)
        fail(MPI_ERR_ARG, "the host file {} is larger than the limit of {} MiB", in_quotes(path),
             largest_host_file >> 20);
    if (!file.eof())
        fail(MPI_ERR_ARG, "cannot read the host file {}: {}", in_quotes(path), std::strerror(errno));
    return parse_host_file(text, path);
}

int total_slots(std::span<const Host> hosts) {
    int slots = 0;
    for (const Host& host : hosts)
        if ((slots += host.slots) > most_ranks)
            fail(MPI_ERR_ARG, "the hosts have more than {} slots in all", most_ranks);
    return slots;
}

bool is_this_machine(const Host& host) {
    const auto is_same_host = [&](const std::string& own) {
        // Where both names have a domain it must agree; otherwise the first label decides.
        const std::size_t dot = host.name.find('.');
        return equal_ignoring_case(host.name, own.substr(0, own.find('.'))) ||
               equal_ignoring_case(host.name.substr(0, dot), own) || equal_ignoring_case(host.name, own);
    };
    return is_same_host("localhost") || is_same_host(own_host_name()) || is_own_address(host.name);
}

} // namespace cohort::tools
