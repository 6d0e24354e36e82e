/// An MPI program that runs the scenario which its first argument names, for a test that arranges the network around
/// it. A second argument is a number of seconds. A scenario that finds something wrong ends with a status that is not
/// 0.
#include "scenario.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

/// Unlike MPI_Finalize, finalizing a session does not synchronize the ranks.
template <void (*body)(const Ranks&, int seconds)>
void in_session(int seconds) {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "scenario", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    body(Ranks(comm), seconds);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

void exchange(const Ranks& ranks, int /*seconds*/) {
    ranks.exchange_with_all();
    std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
    int length = 0;
    MPI_Get_processor_name(host.data(), &length);
    say(std::to_string(ranks.rank) + " " + host.data());
}

void exchange_many_times(const Ranks& ranks, int /*seconds*/) {
    for (int round = 0; round < 5; ++round)
        ranks.exchange_with_all();
}

void exchange_for_ever(const Ranks& ranks, int /*seconds*/) {
    for (int round = 0;; ++round) {
        ranks.exchange_with_all();
        if (round == 1 && ranks.rank == 0)
            say("ready");
    }
}

/// The last rank stays out of MPI before anybody has reached it, and again with a message on its way to it.
void compute(const Ranks& ranks, int seconds) {
    for (int round = 0; round < 2; ++round) {
        if (ranks.rank == ranks.last())
            sleep(seconds);
        ranks.exchange_with_all();
    }
}

/// Only rank 0 is inside MPI, waiting for a rank that it has no connection to.
void wait_for_unconnected_peer(const Ranks& ranks, int /*seconds*/) {
    if (ranks.rank != 0)
        pause();
    say("ready");
    ranks.receive(ranks.last(), 8);
}

/// Once its input has ended, rank 0 sends the last rank a message. Both then wait for each other.
template <int bytes>
void ask_after_input(const Ranks& ranks, int /*seconds*/) {
    ranks.exchange_with_all();
    MPI_Barrier(ranks.comm);
    if (ranks.rank == 0) {
        ranks.receive(ranks.last(), 8);
        say("ready");
        std::getchar();
        ranks.send(ranks.last(), bytes);
        ranks.receive(ranks.last(), 8);
    } else if (ranks.rank == ranks.last()) {
        ranks.send(0, 8);
        ranks.receive(0, bytes);
        ranks.send(0, 8);
    }
}

/// Rank 0 sends a short message that nothing confirms, and both ends then stay inside MPI and send nothing more.
void keep_waiting(const Ranks& ranks, int seconds) {
    if (ranks.rank == 0) {
        ranks.send(ranks.last(), 8);
        int found = 0;
        for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end; usleep(10'000))
            MPI_Iprobe(ranks.last(), 0, ranks.comm, &found, MPI_STATUS_IGNORE);
        ranks.send(ranks.last(), 8);
    } else if (ranks.rank == ranks.last()) {
        ranks.receive(0, 8);
        ranks.receive(0, 8);
    }
}

/// The last rank sends more than the kernel's buffers hold and leaves, while rank 0 is slow to take it.
void send_and_leave(const Ranks& ranks, int seconds) {
    constexpr int count = 300;
    for (int number = 0; number < count; ++number) {
        const int bytes = number == count - 1 ? 3'000'000 : sizes[number % 3];
        if (ranks.rank == ranks.last())
            ranks.send(0, bytes);
        if (ranks.rank == 0 && number % (count / 2) == 0)
            sleep(seconds);
        if (ranks.rank == 0)
            ranks.receive(ranks.last(), bytes);
    }
    if (ranks.rank == 0)
        say("received");
}

/// The last rank says which of its long sends complete before rank 0 has posted their receives.
void eager_long_sends(const Ranks& ranks, int /*seconds*/) {
    constexpr int bytes = 100'000;
    const bool sends = ranks.rank == ranks.last();
    std::vector<char> message = pattern(bytes, ranks.rank);
    const auto send_to_waiting_receives = [&](MPI_Comm comm) {
        for (int round = 0; round < 2; ++round) {
            MPI_Request request = MPI_REQUEST_NULL;
            MPI_Irecv(message.data(), bytes, MPI_CHAR, sends ? MPI_PROC_NULL : ranks.last(), 0, comm, &request);
            MPI_Barrier(comm);
            MPI_Send(message.data(), bytes, MPI_CHAR, sends ? 0 : MPI_PROC_NULL, 0, comm);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    };
    const auto send_ahead = [&](const std::string& name, auto* start) {
        MPI_Request request = MPI_REQUEST_NULL;
        start(message.data(), bytes, MPI_CHAR, sends ? 0 : MPI_PROC_NULL, 0, ranks.comm, &request);
        MPI_Barrier(ranks.comm);
        MPI_Barrier(ranks.comm); // Rank 0 has seen the message before it enters this one.
        int done = 0;
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Barrier(ranks.comm);
        if (sends)
            say(name + (done != 0 ? " completes" : " waits"));
        else
            ranks.receive(ranks.last(), bytes);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    };
    send_ahead("first", MPI_Isend);
    send_to_waiting_receives(ranks.comm);
    send_ahead("synchronous", MPI_Issend);
    send_to_waiting_receives(ranks.comm);
    send_ahead("predicted", MPI_Isend);
    send_ahead("next", MPI_Isend);

    // Nobody receives these two. One meets its communicator, and the other comes when that has gone.
    for (const bool freed_first : {false, true}) {
        MPI_Comm doomed = MPI_COMM_NULL;
        MPI_Comm_dup(ranks.comm, &doomed);
        send_to_waiting_receives(doomed);
        if (!sends && freed_first)
            MPI_Comm_free(&doomed);
        MPI_Barrier(ranks.comm);
        if (sends)
            MPI_Send(message.data(), bytes, MPI_CHAR, 0, 0, doomed);
        MPI_Barrier(ranks.comm);
        if (doomed != MPI_COMM_NULL)
            MPI_Comm_free(&doomed);
    }
    ranks.exchange_with_all();
}

/// Long messages from and into memory that a device may be unable to register, or may have registered in another life.
/// The argument says whether the host has set huge pages aside.
void unusual_memory(const Ranks& ranks, int huge_pages) {
    constexpr int bytes = 4 << 20;
    constexpr int writable = PROT_READ | PROT_WRITE;
    const auto pass_through = [&](int seed, void* place, int flags, int file, bool sends_read_only) {
        void* const memory = mmap(place, bytes, writable, flags, file, 0);
        require(memory != MAP_FAILED, "the memory cannot be mapped");
        madvise(memory, bytes, MADV_HUGEPAGE);
        const std::vector<char> message = pattern(bytes, seed);
        if (ranks.rank == 0) {
            std::memcpy(memory, message.data(), bytes);
            mprotect(memory, bytes, sends_read_only ? PROT_READ : writable);
            MPI_Send(memory, bytes, MPI_CHAR, ranks.last(), 0, ranks.comm);
        } else if (ranks.rank == ranks.last()) {
            MPI_Recv(memory, bytes, MPI_CHAR, 0, 0, ranks.comm, MPI_STATUS_IGNORE);
            require(std::memcmp(memory, message.data(), bytes) == 0, "a message has changed on its way");
        }
        return memory;
    };
    constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS;
    const int file = memfd_create("file", 0);
    require(ftruncate(file, bytes) == 0, "the file cannot grow");
    void* const place = pass_through(1, nullptr, anonymous, -1, false);
    pass_through(2, place, anonymous | MAP_FIXED, -1, false); // Other pages at the same address.
    munmap(place, bytes);
    pass_through(3, place, anonymous | MAP_FIXED, -1, false);
    pass_through(4, nullptr, anonymous, -1, true);
    pass_through(5, nullptr, MAP_SHARED, file, false);
    pass_through(6, nullptr, MAP_SHARED, file, true);
    pass_through(7, nullptr, MAP_PRIVATE, file, true);
    if (huge_pages != 0)
        pass_through(8, nullptr, anonymous | MAP_HUGETLB, -1, false);
    for (int round = 0; round < 3; ++round) // Each buffer is freed, and the next takes its place.
        ranks.rank == 0 ? ranks.send(ranks.last(), bytes + round) : ranks.receive(0, bytes + round);
}

/// Rank 0 polls so seldom that short messages pile up in the provider, and are still there when a long one's payload
/// comes.
void long_behind_short(const Ranks& ranks, int /*seconds*/) {
    constexpr int count = 2000;
    constexpr int bytes = 1'000'000;
    ranks.exchange_with_all();
    std::vector<char> message = pattern(bytes, ranks.rank);
    if (ranks.rank == ranks.last()) {
        std::vector<MPI_Request> requests(count + 1);
        for (int number = 0; number <= count; ++number)
            MPI_Isend(message.data(), number == 0 ? bytes : 8, MPI_CHAR, 0, 0, ranks.comm, &requests[number]);
        MPI_Waitall(count + 1, requests.data(), MPI_STATUSES_IGNORE);
        return;
    }
    constexpr int pause = 10'000;
    for (int poll = 0, found = 0; poll < 25; ++poll, usleep(pause))
        MPI_Iprobe(ranks.last(), 1, ranks.comm, &found, MPI_STATUS_IGNORE);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(message.data(), bytes, MPI_CHAR, ranks.last(), 0, ranks.comm, &request);
    for (int done = 0; done == 0; usleep(pause))
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    require(message == pattern(bytes, ranks.last()), "the long message has changed on its way");
    for (int number = 0; number < count; ++number)
        ranks.receive(ranks.last(), 8);
}

/// Rank 0 sends what nobody will receive, to a rank that has exited by then.
void send_to_departed(const Ranks& ranks, int seconds) {
    if (ranks.rank != 0)
        return;
    sleep(seconds);
    for (int number = 0; number < 100; ++number)
        ranks.send(ranks.last(), sizes[number % 3]);
}

/// Rank 0 cancels more sends than an inbox holds, short and long, to a rank that has finalized or is about to.
void cancel_to_departed(const Ranks& ranks, int seconds) {
    if (ranks.rank != 0)
        return;
    sleep(seconds);
    const std::vector<char> message(sizes.back());
    std::vector<MPI_Request> requests(200);
    for (std::size_t index = 0; index < requests.size(); ++index)
        MPI_Issend(message.data(), sizes[index % sizes.size()], MPI_CHAR, ranks.last(), 0, ranks.comm,
                   &requests[index]);
    int count = 0;
    for (MPI_Request& request : requests) {
        MPI_Status status{};
        int cancelled = 0;
        MPI_Cancel(&request);
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        count += cancelled;
    }
    say(std::to_string(count) + " cancelled");
}

std::vector<std::vector<char>> freed_receives;

void free_receives(const Ranks& ranks, int seconds) {
    if (ranks.rank == ranks.last())
        sleep(seconds);
    for (const int bytes : sizes) {
        if (ranks.rank == ranks.last()) {
            ranks.send(0, bytes);
        } else if (MPI_Request request = MPI_REQUEST_NULL; ranks.rank == 0) {
            MPI_Irecv(freed_receives.emplace_back(bytes).data(), bytes, MPI_CHAR, 1, 0, ranks.comm, &request);
            MPI_Request_free(&request);
        }
    }
}

/// Rank 0 of two frees its receives and finalizes before their messages are sent.
void finalize_with_freed_receives(int seconds) {
    in_session<free_receives>(seconds);
    for (const std::vector<char>& message : freed_receives)
        say(message == pattern(static_cast<int>(message.size()), 1) ? "received" : "lost");
}

/// The first thing that two ranks do is to send each other the longest message that needs no receive.
void send_head_to_head(const Ranks& ranks, int /*seconds*/) {
    ranks.send(1 - ranks.rank, sizes[2]);
    ranks.receive(1 - ranks.rank, sizes[2]);
}

/// Rank 0 waits for each other rank in turn, and prints the percentage of a processor that this took.
void idle(const Ranks& ranks, int seconds) {
    ranks.exchange_with_all();
    if (ranks.rank != 0) {
        sleep(ranks.rank * seconds);
        ranks.send(0, 8);
        return;
    }
    const double start = MPI_Wtime();
    const std::clock_t used = std::clock();
    for (int other = 1; other < ranks.size; ++other)
        ranks.receive(other, 8);
    say(std::to_string(100.0 * static_cast<double>(std::clock() - used) / CLOCKS_PER_SEC / (MPI_Wtime() - start)));
}

/// Rank 0 prints how many descriptors it has once it has connected to rank 1 alone, and then releases the others.
void count_descriptors(const Ranks& ranks, int /*seconds*/) {
    if (ranks.rank == 1)
        ranks.send(0, 8);
    if (ranks.rank != 0)
        return ranks.receive(0, 8);
    ranks.receive(1, 8);
    say(std::to_string(std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {})));
    for (int other = 1; other < ranks.size; ++other)
        ranks.send(other, 8);
}

void abort_on_last(const Ranks& ranks, int /*seconds*/) {
    if (ranks.rank == ranks.last())
        MPI_Abort(ranks.comm, 42);
    MPI_Barrier(ranks.comm);
}

/// Rank 2 aborts while the others look up addresses, in order to make their first communicator.
void abort_in_session(int seconds) {
    const char* rank = std::getenv("PMIX_RANK");
    if (!rank || rank != std::string("2"))
        return in_session<exchange>(seconds);
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Abort(MPI_COMM_NULL, 42);
}

/// Each rank prints the process sets that it is in, with the sum of their members' world ranks.
void add_up_sets(const Ranks& ranks, int /*seconds*/) {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    for (const std::string name : {"ocean", "air", "mpix://SHARED"}) {
        MPI_Group group = MPI_GROUP_NULL;
        int place = MPI_UNDEFINED;
        MPI_Group_from_session_pset(session, name.c_str(), &group);
        MPI_Group_rank(group, &place);
        if (place != MPI_UNDEFINED) {
            MPI_Comm comm = MPI_COMM_NULL;
            int sum = 0;
            MPI_Comm_create_from_group(group, name.c_str(), MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
            MPI_Allreduce(&ranks.rank, &sum, 1, MPI_INT, MPI_SUM, comm);
            say(std::to_string(ranks.rank).append(" ").append(name).append(" ").append(std::to_string(sum)));
            MPI_Comm_free(&comm);
        }
        MPI_Group_free(&group);
    }
    MPI_Session_finalize(&session);
}

/// Says whether libfabric is loaded, having checked that no signal is handled differently.
void load(int /*seconds*/) {
    const auto handlers = [] {
        std::vector<void (*)(int)> all;
        for (int signal = 1; signal < SIGRTMIN; ++signal)
            if (struct sigaction action{}; sigaction(signal, nullptr, &action) == 0)
                all.push_back(action.sa_handler);
        return all;
    };
    for (const int signal : {SIGINT, SIGILL, SIGABRT, SIGBUS, SIGSEGV, SIGTERM})
        std::signal(signal, [](int) { std::_Exit(4); });
    const auto before = handlers();
    MPI_Init(nullptr, nullptr);
    Ranks(MPI_COMM_WORLD).exchange_with_all();
    require(handlers() == before, "a signal handler has been replaced");
    say(dlopen("libfabric.so.1", RTLD_LAZY | RTLD_NOLOAD) ? "loaded" : "not loaded");
    MPI_Finalize();
}

const std::map<std::string, Scenario> scenarios{
    {"exchange", in_world<exchange>},
    {"exchange-in-session", in_session<exchange>},
    {"exchange-many-times", in_world<exchange_many_times>},
    {"exchange-for-ever", in_world<exchange_for_ever>},
    {"compute", in_world<compute>},
    {"wait-for-unconnected-peer", in_world<wait_for_unconnected_peer>},
    {"ask-after-input", in_world<ask_after_input<64>>},
    {"ask-at-length-after-input", in_world<ask_after_input<10'000'000>>},
    {"keep-waiting", in_world<keep_waiting>},
    {"send-and-leave", in_session<send_and_leave>},
    {"send-to-departed", in_session<send_to_departed>},
    {"cancel-to-departed", in_session<cancel_to_departed>},
    {"freed-receives", finalize_with_freed_receives},
    {"head-to-head", in_world<send_head_to_head>},
    {"eager-long-sends", in_world<eager_long_sends>},
    {"long-behind-short", in_world<long_behind_short>},
    {"unusual-memory", in_world<unusual_memory>},
    {"idle", in_world<idle>},
    {"count-descriptors", in_world<count_descriptors>},
    {"abort", in_world<abort_on_last>},
    {"abort-in-session", abort_in_session},
    {"add-up-sets", in_session<add_up_sets>},
    {"load", load},
};

} // namespace

int main(int argc, char** argv) {
    scenarios.at(argv[1])(argc > 2 ? std::stoi(argv[2]) : 0);
}
