// Lets heat spread along a ring, a piece of which each rank holds, and finds the hottest cell.
//
//     mpicxx -std=c++20 heat.cpp -o heat && mpirun -n 4 ./heat
#include <mpi.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <span>
#include <vector>

namespace {

constexpr int cells = 100; // Of each rank.

struct Peak {
    double heat;
    long cell;
};

/// `piece` has a copy of the neighbours' nearest cells at each end.
void step(const mpi::Communicator& ring, std::vector<double>& piece) {
    const int left = (ring.rank() + ring.size() - 1) % ring.size();
    const int right = (ring.rank() + 1) % ring.size();
    std::array requests{ring.ireceive(piece.front(), left, 0), ring.isend(piece[cells], right, 0),
                        ring.ireceive(piece.back(), right, 1), ring.isend(piece[1], left, 1)};
    mpi::wait_all(requests);

    const std::vector<double> old = piece;
    for (std::size_t cell = 1; cell <= cells; ++cell)
        piece[cell] = (old[cell - 1] + 2 * old[cell] + old[cell + 1]) / 4;
}

void run() {
    const mpi::Session session;
    const mpi::Communicator world = session.communicator();

    std::vector<double> piece(cells + 2);
    piece[cells] = world.rank() + 1;
    for (int round = 0; round < 50; ++round)
        step(world, piece);

    const std::span own = std::span(piece).subspan(1, cells);
    const auto hottest = std::ranges::max_element(own);
    const Peak own_peak{*hottest, long{world.rank()} * cells + (hottest - own.begin())};
    const Peak peak =
        world.allreduce(own_peak, [](Peak one, Peak other) { return one.heat < other.heat ? other : one; });
    const double total = world.allreduce(std::reduce(own.begin(), own.end()), std::plus());
    if (world.rank() == 0)
        std::printf("the ring holds %.3f, and cell %ld is the hottest\n", total, peak.cell);

    // The first rank of each host reads the others' results straight from their memory.
    const mpi::Communicator host = world.split_shared();
    const mpi::SharedWindow<Peak> peaks(host, 1);
    peaks.local()[0] = own_peak;
    peaks.synchronize();
    for (int rank = 0; host.rank() == 0 && rank < host.size(); ++rank)
        std::printf("rank %d of its host peaks at %.3f\n", rank, peaks.part_of(rank)[0].heat);
}

} // namespace

int main() try { run(); } catch (const mpi::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
