/// Rank 0 throws while the others wait for a message that it never sends. Usage: unwinding objects|collective|dropped
#include <mpi.hpp>

#include <array>
#include <cstdio>
#include <string_view>

namespace {

void run_scenario(std::string_view scenario) {
    const mpi::Session session;
    const mpi::Communicator world = session.communicator();
    const mpi::SharedWindow<int> window(world, 1);
    if (world.rank() != 0)
        world.probe(0);

    int value = 0;
    if (scenario == "dropped") {
        const mpi::Request too_short = world.ireceive(value, 0);
        world.send(std::array{1, 2}, 0);
    }
    const mpi::Request message = world.ireceive(value, 1);
    const mpi::Request collective = scenario == "collective" ? world.ibroadcast(window.local(), 1) : world.ibarrier();
    throw std::runtime_error("rank 0 gives up");
}

} // namespace

int main(int argc, char** argv) try { run_scenario(argc > 1 ? argv[1] : ""); } catch (const std::exception& error) {
    std::puts(error.what());
    return 3;
}
