// A manager starts three copies of its own program as workers, and gives each a number to square.
#include <mpi.hpp>

#include <cstdio>

int main(int /*argc*/, char** argv) try {
    mpi::WorldModel model;
    if (std::optional<mpi::Intercommunicator>& manager = model.parent()) {
        const int number = manager->receive<int>(0);
        manager->send(number * number, 0);
        manager->disconnect();
        return 0;
    }

    mpi::Intercommunicator workers = mpi::spawn(model.self(), {.command = argv[0], .processes = 3});
    for (int worker = 0; worker < workers.remote_size(); ++worker)
        workers.send(worker + 1, worker);
    for (int worker = 0; worker < workers.remote_size(); ++worker)
        std::printf("%d squared is %d\n", worker + 1, workers.receive<int>(worker));
    workers.disconnect();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
