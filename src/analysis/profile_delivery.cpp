#include "analysis/profile_delivery.hpp"

#include "analysis/gather_bytes.hpp"
#include "coll/collectives.hpp"
#include "dynamic/own_mpirun.hpp"
#include "registry/settings.hpp"

#include <sys/socket.h>

namespace cohort::analysis {
namespace {

/// The quickest of them counts, and is off by half its length at most. The first has to connect.
constexpr int round_trips = 16;

Task tell_time(Team team) {
    const std::vector<int> hosts = engine().processes.number_hosts(team.members().processes);
    for (int rank = 0, next_host = 1; rank < team.size(); ++rank) {
        if (hosts[rank] != next_host)
            continue;
        ++next_host;
        for (int trip = 0; trip < round_trips; ++trip) {
            co_await team.receive(rank, no_data());
            const Nanoseconds time = now();
            co_await team.send(rank, bytes_at(&time, sizeof time));
        }
    }
}

Task ask_time(Team team, profile::ClockSample& sample) {
    Nanoseconds quickest = forever;
    for (int trip = 0; trip < round_trips; ++trip) {
        const Nanoseconds start = now();
        Nanoseconds reference = 0;
        co_await team.exchange(0, no_data(), 0, bytes_at(&reference, sizeof reference));
        if (const Nanoseconds duration = now() - start; duration < quickest) {
            quickest = duration;
            sample = {start + duration / 2, reference};
        }
    }
}

/// The reader says so itself if it has failed.
void send_all(const Descriptor& socket, std::string_view bytes) {
    for (ssize_t sent = 0; sent >= 0 && !bytes.empty(); bytes.remove_prefix(std::max<ssize_t>(sent, 0)))
        sent = TEMP_FAILURE_RETRY(send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

} // namespace

void compare_clocks(Communicator& world, profile::ClockSample& sample) {
    const Job& job = engine().job;
    if (!job.spans_hosts() || settings().traced_events() == 0)
        return;
    const Team team = world.team(CollectiveKind::profile, CallMode::blocking);
    if (job.rank == job.first_local_rank())
        (job.rank == 0 ? tell_time(team) : ask_time(team, sample)).run();
    coll::barrier_by_messages(team).run(); // Or else these ranks would seem to be late for the program's first call.
}

void report_without_mpirun(Communicator& world, std::string snapshot) {
    std::optional<OwnMpirun> reporter;
    try {
        if (world.rank() == 0)
            reporter.emplace(std::vector{std::string(profile::report_option)}, MPI_ERR_OTHER, "writes the profile");
    } catch (const Error& error) {
        warn("{}", error.message);
    }
    const auto pass_on = [&](int /*rank*/, const std::string& bytes) {
        const std::uint64_t length = bytes.size();
        if (!reporter)
            return;
        send_all(reporter->socket, {reinterpret_cast<const char*>(&length), sizeof length});
        send_all(reporter->socket, bytes);
    };
    gather_bytes(world.team(CollectiveKind::profile, CallMode::blocking), std::move(snapshot), pass_on).run();
    if (reporter) {
        reporter->socket = Descriptor();
        reporter->await_exit();
    }
}

} // namespace cohort::analysis
