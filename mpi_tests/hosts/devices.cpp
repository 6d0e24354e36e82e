/// Scenarios, as in scenarios.cpp, that count what the network's devices do. Each prints lines of a name and a figure.
#include "scenario.hpp"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

constexpr int mebibyte = 1 << 20;

/// What libfabric has registered with a verbs device.
struct Registration {
    std::span<const char> memory;
    const void* handle; ///< Null once it has been undone.
};
auto& registrations = *new std::vector<Registration>;

long count_registrations(const void* address, bool only_open) {
    const auto* byte = static_cast<const char*>(address);
    return std::ranges::count_if(registrations, [&](const Registration& each) {
        return byte >= each.memory.data() && byte < each.memory.data() + each.memory.size() &&
               (each.handle || !only_open);
    });
}

template <typename Function>
Function* in_libibverbs(const char* name) {
    return reinterpret_cast<Function*>(dlsym(dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD), name));
}

/// One of these two functions may call the other.
void* note_registration(void* handle, const void* address, std::size_t bytes) {
    if (handle && (registrations.empty() || registrations.back().handle != handle))
        registrations.push_back({std::span(static_cast<const char*>(address), bytes), handle});
    return handle;
}

void report(const std::string& name, auto figure) {
    say(name + " " + std::to_string(figure));
}

/// One of the library's counters, from now on.
class Counter {
public:
    explicit Counter(const char* name) {
        int ignored = 0;
        int index = -1;
        MPI_T_init_thread(MPI_THREAD_SINGLE, &ignored);
        MPI_T_pvar_session_create(&session_);
        require(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_COUNTER, &index) == MPI_SUCCESS, "no such counter");
        MPI_T_pvar_handle_alloc(session_, index, nullptr, &handle_, &ignored);
        MPI_T_pvar_start(session_, handle_);
    }
    Counter(const Counter&) = delete;
    ~Counter() {
        MPI_T_pvar_session_free(&session_);
        MPI_T_finalize();
    }

    unsigned long long read() const {
        unsigned long long value = 0;
        MPI_T_pvar_read(session_, handle_, &value);
        return value;
    }

private:
    MPI_T_pvar_session session_ = MPI_T_PVAR_SESSION_NULL;
    MPI_T_pvar_handle handle_ = MPI_T_PVAR_HANDLE_NULL;
};

long device_counter(const std::string& name) {
    long value = -1;
    std::ifstream("/sys/class/infiniband/rxe0/ports/1/hw_counters/" + name) >> value;
    return value;
}

/// Rank 0 sends one buffer again and again. The device's count of send verbs is that of both ranks.
void send_one_buffer(const Ranks& ranks, int sends) {
    ranks.exchange_with_all();
    std::vector<char> message = pattern(mebibyte, ranks.rank);
    const long verbs_before = device_counter("rdma_sends");
    for (int send = 0; send < sends; ++send) {
        if (ranks.rank == 0)
            MPI_Send(message.data(), mebibyte, MPI_CHAR, 1, 0, ranks.comm);
        else
            MPI_Recv(message.data(), mebibyte, MPI_CHAR, 0, 0, ranks.comm, MPI_STATUS_IGNORE);
    }
    require(message == pattern(mebibyte, 0), "a message has changed on its way");
    report(ranks.rank == 0 ? "registrations_of_sender" : "registrations_of_receiver",
           count_registrations(&message[mebibyte / 2], /*only_open=*/false));
    if (ranks.rank == 0)
        report("send_verbs_per_message", (device_counter("rdma_sends") - verbs_before) / sends);
}

/// Puts and gets of each kind that suits RDMA: short, long, from read-only memory, and with a few gaps at each end.
void put_and_get(MPI_Win window, int target) {
    void* const read_only = mmap(nullptr, mebibyte, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::ranges::copy(pattern(mebibyte, 9), static_cast<char*>(read_only));
    mprotect(read_only, mebibyte, PROT_READ);
    MPI_Datatype with_gaps = MPI_DATATYPE_NULL;
    MPI_Type_vector(4, 1000, 1400, MPI_CHAR, &with_gaps);
    MPI_Type_commit(&with_gaps);
    const auto there_and_back = [&](const void* data, int count, MPI_Datatype type, std::vector<char> fetched) {
        MPI_Put(data, count, type, target, 8, count, type, window);
        MPI_Win_flush(target, window);
        MPI_Get(fetched.data(), count, type, target, 8, count, type, window);
        MPI_Win_flush(target, window);
        return fetched;
    };
    for (const int bytes : {8, 5000, 50'000, mebibyte}) {
        const std::vector<char> data = pattern(bytes, bytes);
        require(there_and_back(data.data(), bytes, MPI_CHAR, std::vector<char>(bytes)) == data, "a put or a get");
    }
    require(there_and_back(read_only, mebibyte, MPI_CHAR, std::vector<char>(mebibyte)) == pattern(mebibyte, 9),
            "a put from read-only memory");
    std::vector<char> expected = pattern(5200, 3);
    for (const int gap : {1000, 2400, 3800})
        std::fill_n(expected.begin() + gap, 400, 0);
    require(there_and_back(pattern(5200, 3).data(), 1, with_gaps, std::vector<char>(5200)) == expected, "gaps");
    MPI_Type_free(&with_gaps);
    munmap(read_only, mebibyte);
}

/// Rank 0 works on the window of the last rank under lock_all.
void access_window(const Ranks& ranks, int /*seconds*/) {
    std::vector<char> part(2 * std::size_t{mebibyte});
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(part.data(), std::ssize(part), 1, MPI_INFO_NULL, ranks.comm, &window);
    const Counter served("window_operations_served");
    const Counter started("rdma_operations");
    MPI_Barrier(ranks.comm);
    if (ranks.rank == 0) {
        MPI_Win_lock_all(0, window);
        put_and_get(window, ranks.last());
        const long one = 1;
        std::array<long, 100> old{};
        for (long& each : old)
            MPI_Fetch_and_op(&one, &each, MPI_LONG, ranks.last(), 0, MPI_SUM, window);
        MPI_Win_unlock_all(window);
        require(std::ranges::adjacent_find(old, [](long first, long next) { return next != first + 1; }) == old.end(),
                "the additions have taken effect out of order");
        report("rdma_operations", started.read());
    }
    MPI_Barrier(ranks.comm);
    const long while_open = count_registrations(&part[mebibyte], /*only_open=*/true);
    MPI_Win_free(&window);
    if (ranks.rank != ranks.last())
        return;
    report("served", served.read());
    report("keys_of_open_window", while_open);
    report("keys_of_freed_window", count_registrations(&part[mebibyte], /*only_open=*/true));
}

char state_of(pid_t process) {
    std::string line;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);
    return line.at(line.rfind(')') + 2);
}

/// Rank 1 stops, with all its threads, and rank 0 lets it go on only after its puts and gets.
void access_stopped_target(const Ranks& ranks, int /*seconds*/) {
    std::vector<char> part(2 * std::size_t{mebibyte});
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(part.data(), std::ssize(part), 1, MPI_INFO_NULL, ranks.comm, &window);
    pid_t target = getpid();
    MPI_Bcast(&target, 1, MPI_INT, 1, ranks.comm);
    MPI_Barrier(ranks.comm);
    if (ranks.rank == 1) {
        ranks.receive(0, 8);
        std::raise(SIGSTOP);
    } else {
        ranks.send(1, 8);
        for (int found = 0; state_of(target) != 'T';)
            MPI_Iprobe(1, 0, ranks.comm, &found, MPI_STATUS_IGNORE);
        MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
        put_and_get(window, 1);
        MPI_Win_unlock_all(window);
        report("target_is_still_stopped", state_of(target) == 'T');
        kill(target, SIGCONT);
    }
    MPI_Win_free(&window);
}

/// Every rank adds to a counter of rank 0 in an allocated window, which its neighbours have mapped.
void add_from_all(const Ranks& ranks, int rounds) {
    long* counter = nullptr;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_allocate(sizeof(long), 1, MPI_INFO_NULL, ranks.comm, static_cast<void*>(&counter), &window);
    *counter = 0;
    const Counter started("rdma_operations");
    MPI_Barrier(ranks.comm);
    MPI_Win_lock_all(0, window);
    const long one = 1;
    std::vector<long> olds(rounds);
    for (long& old : olds)
        MPI_Fetch_and_op(&one, &old, MPI_LONG, 0, 0, MPI_SUM, window);
    MPI_Win_unlock_all(window);
    MPI_Barrier(ranks.comm);
    unsigned long long by_devices = started.read();
    MPI_Allreduce(MPI_IN_PLACE, &by_devices, 1, MPI_UNSIGNED_LONG_LONG, MPI_SUM, ranks.comm);
    if (ranks.rank == 0) {
        report("sum", *counter);
        report("by_devices", by_devices);
    }
    MPI_Win_free(&window);
}

/// Two ranks swap long messages of odd lengths, until each has received ten in stripes or the time is up.
void swap_long_messages(const Ranks& ranks, int seconds) {
    const Counter striped("striped_receives");
    const double end = MPI_Wtime() + seconds;
    for (int round = 0, is_done = 0; is_done == 0; ++round) {
        const int bytes = 2 * mebibyte + round % 7;
        MPI_Request request = MPI_REQUEST_NULL;
        const std::vector<char> message = pattern(bytes, ranks.rank);
        MPI_Isend(message.data(), bytes, MPI_CHAR, 1 - ranks.rank, 0, ranks.comm, &request);
        ranks.receive(1 - ranks.rank, bytes);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        is_done = striped.read() >= 10 || MPI_Wtime() > end ? 1 : 0;
        MPI_Allreduce(MPI_IN_PLACE, &is_done, 1, MPI_INT, MPI_LAND, ranks.comm);
    }
    report("striped_at_" + std::to_string(ranks.rank), striped.read());
}

/// Rank 0 sends messages of 16 MiB, one after the other. The first half of them warm up.
void stream(const Ranks& ranks, int count) {
    std::vector<char> message(16 * std::size_t{mebibyte}, 1);
    const auto bytes = static_cast<int>(message.size());
    double start = 0;
    for (int number = 0; number < 2 * count; ++number) {
        start = number == count ? MPI_Wtime() : start;
        if (ranks.rank == 0)
            MPI_Send(message.data(), bytes, MPI_CHAR, 1, 0, ranks.comm);
        else
            MPI_Recv(message.data(), bytes, MPI_CHAR, 0, 0, ranks.comm, MPI_STATUS_IGNORE);
    }
    if (ranks.rank == 1)
        report("megabits_per_second", 8e-6 * bytes * count / (MPI_Wtime() - start));
}

void report_resources(const std::string& moment) {
    report("descriptors_" + moment, std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;)
        if (long kibibytes = 0; (word == "RssAnon:" || word == "VmPin:") && status >> kibibytes)
            report((word == "VmPin:" ? "pinned_kibibytes_" : "kibibytes_") + moment, kibibytes);
    if (!std::filesystem::exists("/sys/class/infiniband/rxe0"))
        return;
    const std::string command =
        "echo queue_pairs_" + moment + " $(rdma resource show qp pid " + std::to_string(getpid()) + " | wc -l)";
    require(std::system(command.c_str()) == 0, "the queue pairs cannot be counted");
}

/// What rank 0 holds when it has talked to rank 1 alone, and when it has talked to all.
void contact_one_then_all(const Ranks& ranks, int /*seconds*/) {
    if (ranks.rank != 0) {
        ranks.receive(0, 8);
        ranks.send(0, 8);
        return ranks.receive(0, 8);
    }
    for (int other = 1; other < ranks.size; ++other) {
        ranks.send(other, 8);
        ranks.receive(other, 8);
        if (other == 1 || other == ranks.last())
            report_resources(other == 1 ? "with_one" : "with_all");
    }
    for (int other = 1; other < ranks.size; ++other)
        ranks.send(other, 8);
}

const std::map<std::string, Scenario> scenarios{
    {"send-one-buffer", in_world<send_one_buffer>},
    {"access-window", in_world<access_window>},
    {"access-stopped-target", in_world<access_stopped_target>},
    {"add-from-all", in_world<add_from_all>},
    {"swap-long-messages", in_world<swap_long_messages>},
    {"stream", in_world<stream>},
    {"contact-one-then-all", in_world<contact_one_then_all>},
};

} // namespace

// These stand in front of libibverbs's own.
extern "C" {

void* ibv_reg_mr(void* domain, void* address, std::size_t bytes, int access) {
    return note_registration(in_libibverbs<decltype(ibv_reg_mr)>(__func__)(domain, address, bytes, access), address,
                             bytes);
}

void* ibv_reg_mr_iova2(void* domain, void* address, std::size_t bytes, std::uint64_t name, unsigned access) {
    return note_registration(in_libibverbs<decltype(ibv_reg_mr_iova2)>(__func__)(domain, address, bytes, name, access),
                             address, bytes);
}

int ibv_dereg_mr(void* handle) {
    for (Registration& each : registrations)
        if (each.handle == handle)
            each.handle = nullptr;
    return in_libibverbs<decltype(ibv_dereg_mr)>(__func__)(handle);
}
}

int main(int argc, char** argv) {
    scenarios.at(argv[1])(argc > 2 ? std::stoi(argv[2]) : 0);
}
