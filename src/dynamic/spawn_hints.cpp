#include "dynamic/spawn_hints.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "base/types.hpp"

#include <algorithm>
#include <climits>

namespace cohort {
namespace {

/// The same for one of "a", "a:b" and "a:b:c". Negative if it has none.
Count largest_in_triplet(std::string_view triplet, Count most) {
    std::vector<Count> numbers;
    for (const std::string& word : split_at(triplet, ": \t"))
        numbers.push_back(number_between(word, -INT_MAX, INT_MAX).value_or(INT_MIN));
    const Count step = numbers.size() == 3 ? numbers[2] : 1;
    if (std::ssize(numbers) != std::ranges::count(triplet, ':') + 1 || numbers.size() > 3 || step == 0 ||
        std::ranges::count(numbers, INT_MIN) != 0)
        fail(MPI_ERR_INFO_VALUE, "the info key soft has {}, but each of its parts must be as in 4, 1:8 or 2:16:2",
             in_quotes(triplet));
    const Count first = numbers[0];
    const Count last = numbers.size() > 1 ? numbers[1] : first;
    if (step > 0)
        return first > std::min(last, most) ? -1 : first + (std::min(last, most) - first) / step * step;
    const Count largest = first <= most ? first : first + (first - most - step - 1) / -step * step;
    return largest >= last ? largest : -1;
}

} // namespace

int largest_in_soft_list(std::string_view list, int most) {
    Count largest = -1;
    for (const std::string& triplet : split_at(list, ","))
        largest = std::max(largest, largest_in_triplet(triplet, most));
    if (largest < 0)
        fail(MPI_ERR_SPAWN, "the info key soft is {}, which allows no number from 0 to maxprocs, {}", in_quotes(list),
             most);
    return static_cast<int>(largest);
}

SpawnedProgram program_to_spawn(Fields command, int maxprocs, const Info* info) {
    const auto hint = [&](std::initializer_list<std::string_view> keys) {
        for (const std::string_view key : keys)
            if (const std::optional<std::string_view> value = info ? info->hint(key) : std::nullopt)
                return std::string(*value);
        return std::string();
    };
    const std::string soft = hint({"soft"});
    SpawnedProgram program{.command = std::move(command),
                           .ranks = soft.empty() ? maxprocs : largest_in_soft_list(soft, maxprocs),
                           .directory = hint({"wdir"}),
                           .path = hint({"path"}),
                           .hosts = hint({"host", "hosts", "add-host"}),
                           .host_file = hint({"hostfile", "add-hostfile"}),
                           .environment = split_at(hint({"env"}), "\r\n")};
    for (const std::string& assignment : program.environment)
        if (assignment.starts_with('=') || assignment.find('=') == std::string::npos)
            fail(MPI_ERR_INFO_VALUE, "the info key env has the line {}, but each must be NAME=VALUE",
                 in_quotes(assignment));
    if (const std::string handler = hint({"mpi_initial_errhandler"}); !handler.empty())
        program.environment.push_back("COHORT_INITIAL_ERRHANDLER=" + handler);
    return program;
}

} // namespace cohort
