/// Sessions, on four ranks that call MPI_Init only in the last case. test_process_sets.py runs the hidden cases.
#include "support/handles.hpp"
#include "support/mpi_test.hpp"
#include "support/runner.hpp"

#include <algorithm>
#include <cstdio>
#include <thread>

namespace {

struct Session : Owned<MPI_Session, MPI_Session_finalize> {
    explicit Session(MPI_Errhandler handler = MPI_ERRORS_RETURN, MPI_Info info = MPI_INFO_NULL)
        : Owned(MPI_SESSION_NULL) {
        MPI_Session_init(info, handler, out());
    }

    OwnedGroup group(const char* name = "mpi://WORLD") const {
        OwnedGroup group;
        MPI_Group_from_session_pset(*this, name, group.out());
        return group;
    }

    int world_rank() const {
        int rank = -1;
        MPI_Group_rank(group(), &rank);
        return rank;
    }

    std::string thread_level() const {
        OwnedInfo used;
        MPI_Session_get_info(*this, used.out());
        return value_in(used, "thread_level");
    }

    std::vector<std::string> set_names() const {
        int count = 0;
        MPI_Session_get_num_psets(*this, MPI_INFO_NULL, &count);
        std::vector<std::string> names;
        for (const int index : ranks_below(count)) {
            std::array<char, MPI_MAX_PSET_NAME_LEN> name{};
            int length = name.size();
            MPI_Session_get_nth_pset(*this, MPI_INFO_NULL, index, &length, name.data());
            names.emplace_back(name.data());
        }
        return names;
    }
};

OwnedComm comm_of(MPI_Group group, const std::string& tag = "test", MPI_Errhandler handler = MPI_ERRORS_ARE_FATAL) {
    OwnedComm comm;
    MPI_Comm_create_from_group(group, tag.c_str(), MPI_INFO_NULL, handler, comm.out());
    return comm;
}

/// Opens a session, and says which world ranks answer on a communicator of `ranks`.
Ranks meet(const Ranks& ranks, const std::string& tag = "test") {
    const Session session(MPI_ERRORS_ARE_FATAL, info_with({{"thread_level", "MPI_THREAD_MULTIPLE"}}));
    return gathered(session.world_rank(), comm_of(subgroup(session.group(), ranks), tag));
}

std::string handled;

template <typename Handle, char mark>
void note_error(Handle* /*handle*/, int* /*code*/, ...) {
    handled += mark;
}

} // namespace

TEST_CASE("the built-in process sets hold the job, the caller and its host") {
    const Session session;
    const OwnedGroup world = session.group();
    CHECK(session.set_names() == std::vector<std::string>{"mpi://WORLD", "mpi://SELF", "mpix://SHARED"});
    CHECK(ranks_in(world, session.group("mpi://world")) == ranks_below(4));
    CHECK(ranks_in(world, session.group("mpi://SELF")) == Ranks{session.world_rank()});

    OwnedComm host;
    MPI_Comm_split_type(comm_of(world), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, host.out());
    CHECK(ranks_in(world, session.group("mpix://SHARED")) == gathered(session.world_rank(), host));

    OwnedInfo info;
    MPI_Session_get_pset_info(session, "mpi://WORLD", info.out());
    CHECK(value_in(info, "mpi_size") == "4");
}

TEST_CASE("a process set's name comes whole, as a terminated prefix, or not at all") {
    const Session session;
    const auto read = [&](int length) {
        std::string buffer(13, '#');
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, buffer.data());
        return std::to_string(length) + ' ' + buffer;
    };
    using namespace std::string_literals;
    CHECK(read(0) == "12 #############");
    CHECK(read(1) == "12 \0############"s);
    CHECK(read(11) == "12 mpi://WORL\0##"s);
    CHECK(read(13) == "12 mpi://WORLD\0#"s);

    int length = 0;
    CHECK(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &length, nullptr) == MPI_SUCCESS);
    CHECK(length == 11);
    CHECK(class_of(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &length, nullptr)) == MPI_ERR_ARG);
}

TEST_CASE("a bad index or an unknown name is an error that says what there is") {
    const Session session;
    int length = 0;
    MPI_Group group = MPI_GROUP_NULL;
    CHECK(class_of(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, -1, &length, nullptr)) == MPI_ERR_ARG);
    CHECK(message_of(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 3, &length, nullptr)) ==
          "MPI_Session_get_nth_pset: n is 3, but this process belongs to process sets 0-2 (MPI_ERR_ARG)");
    CHECK(message_of(MPI_Group_from_session_pset(session, "land", &group)) ==
          "MPI_Group_from_session_pset: there is no process set \"land\"; this job has mpi://WORLD, mpi://SELF, "
          "mpix://SHARED (MPI_ERR_ARG)");
}

TEST_CASE("a session reports the thread level that it was asked for, and refuses one that does not exist") {
    const char* level = GENERATE("MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_MULTIPLE");
    CHECK(Session(MPI_ERRORS_RETURN, info_with({{"thread_level", level}})).thread_level() == level);

    MPI_Session none = MPI_SESSION_NULL;
    CHECK(class_of(MPI_Session_init(info_with({{"thread_level", "many"}}), MPI_ERRORS_RETURN, &none)) ==
          MPI_ERR_INFO_VALUE);
    CHECK(none == MPI_SESSION_NULL);
}

TEST_CASE("an error goes to the group's session, to the communicator, or to the constructor's handler") {
    MPI_Errhandler of_session = MPI_ERRHANDLER_NULL;
    MPI_Errhandler of_comm = MPI_ERRHANDLER_NULL;
    MPI_Errhandler of_call = MPI_ERRHANDLER_NULL;
    MPI_Session_create_errhandler(note_error<MPI_Session, 's'>, &of_session);
    const Session other(MPI_ERRORS_ARE_FATAL);
    const Session session(of_session);
    MPI_Comm_create_errhandler(note_error<MPI_Comm, 'c'>, &of_comm);
    MPI_Comm_create_errhandler(note_error<MPI_Comm, 'a'>, &of_call);
    const OwnedComm comm = comm_of(session.group(), "errors", of_comm);

    MPI_Comm result = MPI_COMM_NULL;
    MPI_Group_size(subgroup(session.group(), {1, 0}), nullptr);
    MPI_Group_size(group_of(comm), nullptr);
    MPI_Comm_size(comm, nullptr);
    MPI_Comm_create_from_group(session.group(), nullptr, MPI_INFO_NULL, of_call, &result);
    MPI_Intercomm_create_from_groups(session.group(), 4, session.group(), 0, "", MPI_INFO_NULL, of_call, &result);
    CHECK(handled == "sscaa");

    for (MPI_Errhandler* handler : {&of_session, &of_comm, &of_call})
        MPI_Errhandler_free(handler);
}

TEST_CASE("the longest string tag works, and a longer one is refused") {
    const Session session;
    const std::string tag(MPI_MAX_STRINGTAG_LEN - 1, 't');
    CHECK(size_of(comm_of(session.group(), tag)) == 4);
    MPI_Comm result = MPI_COMM_NULL;
    CHECK(message_of(MPI_Comm_create_from_group(session.group(), (tag + 't').c_str(), MPI_INFO_NULL, MPI_ERRORS_RETURN,
                                                &result))
              .ends_with("stringtag has 1024 characters, but must have at most 1023 (MPI_ERR_ARG)"));
}

TEST_CASE("ranks open different numbers of sessions, and disjoint and successive groups share a tag") {
    const int rank = Session().world_rank();
    for (int round = 0; round < 3 * rank; ++round)
        REQUIRE(meet({rank}) == Ranks{rank});
    const Ranks pair = rank < 2 ? Ranks{1, 0} : Ranks{2, 3};
    for (int round = 0; round < (rank < 2 ? 5 : 50); ++round)
        REQUIRE(meet(pair) == pair);
    CHECK(meet({3, 0, 2, 1}) == Ranks{3, 0, 2, 1});
}

TEST_CASE("threads open sessions and build communicators of one group at once, and their tags never mix") {
    const OwnedInfo threaded = info_with({{"thread_level", "MPI_THREAD_MULTIPLE"}});
    const Session outer(MPI_ERRORS_ARE_FATAL, threaded);
    std::array<int, 4> right_rounds{};
    std::array<std::thread, 4> threads;
    for (int started = 0; started < 4; ++started) {
        threads[started] = std::thread([&, index = (started + outer.world_rank()) % 4] {
            for (int round = 0; round < 20; ++round) {
                const Session session(MPI_ERRORS_ARE_FATAL, threaded);
                right_rounds[index] +=
                    gathered(index, comm_of(session.group(), std::to_string(index))) == Ranks(4, index);
            }
        });
    }
    for (std::thread& thread : threads)
        thread.join();
    CHECK(right_rounds == std::array{20, 20, 20, 20});
}

TEST_CASE("finalizing a session completes the sends whose requests were freed, while another stays open") {
    const Session staying;
    constexpr int count = 1'000'000;
    std::vector<int> data(count, 7);
    {
        const Session session;
        const OwnedComm comm = comm_of(session.group());
        MPI_Request request = MPI_REQUEST_NULL;
        if (session.world_rank() == 0) {
            MPI_Isend(data.data(), count, MPI_INT, 1, 0, comm, &request);
            MPI_Request_free(&request);
        } else if (session.world_rank() == 1) {
            data.assign(count, 0);
            MPI_Recv(data.data(), count, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
            CHECK(std::count(data.begin(), data.end(), 7) == count);
        }
    }
    std::fill(data.begin(), data.end(), -1);
}

TEST_CASE("sessions work before, during and after the world model") {
    const Session before;
    const OwnedComm early = comm_of(before.group());
    int flag = -1;
    MPI_Initialized(&flag);
    CHECK(flag == 0);
    CHECK(before.thread_level() == "MPI_THREAD_SERIALIZED");

    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
    CHECK(Session().thread_level() == "MPI_THREAD_MULTIPLE");
    CHECK(meet({0, 1, 2, 3}) == gathered(rank_in(), MPI_COMM_WORLD));
    MPI_Finalize();

    CHECK(gathered(before.world_rank(), early) == ranks_below(4));
    CHECK(meet({2, 0, 3, 1}) == Ranks{2, 0, 3, 1});
}

TEST_CASE("ranks 0 and 1 make a communicator without the others", "[.pair]") {
    REQUIRE(meet({0, 1}) == Ranks{0, 1});
    std::puts("the pair is done");
    std::fflush(stdout);
}

TEST_CASE("all four ranks make a communicator", "[.all]") {
    CHECK(meet({0, 1, 2, 3}) == ranks_below(4));
}

TEST_CASE("ranks 0, 1 and 3 are the ocean, rank 2 is the air, and rank 4 is neither", "[.sets]") {
    const Session session;
    const int rank = session.world_rank();
    std::vector<std::string> own{"mpi://WORLD", "mpi://SELF", "mpix://SHARED"};
    if (rank != 4)
        own.emplace_back(rank == 2 ? "air" : "ocean");
    CHECK(session.set_names() == own);
    CHECK(ranks_in(session.group(), session.group("ocean")) == Ranks{0, 1, 3});
    CHECK(ranks_in(session.group(), session.group("air")) == Ranks{2});
    CHECK(session.group("OCEAN").is_null());
    OwnedInfo info;
    MPI_Session_get_pset_info(session, "ocean", info.out());
    CHECK(value_in(info, "mpi_size") == "3");

    const OwnedComm world = comm_of(session.group());
    const auto split_by = [&](const char* name) {
        OwnedComm part;
        MPI_Comm_split_type(world, MPI_COMM_TYPE_RESOURCE_GUIDED, -rank, info_with({{"mpi_pset_name", name}}),
                            part.out());
        return gathered(rank, part);
    };
    const Ranks ocean = rank == 2 || rank == 4 ? Ranks{} : Ranks{3, 1, 0};
    CHECK(split_by("ocean") == ocean);
    CHECK(split_by(rank == 2 ? "air" : rank == 4 ? "mpi://SELF" : "ocean") == (ocean.empty() ? Ranks{rank} : ocean));
    CHECK(split_by("mpi://SELF") == Ranks{rank});
    CHECK(split_by("land").empty());

    int* program = nullptr;
    int found = 0;
    MPI_Comm_get_attr(world, MPI_APPNUM, &program, &found);
    CHECK(*program == std::max(rank - 1, 0));
}

int main(int argc, char** argv) {
    if (run_test_cases(argc, argv) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
}
