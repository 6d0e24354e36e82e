#include "mpirun/cpu_list.hpp"

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace cohort::tools {
namespace {

using CpuSets = std::vector<hwloc_const_cpuset_t>;

struct Part {
    bool is_physical = false;
    std::optional<std::vector<int>> packages; ///< Empty for all, as `units` is.
    std::vector<int> units;
};

Part parse_part(std::string_view text) {
    const auto numbers = [](std::string_view list) {
        return list == "*" ? std::vector<int>() : parse_numbers("the list of CPUs", list, largest_cpu_number);
    };
    if (text.starts_with('P'))
        return {true, std::nullopt, parse_numbers("the list of CPUs", text.substr(1), largest_cpu_number)};
    if (const std::size_t colon = text.find(':'); colon != std::string_view::npos)
        return {false, numbers(text.substr(0, colon)), numbers(text.substr(colon + 1))};
    return {false, std::nullopt, numbers(text)};
}

CpuSets choose(const CpuSets& all, const std::vector<int>& numbers, std::string_view noun, std::string_view owner) {
    CpuSets chosen;
    for (const int number : numbers) {
        if (number >= std::ssize(all))
            fail(MPI_ERR_ARG, "there is no {} {} in {}, where the job may use {}s 0-{}", noun, number, owner, noun,
                 std::ssize(all) - 1);
        chosen.push_back(all[number]);
    }
    return numbers.empty() ? all : chosen;
}

void add_processors(hwloc_cpuset_t cpus, const Machine& machine, const std::vector<int>& numbers) {
    for (const int number : numbers) {
        if (!hwloc_bitmap_isset(machine.cpus(), number))
            fail(MPI_ERR_ARG, "there is no CPU {} in host {}, where the job may use CPUs {}", number, own_host_name(),
                 to_text(machine.cpus()));
        hwloc_bitmap_set(cpus, number);
    }
}

} // namespace

std::vector<int> parse_numbers(std::string_view what, std::string_view text, int largest) {
    std::vector<int> numbers;
    for (const std::string& range : split_at(text, ",")) {
        const std::size_t dash = range.find('-');
        const std::optional<int> first = number_between(range.substr(0, dash), 0, largest);
        const std::optional<int> last =
            dash == std::string::npos ? first : number_between(range.substr(dash + 1), first.value_or(0), largest);
        if (!first || !last || std::ssize(numbers) + *last - *first > largest) {
            numbers.clear();
            break;
        }
        for (int number = *first; number <= *last; ++number)
            numbers.push_back(number);
    }
    if (numbers.empty())
        fail(MPI_ERR_ARG, "{} is {}, but must be like 0-2,5, with numbers up to {}", what, in_quotes(text), largest);
    return numbers;
}

void check_cpu_list(std::string_view list) {
    const std::vector<std::string> parts = split_at(list, ";");
    if (parts.empty())
        fail(MPI_ERR_ARG, "the list of CPUs is empty, but must be like 0-2,5");
    for (const std::string& part : parts)
        parse_part(part);
}

CpuSet resolve_cpu_list(const Machine& machine, std::string_view list, bool counts_hwthreads) {
    const std::string host = "host " + own_host_name();
    CpuSet cpus(hwloc_bitmap_alloc());
    for (const std::string& text : split_at(list, ";")) {
        const Part part = parse_part(text);
        if (part.is_physical) {
            add_processors(cpus.get(), machine, part.units);
            continue;
        }
        const CpuSets scopes = part.packages ? choose(machine.level(HWLOC_OBJ_PACKAGE), *part.packages, "package", host)
                                             : CpuSets{machine.cpus()};
        for (const hwloc_const_cpuset_t scope : scopes) {
            CpuSets units = machine.level(counts_hwthreads ? HWLOC_OBJ_PU : HWLOC_OBJ_CORE);
            std::erase_if(units, [&](hwloc_const_cpuset_t unit) { return !hwloc_bitmap_intersects(unit, scope); });
            for (const hwloc_const_cpuset_t unit :
                 choose(units, part.units, counts_hwthreads ? "hardware thread" : "core",
                        part.packages ? "that package of " + host : host))
                hwloc_bitmap_or(cpus.get(), cpus.get(), unit);
        }
    }
    return cpus;
}

} // namespace cohort::tools
