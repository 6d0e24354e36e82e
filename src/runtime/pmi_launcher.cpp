#include "runtime/pmi_launcher.hpp"

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/quotes.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "registry/settings.hpp"
#include "runtime/debugging.hpp"
#include "runtime/exit_check.hpp"
#include "runtime/pmi_client.hpp"

#include <fmt/format.h> // Clang cannot link to the format_to of a libfmt that GCC has built.

#include <climits>
#include <cstdlib>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cohort {
namespace {

/// What PMI_FD becomes once this process has taken the socket, for the programs that it starts.
constexpr const char* taken = "taken";

int number_in(const char* name, int least, int most) {
    const std::optional<int> number = number_between(variable(name), least, most);
    if (!number)
        fail(MPI_ERR_OTHER, "the launcher has set {} to {}, but it must be a number from {} to {}", name,
             in_quotes(variable(name)), least, most);
    return *number;
}

/// The number of each rank's host.
std::vector<int> find_hosts(pmi::Client& client, const Job& job) {
    if (const std::optional<std::string> mapping = client.get_text("PMI_process_mapping"))
        if (std::optional<std::vector<int>> hosts = pmi::parse_process_mapping(*mapping, job.size))
            return std::move(*hosts);
    client.put(fmt::format("cohort-node-{}", job.rank), job.host_name);
    client.barrier();
    std::map<std::string, int> numbers;
    std::vector<int> hosts(job.size);
    for (int rank = 0; rank < job.size; ++rank)
        hosts[rank] =
            numbers.try_emplace(client.get(fmt::format("cohort-node-{}", rank)), numbers.size()).first->second;
    return hosts;
}

/// Hydra drops what it has not yet read of a rank's output when it hears of an abort. Gives up after a second.
void wait_until_output_is_read() {
    const auto is_unread = [](int stream) {
        struct stat file{};
        int bytes = 0;
        return fstat(stream, &file) == 0 && S_ISFIFO(file.st_mode) && ioctl(stream, FIONREAD, &bytes) == 0 && bytes > 0;
    };
    for (int round = 0; round < 1000 && (is_unread(STDOUT_FILENO) || is_unread(STDERR_FILENO)); ++round)
        usleep(1000);
}

class PmiLauncher final : public Launcher {
public:
    PmiLauncher(Job description, pmi::Client client, std::vector<int> hosts)
        : Launcher(std::move(description)), client_(std::move(client)), hosts_(std::move(hosts)) {}

    /// Only the launcher's number for it is known without a request.
    std::optional<std::string> host_name_of(ProcessName process) const override {
        return is_local(process) ? job.host_name : fmt::format("number {}", hosts_.at(process.rank));
    }

    void publish_address(std::string_view address) override {
        client_.put(fmt::format("cohort-address-{}", job.rank), address);
        client_.barrier();
    }

    std::unique_ptr<AddressLookup> look_up_address(ProcessName process, ipc::Doorbell& /*doorbell*/) override {
        struct Found final : AddressLookup {
            std::optional<std::string> poll(bool /*is_urgent*/) override { return address; }
            std::string address;
        };
        auto found = std::make_unique<Found>();
        found->address = client_.get(fmt::format("cohort-address-{}", process.rank));
        return found;
    }

    std::unique_ptr<Fence> start_fence(ipc::Doorbell& /*doorbell*/) override {
        client_.barrier();
        return std::make_unique<CompletedFence>();
    }

    void set_finalized(bool finalized) override {
        is_finalized_ = finalized;
        set_must_finalize(!finalized);
    }

    /// The launcher ends the whole job, and this process too.
    void abort(const AbortRequest& request) override {
        if (request.is_partial())
            return;
        print_fatal_message(request.reason);
        request.reason_is_printed = 1;
        wait_until_output_is_read();
        std::array<char, 64> line{};
        fmt::format_to(line.data(), "cmd=abort exitcode={}\n", request.status);
        client_.tell(line.data());
    }

    /// A process that exits without this has failed, in the launcher's eyes.
    void say_goodbye() try {
        if (process_ == getpid() && is_finalized_)
            client_.ask("cmd=finalize", "finalize_ack");
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): the launcher has gone already.
    }

private:
    pmi::Client client_;
    const std::vector<int> hosts_;
    const pid_t process_ = getpid();
    bool is_finalized_ = true;
};

PmiLauncher* joined = nullptr;

/// A destructor runs after the program's exit handlers, which may still call MPI.
[[gnu::destructor]] void finalize_pmi() {
    if (joined)
        joined->say_goodbye();
}

} // namespace

bool has_pmi_server() {
    return !variable("PMI_FD").empty() && !is_nested_in_pmi_rank();
}

bool is_nested_in_pmi_rank() {
    return variable("PMI_FD") == taken;
}

std::unique_ptr<Launcher> join_pmi_server(Job job) {
    const int socket = number_in("PMI_FD", 0, INT_MAX);
    job.is_singleton = false;
    job.size = number_in("PMI_SIZE", 1, most_ranks);
    job.rank = number_in("PMI_RANK", 0, job.size - 1);
    pmi::Client client(socket);
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    setenv("PMI_FD", taken, /*overwrite=*/1);
    unsetenv("PMIX_NAMESPACE"); // An outer launcher's, which a program that this rank starts must not join.

    job.name = client.job_name();
    job.id = job_id_from(hash_of(job.name));
    job.app_number = number_between(client.ask("cmd=get_appnum", "appnum")["appnum"], 0, INT_MAX).value_or(0);
    if (job.universe_size == 0)
        job.universe_size =
            number_between(client.ask("cmd=get_universe_size", "universe_size")["size"], 1, most_ranks).value_or(0);
    job.universe_size = std::max(job.size, job.universe_size);

    std::vector<int> hosts = find_hosts(client, job);
    for (int rank = 0; rank < job.size; ++rank)
        if (hosts[rank] == hosts[job.rank])
            job.local_ranks.push_back(rank);
    if (std::ssize(job.local_ranks) == job.size)
        job.local_ranks.clear();

    // The launcher made the socket. Its share of the processors is what counts, since each rank may be bound to a part.
    ucred server{};
    socklen_t length = sizeof server;
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &server, &length);
    job.launcher_pid = server.pid;
    job.processors = processors_of(job.launcher_pid);
    job.oversubscribed = settings().oversubscribed.value_or(job.processors < job.local_size());

    auto launcher = std::make_unique<PmiLauncher>(std::move(job), std::move(client), std::move(hosts));
    joined = launcher.get();
    return launcher;
}

} // namespace cohort
