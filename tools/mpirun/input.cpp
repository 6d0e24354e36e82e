#include "mpirun/input.hpp"

#include "base/write_all.hpp"
#include "mpirun/system.hpp"

#include <array>
#include <csignal>

namespace cohort::tools {
namespace {

void copy_input(int source, int destination) {
    // A job in the background must not be stopped for reading the terminal, since its rank may never want to.
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTTIN);
    pthread_sigmask(SIG_BLOCK, &stop, nullptr);

    for (std::array<char, 64 << 10> block{};;) {
        pollfd input{source, POLLIN, 0};
        poll(&input, 1, /*timeout=*/-1);
        const ssize_t size = read(source, block.data(), block.size());
        if (size < 0 && errno == EIO && isatty(source))
            std::this_thread::sleep_for(std::chrono::milliseconds(200)); // Poll until back in the foreground.
        else if (size < 0 ? errno != EAGAIN && errno != EINTR
                          : size == 0 || write_all(destination, {block.data(), static_cast<std::size_t>(size)}) != 0)
            return;
    }
}

} // namespace

void forward_input(Descriptor source, Descriptor destination) {
    run_detached("a thread for the job's input", [source = std::move(source), destination = std::move(destination)] {
        copy_input(source.get(), destination.get());
    });
}

} // namespace cohort::tools
