#include "mpirun/input.hpp"

#include "base/text.hpp"
#include "base/write_all.hpp"
#include "mpirun/cpu_list.hpp"
#include "mpirun/system.hpp"

#include <array>
#include <csignal>

namespace cohort::tools {
namespace {

void copy_input(int source, std::vector<Descriptor> destinations) {
    // A job in the background must not be stopped for reading the terminal, since its rank may never want to.
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTTIN);
    pthread_sigmask(SIG_BLOCK, &stop, nullptr);

    for (std::array<char, 64 << 10> block{}; !destinations.empty();) {
        pollfd input{source, POLLIN, 0};
        poll(&input, 1, /*timeout=*/-1);
        const ssize_t size = read(source, block.data(), block.size());
        if (size < 0 && errno == EIO && isatty(source))
            std::this_thread::sleep_for(std::chrono::milliseconds(200)); // Poll until back in the foreground.
        else if (size > 0)
            std::erase_if(destinations, [&](const Descriptor& destination) {
                return write_all(destination.get(), {block.data(), static_cast<std::size_t>(size)}) != 0;
            });
        else if (size == 0 || (errno != EAGAIN && errno != EINTR))
            return;
    }
}

} // namespace

void forward_input(Descriptor source, Descriptor destination) {
    std::vector<Descriptor> only;
    only.push_back(std::move(destination));
    forward_input(std::move(source), std::move(only));
}

void forward_input(Descriptor source, std::vector<Descriptor> destinations) {
    run_detached("a thread for the job's input",
                 [source = std::move(source), destinations = std::move(destinations)]() mutable {
                     copy_input(source.get(), std::move(destinations));
                 });
}

void check_input_ranks(const Job& job) {
    if (!job.input.ranks.empty() && job.size() != 0 && *job.input.ranks.rbegin() >= job.size())
        fail(MPI_ERR_ARG, "the input is for rank {}, but the job has ranks 0-{}", *job.input.ranks.rbegin(),
             job.size() - 1);
}

InputRanks InputRanks::parse(std::string_view source, std::string_view text) {
    if (equal_ignoring_case(text, "all") || equal_ignoring_case(text, "none"))
        return {equal_ignoring_case(text, "all"), {}};
    const std::vector<int> listed =
        parse_numbers(fmt::format("{}, unless it is all or none,", source), text, UINT16_MAX);
    return {false, {listed.begin(), listed.end()}};
}

std::string InputRanks::text() const {
    if (ranks.empty())
        return is_for_all ? "all" : "none";
    return join(runs_of(std::vector(ranks.begin(), ranks.end())), ",");
}

} // namespace cohort::tools
