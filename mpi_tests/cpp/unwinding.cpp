/// Rank 0 throws while the others wait for a message that it never sends.
/// Usage: unwinding objects|collective|dropped|unclosable FOLDER
#include <mpi.hpp>

#include <array>
#include <cstdio>
#include <filesystem>
#include <string_view>

namespace {

void run_scenario(std::string_view scenario, const std::string& folder) {
    const mpi::Session session;
    const mpi::Communicator world = session.communicator();
    const mpi::SharedWindow<int> window(world, 1);
    const mpi::File file(world, folder + "/data", mpi::Mode::WriteOnly | mpi::Mode::Create);
    if (scenario == "unclosable") {
        const mpi::File gone(world, folder + "/data", mpi::Mode::ReadOnly | mpi::Mode::DeleteOnClose);
        if (world.rank() == 0) { // Closing cannot delete a folder.
            mpi::File::remove(folder + "/data");
            std::filesystem::create_directory(folder + "/data");
        }
    }
    if (world.rank() != 0)
        world.probe(0);

    int value = 0;
    if (scenario == "dropped") {
        const mpi::Request too_short = world.ireceive(value, 0);
        world.send(std::array{1, 2}, 0);
    }
    const mpi::Request message = world.ireceive(value, 1);
    const mpi::Request collective = scenario == "collective" ? world.ibroadcast(window.local(), 1) : world.ibarrier();
    const mpi::Request written = file.iwrite(scenario);
    throw std::runtime_error("rank 0 gives up");
}

} // namespace

int main(int argc, char** argv) try {
    if (argc > 2)
        run_scenario(argv[1], argv[2]);
} catch (const std::exception& error) {
    std::puts(error.what());
    return 3;
}
