/// Solves for the heat in a rod while ranks fail, and gets the answer of an undisturbed run:
///
///     mpirun --with-ft ulfm -n 6 ./resilient [FAILURES [SEED]]
///
/// Every so often each rank gives a copy of its part to its next two neighbours. After a failure the survivors shrink
/// their communicator, share out the latest checkpoint, and go on from there. For the show, that many ranks kill
/// themselves at random steps. The work is lost only if three neighbours fail between two checkpoints.
#include <mpi.hpp>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <numeric>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int cells = 6000;
constexpr int steps = 3000;
constexpr int steps_between_checkpoints = 100;
constexpr int copies = 2;

/// The cells that one rank of so many has.
struct Part {
    Part(int rank, int ranks) : first(cells * rank / ranks), values(cells * (rank + 1) / ranks - first) {}

    int first;
    std::vector<double> values;
};

struct Checkpoint {
    int step = 0;
    std::vector<Part> parts; ///< This rank's, and its neighbours'.
};

Checkpoint initial_state() {
    Part rod(0, 1);
    for (int cell = 0; cell < cells; ++cell)
        rod.values[cell] = cell % 1000 < 100 ? 100 : 0;
    return {0, {rod}};
}

/// The whole rod, from whoever has each piece. No temperature is negative.
std::vector<double> assemble(const mpi::Communicator& comm, const std::vector<Part>& parts) {
    std::vector<double> rod(cells, -1);
    for (const Part& part : parts)
        std::ranges::copy(part.values, rod.begin() + part.first);
    rod = comm.allreduce(rod, mpi::Maximum());
    if (std::ranges::min(rod) < 0)
        throw std::runtime_error("every copy of a part of the checkpoint is lost");
    return rod;
}

void shift(const mpi::Communicator& comm, int distance, std::span<const double> out, std::span<double> in) {
    const int to = (comm.rank() + comm.size() + distance) % comm.size();
    const int from = (comm.rank() + comm.size() - distance) % comm.size();
    comm.send_receive(out, to, in, from);
}

/// The rod is bent into a ring.
void advance(const mpi::Communicator& comm, std::vector<double>& values) {
    std::vector<double> old(values.size() + 2);
    std::ranges::copy(values, old.begin() + 1);
    shift(comm, 1, std::span(values).last(1), std::span(old).first(1));
    shift(comm, -1, std::span(values).first(1), std::span(old).last(1));
    for (std::size_t cell = 0; cell < values.size(); ++cell)
        values[cell] = (old[cell] + 2 * old[cell + 1] + old[cell + 2]) / 4;
}

Checkpoint copy_to_neighbours(const mpi::Communicator& comm, int step, const Part& own) {
    Checkpoint checkpoint{step, {own}};
    for (int distance = 1; distance <= std::min(copies, comm.size() - 1); ++distance) {
        Part& copy = checkpoint.parts.emplace_back((comm.rank() + comm.size() - distance) % comm.size(), comm.size());
        shift(comm, distance, own.values, copy.values);
    }
    return checkpoint;
}

/// Runs `work`, and returns whether it has succeeded on every rank. All survivors get the same answer.
bool succeeds_everywhere(const mpi::Communicator& comm, const auto& work) {
    bool has_succeeded = true;
    try {
        work();
    } catch (const mpi::Error& error) {
        if (!error.is_fault())
            throw;
        comm.revoke(); // Others may be waiting for this rank.
        has_succeeded = false;
    }
    try {
        return comm.agree(has_succeeded) != 0;
    } catch (const mpi::Error&) {
        return false;
    }
}

/// The step at which this rank is to kill itself, or -1.
int step_of_death(const mpi::Communicator& world, int failures, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<int> deaths(world.size(), -1);
    std::generate_n(deaths.begin(), std::clamp(failures, 0, world.size() - 1), [&] { return random() % steps; });
    std::ranges::shuffle(deaths, random);
    return deaths[world.rank()];
}

/// Goes on from `checkpoint`, which it keeps up to date. Returns the whole rod, or nothing after a failure.
std::vector<double> solve(const mpi::Communicator& comm, Checkpoint& checkpoint, int death) {
    Part own(comm.rank(), comm.size());
    std::vector<double> rod;
    Checkpoint next;
    const auto restore = [&] {
        std::copy_n(assemble(comm, checkpoint.parts).begin() + own.first, own.values.size(), own.values.begin());
        next = copy_to_neighbours(comm, checkpoint.step, own);
    };
    const auto compute = [&] {
        for (int step = checkpoint.step; step < checkpoint.step + steps_between_checkpoints; ++step) {
            if (step == death)
                std::raise(SIGKILL);
            advance(comm, own.values);
        }
        next = copy_to_neighbours(comm, checkpoint.step + steps_between_checkpoints, own);
    };
    for (bool is_sound = succeeds_everywhere(comm, restore); is_sound; is_sound = succeeds_everywhere(comm, compute)) {
        checkpoint = next;
        if (checkpoint.step == steps)
            return succeeds_everywhere(comm, [&] { rod = assemble(comm, {own}); }) ? rod : std::vector<double>();
    }
    return {};
}

} // namespace

int main(int argc, char** argv) try {
    const mpi::Session session;
    mpi::Communicator comm = session.communicator();
    const int death = step_of_death(comm, argc > 1 ? std::stoi(argv[1]) : 0, argc > 2 ? std::stoul(argv[2]) : 1);

    Checkpoint checkpoint = initial_state();
    std::vector<double> rod;
    while ((rod = solve(comm, checkpoint, death)).empty())
        comm = comm.shrink();
    if (comm.rank() == 0)
        std::printf("%d ranks found the peak %.17g and the energy %.17g\n", comm.size(), std::ranges::max(rod),
                    std::inner_product(rod.begin(), rod.end(), rod.begin(), 0.0));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
