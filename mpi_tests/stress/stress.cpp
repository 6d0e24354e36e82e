/// Ranks run a random script of MPI calls, and check every result against a model.
///
///     stress [--absences=FILE | --survive] SEED STEPS [VICTIM]...
///
/// With --absences, ranks also stay out of MPI until others have finished, which they learn through FILE. It must be
/// new. Each VICTIM prints a random moment on the monotonic clock, and is killed at that moment. With --survive, for
/// a job that tolerates faults, the others then shrink their communicator and go on.
#include "stress/collectives.hpp"
#include "stress/messages.hpp"
#include "stress/windows.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <span>
#include <string_view>

namespace stress {
namespace {

void run_step(Context& context, int depth);

/// Checks that `comm` has these members in this order, runs steps on it, and frees it with operations still under way.
void run_on(MPI_Comm comm, const std::vector<int>& members, const Context& parent, Random script, int depth) {
    if (!faults().have_spared(parent.comm)) {
        if (comm != MPI_COMM_NULL)
            MPI_Comm_free(&comm);
        return;
    }
    const int me = parent.members[parent.rank];
    Context context{parent.process, comm, members, 0, script};
    int size = 0;
    MPI_Comm_size(comm, &size);
    MPI_Comm_rank(comm, &context.rank);
    expect_equal(size, context.size(), "the size of a new communicator");
    expect_equal(members[context.rank], me, "the process at its rank in a new communicator");
    faults().open(comm);
    for (int left = context.script.below(5); left > 0; --left)
        run_step(context, depth + 1);
    faults().close();
    MPI_Comm_free(&comm);
}

/// The members of the communicator that get this rank's colour, in a random order.
struct Subgroup {
    Subgroup(Context& context, int colours) {
        std::vector<int> colour_of(context.size());
        for (int& each : colour_of)
            each = context.script.below(colours);
        colour = colour_of[context.rank];
        for (const int rank : context.script.permutation(context.size())) {
            if (rank == context.rank)
                key = size();
            if (colour_of[rank] == colour) {
                ranks.push_back(rank);
                members.push_back(context.members[rank]);
            }
        }
    }

    int size() const { return static_cast<int>(ranks.size()); }

    int colour = 0;
    int key = 0;
    std::vector<int> ranks;   ///< In the communicator.
    std::vector<int> members; ///< In the job.
};

void split(Context& context, int depth) {
    const Subgroup subgroup(context, 1 + context.script.below(3));
    MPI_Comm comm = MPI_COMM_NULL;
    if (context.script.one_in(3)) {
        MPI_Group whole = MPI_GROUP_NULL, part = MPI_GROUP_NULL;
        MPI_Comm_group(context.comm, &whole);
        MPI_Group_incl(whole, subgroup.size(), subgroup.ranks.data(), &part);
        MPI_Comm_create_group(context.comm, part, 0, &comm);
        MPI_Group_free(&part);
        MPI_Group_free(&whole);
    } else {
        MPI_Comm_split(context.comm, subgroup.colour, subgroup.key, &comm);
    }
    run_on(comm, subgroup.members, context, context.script.fork(subgroup.colour), depth);
}

void duplicate(Context& context, int depth) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(context.comm, &comm, &request);
    context.process.maybe_leave_pending();
    run_step(context, depth + 1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    run_on(comm, context.members, context, context.script.fork(0), depth);
}

MPI_Session open_session() {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, faults().are_survived ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL, &session);
    return session;
}

MPI_Comm communicator_of(MPI_Session session, const std::vector<int>& members) {
    MPI_Group world = MPI_GROUP_NULL, part = MPI_GROUP_NULL;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_incl(world, static_cast<int>(members.size()), members.data(), &part);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_create_from_group(part, "stress", MPI_INFO_NULL, faults().handler(), &comm);
    MPI_Group_free(&part);
    MPI_Group_free(&world);
    return comm;
}

void use_session(Context& context, int depth) {
    const Subgroup subgroup(context, 1 + context.script.below(2));
    MPI_Session session = open_session();
    run_on(communicator_of(session, subgroup.members), subgroup.members, context, context.script.fork(subgroup.colour),
           depth);
    context.process.complete_all();
    MPI_Session_finalize(&session);
}

/// One member stays out of MPI while the others complete all that they have started.
void finish_without_one(Context& context) {
    context.script.pick({start_messages, start_messages, broadcast, redistribute, reduce})(context);
    const Absence absence(context, /*happens=*/true);
    absence.stay_away();
    if (!absence.is_own())
        context.process.complete_all();
    absence.release();
}

void run_step(Context& context, int depth) {
    constexpr int deepest = 3;
    if (depth < deepest && context.script.one_in(6))
        context.script.pick({split, split, duplicate, use_session})(context, depth);
    else
        context.script.pick({send_in_order, send_in_order, flood, burst, burst, shift, barrier, broadcast, redistribute,
                             redistribute, reduce, reduce, use_window, start_messages, finish_without_one})(context);
    context.process.maybe_leave_pending();
    if (context.process.local_random.one_in(2))
        context.process.complete_some();
}

/// Kills this rank by a timer, which it sets before it initializes MPI, before a step, or before it finalizes.
class KillTimer {
public:
    static constexpr int before_initializing = -1;

    KillTimer(Random random, int steps, bool is_victim)
        : is_victim_(is_victim),
          step_(random.one_in(3) ? random.pick({before_initializing, steps}) : random.below(steps)) {
        if (faults().are_survived && step_ == before_initializing) // That would end the job.
            step_ = random.below(steps);
        const int longest = step_ == before_initializing ? random.pick({10'000'000, 500'000'000}) : 4'000'000;
        nanoseconds_ = random.below(longest >> random.below(4));
    }

    void reach(int step) const {
        if (!is_victim_ || step != step_)
            return;
        constexpr long second = 1'000'000'000;
        itimerspec timing{};
        timespec& moment = timing.it_value;
        clock_gettime(CLOCK_MONOTONIC, &moment);
        moment = {moment.tv_sec + (moment.tv_nsec + nanoseconds_) / second, (moment.tv_nsec + nanoseconds_) % second};
        std::printf("%ld.%09ld\n", moment.tv_sec, moment.tv_nsec);
        std::fflush(stdout);

        sigevent event{};
        event.sigev_notify = SIGEV_SIGNAL;
        event.sigev_signo = SIGKILL;
        timer_t timer{};
        if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
            timer_settime(timer, TIMER_ABSTIME, &timing, nullptr) != 0)
            throw std::runtime_error("cannot set a timer");
    }

    void await() const {
        if (is_victim_)
            pause();
    }

private:
    bool is_victim_;
    int step_;
    long nanoseconds_ = 0;
};

/// The whole job, in the world model or in a session.
struct World {
    explicit World(bool has_world) {
        MPI_Group world = MPI_GROUP_NULL;
        if (has_world) {
            MPI_Init(nullptr, nullptr);
            MPI_Comm_group(MPI_COMM_WORLD, &world);
        } else {
            session = open_session();
            MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
        }
        int size = 0;
        MPI_Group_size(world, &size);
        MPI_Group_free(&world);
        members.resize(size);
        std::iota(members.begin(), members.end(), 0);
        comm = has_world ? MPI_COMM_WORLD : communicator_of(session, members);
        MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
        MPI_Comm_set_errhandler(comm, faults().handler());
        if (has_world)
            MPI_Comm_set_errhandler(MPI_COMM_SELF, faults().handler());
        else
            faults().have_spared(comm); // No victim dies before all have it.
        faults().open(comm);
    }

    /// Goes on with the survivors, until all agree that no member has had an error.
    void recover(const std::vector<int>& victims) {
        while (!faults().have_spared(comm)) {
            MPI_Comm survivors = MPI_COMM_NULL;
            const int code = MPIX_Comm_shrink(comm, &survivors);
            faults().forget();
            expect_equal(code, MPI_SUCCESS, "the result of shrinking");
            const std::vector<int> before = std::exchange(members, members_of(survivors));
            expect_equal(members.size() < before.size(), true, "whether a fault has had a failed rank for its cause");
            for (const int member : before)
                expect_equal(std::ranges::count(members, member) + std::ranges::count(victims, member) > 0, true,
                             "whether a rank that was left out is a victim");
            faults().close();
            if (comm != MPI_COMM_WORLD)
                MPI_Comm_free(&comm);
            faults().open(comm = survivors);
        }
    }

    std::vector<int> members_of(MPI_Comm part) const {
        MPI_Group from = MPI_GROUP_NULL, to = MPI_GROUP_NULL;
        MPI_Comm_group(comm, &from);
        MPI_Comm_group(part, &to);
        std::vector<int> found;
        for (int rank = 0; rank < std::ssize(members); ++rank) {
            int there = MPI_UNDEFINED;
            MPI_Group_translate_ranks(from, 1, &rank, to, &there);
            if (there != MPI_UNDEFINED)
                found.push_back(members[rank]);
        }
        MPI_Group_free(&from);
        MPI_Group_free(&to);
        return found;
    }

    void close() {
        void* buffer = nullptr;
        int bytes = 0;
        MPI_Buffer_detach(&buffer, &bytes);
        faults().close();
        if (comm != MPI_COMM_WORLD)
            MPI_Comm_free(&comm);
        faults().free_handler();
        const int code = session == MPI_SESSION_NULL ? MPI_Finalize() : MPI_Session_finalize(&session);
        expect_equal(code, MPI_SUCCESS, "the result of finalizing");
    }

    MPI_Session session = MPI_SESSION_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    std::vector<int> members;
};

void run(Random random, int steps, int rank, const std::vector<int>& victims, Releases* releases) {
    constexpr int steps_in_round = 5;
    const KillTimer killer(random.fork(rank), steps, std::ranges::count(victims, rank) > 0);
    killer.reach(KillTimer::before_initializing);
    World world(random.one_in(2));
    Process process(random.fork(rank), releases);
    int step = 0;
    try {
        while (step < steps) {
            const auto own = std::ranges::find(world.members, rank) - world.members.begin();
            Context context{process, world.comm, world.members, static_cast<int>(own), random.fork(0)};
            const int end = faults().are_survived ? std::min(steps, step + steps_in_round) : steps;
            for (; step < end; ++step) {
                killer.reach(step);
                run_step(context, 0);
            }
            process.complete_all();
            world.recover(victims);
        }
        killer.reach(steps);
        world.close();
    } catch (const std::runtime_error& mismatch) {
        std::fprintf(stderr, "stress: rank %d, by step %d: %s\n", rank, step, mismatch.what());
        MPI_Abort(world.comm, EXIT_FAILURE);
    }
    killer.await();
}

} // namespace
} // namespace stress

int main(int count, char** words) {
    const char* rank = std::getenv("PMIX_RANK"); // The victim may have to die before it can ask MPI.
    std::vector<std::string> arguments(words + 1, words + count);
    stress::Releases* releases = nullptr;
    if (!arguments.empty() && arguments.front().starts_with("--")) {
        if (constexpr std::string_view option = "--absences="; arguments.front().starts_with(option))
            releases = &map_shared_file<stress::Releases>(arguments.front().substr(option.size()));
        else if (arguments.front() == "--survive")
            stress::faults().are_survived = true;
        arguments.erase(arguments.begin());
    }
    if (arguments.size() < 2 || !rank) {
        std::fputs("Usage: mpirun stress [--absences=FILE | --survive] SEED STEPS [VICTIM]...\n", stderr);
        return EXIT_FAILURE;
    }
    std::vector<int> victims;
    for (const std::string& word : std::span(arguments).subspan(2))
        victims.push_back(std::stoi(word));
    stress::run(stress::Random(std::stoull(arguments[0])), std::stoi(arguments[1]), std::stoi(rank), victims, releases);
}
