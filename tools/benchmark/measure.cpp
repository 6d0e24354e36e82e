/// Times cells in short batches. Usage: measure single|multiple|child|first SECONDS KIND:BYTES...
/// The first argument is the thread level, or says that the job has one rank, which spawns the other, or that only the
/// job's first ten steps are timed.
///
/// A cell is a class with three members, which all ranks call together: prepare(seed) sets up new data, step() is what
/// is timed, and is_correct() says whether the steps since prepare() left the right result. Preparing and checking stay
/// outside the timed batches, and are not done between them either, where they would change what the caches hold.
///
/// A cell that times itself has one member in their place: trial() checks its own data and returns a sample, in the
/// cell's unit. The first `warm_up_trials` of them do not count.
///
/// Rank 0 prints "cell KIND:BYTES" when it starts on one and "done" when it has passed its checks. In between, each
/// batch gives "sample", the microseconds of a step, and those of the probe before and after (0 without a probe).
#include "collectives.hpp"
#include "dynamic.hpp"
#include "files.hpp"
#include "objects.hpp"
#include "point_to_point.hpp"
#include "probe.hpp"
#include "progress.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace benchmark {
namespace {

constexpr unsigned seconds_before_giving_up = 30;
constexpr std::size_t fewest_batches = 3;

template <typename Cell>
concept TimesItself = requires(Cell cell) { cell.trial(); };

class Timer : World {
public:
    Timer(double seconds_per_cell, bool times_first_steps)
        : seconds_per_cell_(seconds_per_cell), times_first_steps_(times_first_steps) {
        if (size == 2 && !times_first_steps)
            probe_.emplace(static_cast<const World&>(*this));
    }

    template <typename Cell>
    void measure(Cell& cell) {
        if (times_first_steps_)
            return measure_first_steps(cell);
        check_one_step(cell, 1000);
        const long steps = steps_per_batch(cell);
        const std::vector<Sample> samples = take_samples(cell, steps);
        require(cell.is_correct(), "wrong data after the timed steps");
        check_one_step(cell, 2000);

        if (rank == 0)
            for (const Sample& sample : samples)
                std::printf("sample %g %g %g\n", 1e6 * sample.step, 1e6 * sample.before, 1e6 * sample.after);
    }

    template <TimesItself Cell>
    void measure(Cell& cell) {
        for (int trial = 0; trial < Cell::warm_up_trials; ++trial)
            cell.trial();
        std::vector<double> samples;
        const double start = seconds_now();
        while (samples.empty() || slowest(seconds_now() - start) < seconds_per_cell_)
            samples.push_back(cell.trial());

        if (rank == 0)
            for (const double sample : samples)
                std::printf("sample %g 0 0\n", sample);
    }

private:
    struct Sample {
        double step;
        double before;
        double after;
    };

    /// Short enough that the cores seldom move during it. Where ranks take turns on the cores, long enough that the
    /// order in which they start does not count.
    double batch_seconds() const { return probe_ ? 0.002 : 0.001 * size; }

    double probe() { return probe_ ? probe_->round_trip_seconds() : 0; }

    template <typename Cell>
    static void check_one_step(Cell& cell, Seed seed) {
        cell.prepare(seed);
        cell.step();
        require(cell.is_correct(), "wrong data");
    }

    template <typename Cell>
    static double time_batch(Cell& cell, long steps) {
        MPI_Barrier(everybody);
        const double start = seconds_now();
        for (long step = 0; step < steps; ++step)
            cell.step();
        return slowest(seconds_now() - start);
    }

    /// From the moment at which the last rank is ready, until the slowest has finished. No MPI call comes before.
    template <typename Cell>
    void measure_first_steps(Cell& cell) const {
        constexpr int steps = 10;
        cell.prepare(1000);
        const double start = meet_without_mpi(*this);
        for (int step = 0; step < steps; ++step)
            cell.step();
        const double seconds = slowest(seconds_now() - start);
        require(cell.is_correct(), "wrong data after the timed steps");
        if (rank == 0)
            std::printf("sample %g 0 0\n", 1e6 * seconds / steps);
    }

    /// Doubles the batch until it is long enough twice running, since one delay must not leave it short. That is also
    /// the warm-up. The count is even, so that each of two ranks is a rotating root equally often.
    template <typename Cell>
    long steps_per_batch(Cell& cell) const {
        long steps = 2;
        while (time_batch(cell, steps) < batch_seconds() || time_batch(cell, steps) < batch_seconds())
            steps *= 2;
        return steps;
    }

    template <typename Cell>
    std::vector<Sample> take_samples(Cell& cell, long steps) {
        std::vector<Sample> samples;
        double spent = 0;
        double before = probe();
        while (spent < seconds_per_cell_ || samples.size() < fewest_batches) {
            const double seconds = time_batch(cell, steps);
            // The probe makes no MPI call, so no rank may enter it while the other still needs its help.
            MPI_Barrier(everybody);
            const double after = probe();
            samples.push_back({seconds / static_cast<double>(steps), std::exchange(before, after), after});
            spent += seconds;
        }
        return samples;
    }

    double seconds_per_cell_;
    bool times_first_steps_;
    std::optional<Probe> probe_;
};

template <typename Cell>
void measure(Timer& timer, std::size_t bytes) {
    if constexpr (std::is_default_constructible_v<Cell>) {
        Cell cell;
        timer.measure(cell);
    } else {
        Cell cell(bytes);
        timer.measure(cell);
    }
}

struct CellKind {
    std::string_view name;
    void (*measure)(Timer&, std::size_t bytes);
};

constexpr std::array kinds{
    CellKind{"roundtrip", measure<RoundTrip>},
    CellKind{"self", measure<MessageToSelf>},
    CellKind{"afterthread", measure<RoundTripAfterThread>},
    CellKind{"fresh", measure<FreshRoundTrip>},
    CellKind{"allocated_fresh", measure<AllocatedRoundTrip>},
    CellKind{"burst64", measure<Burst>},
    CellKind{"deep4096", measure<DeepQueue>},
    CellKind{"vector", measure<Strided>},
    CellKind{"ring", measure<Ring>},
    CellKind{"threads", measure<ThreadedBursts>},
    CellKind{"barrier", measure<Barrier>},
    CellKind{"allreduce", measure<Allreduce>},
    CellKind{"iallreduce", measure<NonblockingAllreduce>},
    CellKind{"bcast", measure<Broadcast>},
    CellKind{"alltoall", measure<Alltoall>},
    CellKind{"dup", measure<NewCommunicator<Duplicate>>},
    CellKind{"split", measure<NewCommunicator<Split<1>>>},
    CellKind{"split4", measure<NewCommunicator<Split<4>>>},
    CellKind{"splittype", measure<NewCommunicator<SplitByMemory>>},
    CellKind{"fromgroup", measure<NewCommunicator<FromGroup>>},
    CellKind{"winshared", measure<NewSharedWindow>},
    CellKind{"fetchop", measure<FetchAndAdd>},
    CellKind{"target_away", measure<ExtraTime<PassiveGet, 1>>},
    CellKind{"sender_away", measure<ExtraTime<Message, 0>>},
    CellKind{"receiver_away", measure<ExtraTime<SynchronousMessage, 1>>},
    CellKind{"sender_overlap", measure<Overlap<Message, ComputingOn<0>>>},
    CellKind{"receiver_overlap", measure<Overlap<Message, ComputingOn<1>>>},
    CellKind{"iallreduce_overlap", measure<Overlap<NonblockingAllreduce, Sleeping>>},
    CellKind{"sender_total", measure<TotalTime<Message, ComputingOn<0>>>},
    CellKind{"receiver_total", measure<TotalTime<Message, ComputingOn<1>>>},
    CellKind{"iallreduce_total", measure<TotalTime<NonblockingAllreduce, Sleeping>>},
    CellKind{"wakeups", measure<Wakeups>},
    CellKind{"quiet", measure<QuietComputation>},
    CellKind{"halo", measure<Halo>},
    CellKind{"spawn", measure<Spawn>},
    CellKind{"child_roundtrip", measure<ChildRoundTrip>},
    CellKind{"write", measure<FileAccess<Contiguous, Access::write>>},
    CellKind{"read", measure<FileAccess<Contiguous, Access::read>>},
    CellKind{"write_overhead", measure<Overhead<Access::write>>},
    CellKind{"read_overhead", measure<Overhead<Access::read>>},
    CellKind{"subarray_write", measure<FileAccess<Subarray, Access::write>>},
    CellKind{"subarray_rewrite", measure<FileAccess<Subarray, Access::rewrite>>},
    CellKind{"subarray_read", measure<FileAccess<Subarray, Access::read>>},
    CellKind{"interleaved_write", measure<FileAccess<Interleaved<0>, Access::write>>},
    CellKind{"interleaved_rewrite", measure<FileAccess<Interleaved<0>, Access::rewrite>>},
    CellKind{"interleaved_read", measure<FileAccess<Interleaved<0>, Access::read>>},
    CellKind{"gaps_write", measure<FileAccess<Interleaved<512>, Access::write>>},
    CellKind{"gaps_rewrite", measure<FileAccess<Interleaved<512>, Access::rewrite>>},
    CellKind{"gaps_read", measure<FileAccess<Interleaved<512>, Access::read>>},
    CellKind{"open", measure<OpenAndClose>},
    CellKind{"shared_write", measure<SharedWrite>},
    CellKind{"write_memory", measure<WriteMemory>},
};

void print_line(const std::string& line) {
    if (World().rank == 0) {
        std::puts(line.c_str());
        std::fflush(stdout);
    }
}

void run(Timer& timer, const std::string& cell) {
    const std::size_t colon = cell.find(':');
    const auto* kind = std::find_if(kinds.begin(), kinds.end(),
                                    [&](const CellKind& each) { return each.name == cell.substr(0, colon); });
    require(kind != kinds.end() && colon != std::string::npos, "a cell must be a known KIND:BYTES");

    print_line("cell " + cell);
    kind->measure(timer, std::stoul(cell.substr(colon + 1)));
    MPI_Barrier(everybody); // Every rank has passed its checks.
    print_line("done");
}

} // namespace
} // namespace benchmark

int main(int argc, char** argv) {
    using namespace benchmark;
    if (argc == 2 && std::string_view(argv[1]) == Spawn::child_argument)
        return Spawn::run_child();
    if (argc < 4) {
        std::fputs("Usage: measure single|multiple|child|first SECONDS KIND:BYTES...\n", stderr);
        return EXIT_FAILURE;
    }
    const double seconds_per_cell = std::stod(argv[2]);
    const std::vector<std::string> cells(argv + 3, argv + argc);

    const int required = std::string_view(argv[1]) == "multiple" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    int provided = 0;
    MPI_Init_thread(&argc, &argv, required, &provided);
    require(provided >= required, "MPI_THREAD_MULTIPLE is not provided");

    if (std::string_view(argv[1]) == "child")
        pair_with_child(argv + 1);

    Timer timer(seconds_per_cell, std::string_view(argv[1]) == "first");
    for (const std::string& cell : cells) {
        alarm(seconds_before_giving_up + static_cast<unsigned>(2 * seconds_per_cell));
        run(timer, cell);
    }
    MPI_Finalize();
}
