/// Ranks play a random script of MPI calls, and check every result against a model.
///
///     stress SEED ACTS [VICTIM]
///
/// The rank VICTIM prints a random moment on the monotonic clock, and is killed at that moment.
#include "stress/collectives.hpp"
#include "stress/messages.hpp"
#include "stress/windows.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace stress {
namespace {

void play_act(Troupe& troupe, int depth);

/// Checks that `comm` has these members in this order, plays on it, and frees it with operations still under way.
void play_on(MPI_Comm comm, const std::vector<int>& members, const Troupe& parent, Dice script, int depth) {
    const int me = parent.members[parent.rank];
    Troupe troupe{parent.actor, comm, members, 0, script};
    int size = 0;
    MPI_Comm_size(comm, &size);
    MPI_Comm_rank(comm, &troupe.rank);
    expect_equal(size, troupe.size(), "the size of a new communicator");
    expect_equal(members[troupe.rank], me, "the process at its rank in a new communicator");
    for (int left = troupe.script.below(5); left > 0; --left)
        play_act(troupe, depth + 1);
    MPI_Comm_free(&comm);
}

/// The members of the troupe that get this rank's colour, in a random order.
struct Party {
    Party(Troupe& troupe, int colours) {
        std::vector<int> colour_of(troupe.size());
        for (int& each : colour_of)
            each = troupe.script.below(colours);
        colour = colour_of[troupe.rank];
        for (const int rank : troupe.script.permutation(troupe.size())) {
            if (rank == troupe.rank)
                key = size();
            if (colour_of[rank] == colour) {
                ranks.push_back(rank);
                members.push_back(troupe.members[rank]);
            }
        }
    }

    int size() const { return static_cast<int>(ranks.size()); }

    int colour = 0;
    int key = 0;
    std::vector<int> ranks;   ///< In the troupe.
    std::vector<int> members; ///< In the job.
};

void split(Troupe& troupe, int depth) {
    const Party party(troupe, 1 + troupe.script.below(3));
    MPI_Comm comm = MPI_COMM_NULL;
    if (troupe.script.one_in(3)) {
        MPI_Group whole = MPI_GROUP_NULL, part = MPI_GROUP_NULL;
        MPI_Comm_group(troupe.comm, &whole);
        MPI_Group_incl(whole, party.size(), party.ranks.data(), &part);
        MPI_Comm_create_group(troupe.comm, part, 0, &comm);
        MPI_Group_free(&part);
        MPI_Group_free(&whole);
    } else {
        MPI_Comm_split(troupe.comm, party.colour, party.key, &comm);
    }
    play_on(comm, party.members, troupe, troupe.script.fork(party.colour), depth);
}

void duplicate(Troupe& troupe, int depth) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(troupe.comm, &comm, &request);
    play_act(troupe, depth + 1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    play_on(comm, troupe.members, troupe, troupe.script.fork(0), depth);
}

MPI_Session open_session() {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    return session;
}

MPI_Comm communicator_of(MPI_Session session, const std::vector<int>& members) {
    MPI_Group world = MPI_GROUP_NULL, part = MPI_GROUP_NULL;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_incl(world, static_cast<int>(members.size()), members.data(), &part);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_create_from_group(part, "stress", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&part);
    MPI_Group_free(&world);
    return comm;
}

void hold_session(Troupe& troupe, int depth) {
    const Party party(troupe, 1 + troupe.script.below(2));
    MPI_Session session = open_session();
    play_on(communicator_of(session, party.members), party.members, troupe, troupe.script.fork(party.colour), depth);
    troupe.actor.complete_all();
    MPI_Session_finalize(&session);
}

void play_act(Troupe& troupe, int depth) {
    constexpr int deepest = 3;
    if (depth < deepest && troupe.script.one_in(6))
        troupe.script.pick({split, split, duplicate, hold_session})(troupe, depth);
    else
        troupe.script.pick({converse, converse, flood, burst, burst, shift, barrier, broadcast, redistribute,
                            redistribute, reduce, reduce, use_window})(troupe);
    troupe.actor.dawdle();
    if (troupe.actor.whim.one_in(2))
        troupe.actor.complete_some();
}

/// Kills this rank by a timer, which it sets before it initializes MPI, before an act, or before it finalizes.
class Doom {
public:
    static constexpr int before_initializing = -1;

    Doom(Dice dice, int acts, bool is_victim)
        : is_victim_(is_victim), cue_(dice.one_in(3) ? dice.pick({before_initializing, acts}) : dice.below(acts)) {
        const int longest = cue_ == before_initializing ? dice.pick({10'000'000, 500'000'000}) : 4'000'000;
        nanoseconds_ = dice.below(longest >> dice.below(4));
    }

    void reach(int cue) const {
        if (!is_victim_ || cue != cue_)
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
    int cue_;
    long nanoseconds_ = 0;
};

/// The whole job, in the world model or in a session.
struct Stage {
    explicit Stage(bool has_world) {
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
    }

    void close() {
        void* buffer = nullptr;
        int bytes = 0;
        MPI_Buffer_detach(&buffer, &bytes);
        if (session == MPI_SESSION_NULL) {
            MPI_Finalize();
        } else {
            MPI_Comm_free(&comm);
            MPI_Session_finalize(&session);
        }
    }

    MPI_Session session = MPI_SESSION_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    std::vector<int> members;
};

void perform(Dice dice, int acts, int rank, int victim) {
    const Doom doom(dice.fork(0), acts, rank == victim);
    doom.reach(Doom::before_initializing);
    Stage stage(dice.one_in(2));
    Actor actor(dice.fork(rank));
    Troupe troupe{actor, stage.comm, stage.members, rank, dice};
    int act = 0;
    try {
        for (; act < acts; ++act) {
            doom.reach(act);
            play_act(troupe, 0);
        }
        actor.complete_all();
    } catch (const std::runtime_error& mismatch) {
        std::fprintf(stderr, "stress: rank %d, by act %d: %s\n", rank, act, mismatch.what());
        MPI_Abort(stage.comm, EXIT_FAILURE);
    }
    doom.reach(acts);
    stage.close();
    doom.await();
}

} // namespace
} // namespace stress

int main(int count, char** words) {
    const char* rank = std::getenv("PMIX_RANK"); // The victim may have to die before it can ask MPI.
    if (count < 3 || !rank) {
        std::fputs("Usage: mpirun stress SEED ACTS [VICTIM]\n", stderr);
        return EXIT_FAILURE;
    }
    stress::perform(stress::Dice(std::stoull(words[1])), std::stoi(words[2]), std::stoi(rank),
                    count > 3 ? std::stoi(words[3]) : -1);
}
