#include "mpirun/rank_file.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "mpirun/cpu_list.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/text_file.hpp"

namespace cohort::tools {
namespace {

std::pair<int, Seat> parse_line(const std::string& line) {
    constexpr std::size_t longest = 4096;
    if (line.size() > longest)
        fail(MPI_ERR_ARG, "the line has {} bytes, but the limit is {}", line.size(), longest);
    const std::vector<std::string> words = split_at(replace_all(line.substr(0, line.find('#')), "=", " = "), " \t");
    const bool has_cpus = words.size() > 6 && words[5] == "=" &&
                          (equal_ignoring_case(words[4], "slot") || equal_ignoring_case(words[4], "slots"));
    if ((words.size() != 4 && !has_cpus) || !equal_ignoring_case(words[0], "rank") || words[2] != "=")
        fail(MPI_ERR_ARG, "cannot read {}; a line is like 'rank 0=host slot=0-2'", in_quotes(line));
    const std::optional<int> rank = number_between(words[1], 0, most_ranks - 1);
    if (!rank)
        fail(MPI_ERR_ARG, "the rank is {}, but must be a number from 0 to {}", in_quotes(words[1]), most_ranks - 1);

    Seat seat{relative_host(words[3]) ? words[3] : checked_host_name(words[3]), ""};
    if (has_cpus) {
        seat.cpus = replace_all(replace_all(join(std::span(words).subspan(6), " "), ", ", ","), "; ", ";");
        check_cpu_list(seat.cpus);
    }
    return {*rank, seat};
}

} // namespace

std::vector<Seat> parse_rank_file(std::string_view text, std::string_view file_name) {
    std::map<int, Seat> by_rank;
    for_each_line_of_words(text, file_name, [&](const std::vector<std::string>& words) {
        if (const auto [entry, is_new] = by_rank.insert(parse_line(join(words, " "))); !is_new)
            fail(MPI_ERR_ARG, "rank {} has a line already", entry->first);
    });
    std::vector<Seat> seats;
    for (auto& [rank, seat] : by_rank)
        if (rank == std::ssize(seats))
            seats.push_back(std::move(seat));
    if (seats.empty() || seats.size() != by_rank.size())
        fail(MPI_ERR_ARG, "{} has no line for rank {}", file_name, seats.size());
    return seats;
}

} // namespace cohort::tools
