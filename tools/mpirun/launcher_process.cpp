#include "mpirun/launcher_process.hpp"

#include "base/write_all.hpp"
#include "mpirun/agent_protocol.hpp"
#include "mpirun/signal_relay.hpp"

#include <sys/socket.h>

namespace cohort::tools {

LauncherProcess::LauncherProcess(const Program& program, const InheritedState& inherited, Output& output)
    : processes_(inherited) {
    Channel input = open_pipe();
    Channel errors = open_socket_pair();
    input_ = std::move(input.writer);
    errors_->source = std::move(errors.reader);
    const Descriptor messages = output.connect_launcher(STDOUT_FILENO);
    processes_.start(0, {program.command.front(),
                         program,
                         program.environment,
                         {input.reader.get(), messages.get(), errors.writer.get()},
                         /*cpus=*/nullptr,
                         /*has_own_group=*/true});
    run_detached("a thread for the launcher's errors",
                 [shared = errors_, destination = output.connect_launcher(STDERR_FILENO)]() mutable {
                     shared->forward(std::exchange(destination, {}));
                     shared->has_ended = true;
                     shared->notifier.notify();
                 });
}

/// Copies the launcher's standard error, keeping only the first warning about a rank without an agent.
void LauncherProcess::Errors::forward(const Descriptor& destination) {
    for (std::string bytes; !(bytes = read_available(source.get())).empty();) {
        for (std::size_t middle = 0; (middle = bytes.find(runs_without_agent, middle)) != std::string::npos;) {
            const std::size_t start = bytes.rfind("cohort: rank ", middle);
            const std::size_t end = bytes.find('\n', middle);
            if (std::string_view(bytes).substr(0, middle).ends_with("cohort: rank 0"))
                needs_input = true;
            if (has_ranks_without_agent.exchange(true) && start != std::string::npos && end != std::string::npos) {
                bytes.erase(start, end + 1 - start);
                middle = start;
            } else {
                middle = end;
            }
            notifier.notify();
        }
        if (!is_muted)
            write_all(destination.get(), bytes);
    }
}

void LauncherProcess::reap() {
    for (const Processes::Exit& exit : processes_.reap(0))
        record_exit(shell_status(exit.wait_status));
}

void LauncherProcess::kill() {
    processes_.kill_all();
    if (!status_)
        record_exit(128 + SIGKILL);
}

void LauncherProcess::record_exit(int status) {
    status_ = status;
    shutdown(errors_->source.get(), SHUT_RD); // A process that it has left behind may hold the other end.
}

} // namespace cohort::tools
