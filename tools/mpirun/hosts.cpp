#include "mpirun/hosts.hpp"

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/ip_address.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "mpirun/cpu_list.hpp"
#include "mpirun/text_file.hpp"

#include <algorithm>
#include <cctype>

namespace cohort::tools {
namespace {

constexpr std::size_t longest_name = 253;

int checked_slots(std::string_view text) {
    const std::optional<int> slots = number_between(text, 1, most_ranks);
    if (!slots)
        fail(MPI_ERR_ARG, "the slot count is {}, but must be a number from 1 to {}", in_quotes(text), most_ranks);
    return *slots;
}

/// "name" or "name:slots"
Host parse_host(std::string_view word) {
    const std::size_t colon = word.find(':');
    return {checked_host_name(word.substr(0, colon)),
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

void add_slots(int& total, const Host& host) {
    if ((total += host.slots) > most_ranks)
        fail(MPI_ERR_ARG, "the hosts have more than {} slots in all", most_ranks);
}

/// Adds the hosts of one name, which may have several ranges. Each number is as wide as the first of its range.
void expand_ranges(std::vector<Host>& hosts, const std::string& name) {
    constexpr std::size_t most_hosts = 1 << 20;
    const std::size_t open = name.find('[');
    const std::size_t close = name.find(']', open);
    if (hosts.size() == most_hosts)
        fail(MPI_ERR_ARG, "the ranges name more than {} hosts", most_hosts);
    if (close == std::string::npos || open > longest_name || name[open + 1] == ']' || name[open + 1] == ',') {
        hosts.push_back(parse_host(name));
        return;
    }
    for (const std::string& range : split_at(name.substr(open + 1, close - open - 1), ","))
        for (const int number : parse_numbers("a range of hosts", range, most_ranks))
            expand_ranges(hosts, fmt::format("{}{:0{}}{}", name.substr(0, open), number,
                                             std::min(range.find('-'), range.size()), name.substr(close + 1)));
}

bool is_own_address(const std::string& text) {
    const std::optional<IpAddress> address = IpAddress::parse(text);
    return address && (address->is_loopback() || std::ranges::count(own_addresses(), *address) != 0);
}

} // namespace

std::string checked_host_name(std::string_view name) {
    const auto is_allowed = [](unsigned char letter) {
        return std::isalnum(letter) || letter == '.' || letter == '-' || letter == '_';
    };
    if (name.empty() || name.size() > longest_name || !std::isalnum(static_cast<unsigned char>(name.front())) ||
        !std::ranges::all_of(name, is_allowed))
        fail(MPI_ERR_ARG,
             "{} is not a host name, which is a letter or digit and then up to {} of those, '.', '-' or '_'",
             in_quotes(name), longest_name - 1);
    return std::string(name);
}

std::optional<int> relative_host(std::string_view name) {
    return name.starts_with("+n") ? number_between(name.substr(2), 0, most_ranks - 1) : std::nullopt;
}

std::vector<Host> tally(std::span<const Host> entries, std::string_view source) {
    if (total_slots(entries) == 0)
        fail(MPI_ERR_ARG, "{} names no host", source);
    std::vector<Host> hosts;
    std::map<std::string_view, std::size_t> places;
    for (const Host& host : entries)
        if (const auto [place, is_new] = places.try_emplace(host.name, hosts.size()); is_new)
            hosts.push_back(host);
        else
            hosts[place->second].slots += host.slots;
    return hosts;
}

std::vector<Host> parse_host_entries(std::string_view list) {
    std::vector<Host> entries;
    for (const std::string& word : split_at(list, ", \t\r\n"))
        entries.push_back(parse_host(word));
    return entries;
}

std::vector<Host> parse_host_list(std::string_view list) {
    return tally(parse_host_entries(list), "the host list");
}

std::vector<Host> parse_host_ranges(std::string_view list) {
    std::string separated(list);
    for (bool is_in_range = false; char& letter : separated) {
        is_in_range = letter == '[' || (is_in_range && letter != ']');
        if (letter == ',' && !is_in_range)
            letter = ' ';
    }
    std::vector<Host> hosts;
    for (const std::string& name : split_at(separated, " "))
        expand_ranges(hosts, name);
    return tally(hosts, "the host list");
}

std::string to_host_list(std::span<const Host> hosts) {
    std::vector<std::string> entries;
    for (const Host& host : hosts)
        entries.push_back(fmt::format("{}:{}", host.name, host.slots));
    return join(entries, ",");
}

std::vector<Host> parse_host_file_entries(std::string_view text, std::string_view file_name) {
    std::vector<Host> entries;
    int slots = 0;
    for_each_line(text, file_name, [&](std::string_view line) {
        if (const std::vector<std::string> words = words_of(line); !words.empty())
            add_slots(slots, entries.emplace_back(parse_line(words)));
    });
    return entries;
}

std::vector<Host> parse_host_file(std::string_view text, std::string_view file_name) {
    return tally(parse_host_file_entries(text, file_name), file_name);
}

std::vector<Host> read_host_file(const std::string& path) {
    return parse_host_file(read_text_file(path, "host file"), path);
}

int total_slots(std::span<const Host> hosts) {
    int slots = 0;
    for (const Host& host : hosts)
        add_slots(slots, host);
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
