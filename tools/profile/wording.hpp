/// Figures, ranks and the program's names, as a report puts them for a reader. Each has a bounded length.
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::profile {

/// Ascending runs of consecutive ranks, each as its first and its last.
using RankRuns = std::vector<std::array<int, 2>>;

/// `rank` is no lower than those that `runs` has.
void append_rank(RankRuns& runs, int rank);
/// As in "rank 3", "ranks 0-2, 5" and "ranks 0, 2, 4 and 253 more".
std::string ranks_text(const RankRuns& runs);

std::string time_text(Nanoseconds time);
std::string bytes_text(Count bytes);
/// Exact up to 9,999,999.
std::string count_text(Count count);
/// As in "1 message" and "2,000 messages".
std::string counted(Count count, std::string_view noun);
std::string percent_text(Count part, Count whole);

/// At most `width` bytes of valid UTF-8 that no terminal takes for a command. A longer name loses its start.
std::string name_text(std::string_view name, std::size_t width);
/// The same for a place in the program, without the folders of its file.
std::string place_text(std::string_view place, std::size_t width);

} // namespace cohort::profile
