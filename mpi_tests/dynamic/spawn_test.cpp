/// The children run the very case that has spawned them, and their failure fails the job.
#include "dynamic/ordinary_peers.hpp"
#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <climits>
#include <filesystem>
#include <thread>

namespace {

const std::string program = std::filesystem::read_symlink("/proc/self/exe");

MPI_Comm parent() {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_get_parent(&comm);
    return comm;
}

/// Those that make a child run the current case.
struct ChildArguments {
    std::array<std::string, 4> words{"--thread-multiple", '"' + Catch::getResultCapture().getCurrentTestName() + '"',
                                     "--reporter", "compact"};
    mutable std::array<char*, 5> pointers{words[0].data(), words[1].data(), words[2].data(), words[3].data(), nullptr};
};

MPI_Comm spawn(int children, MPI_Comm comm = MPI_COMM_WORLD, MPI_Info info = MPI_INFO_NULL,
               const ChildArguments& arguments = {}) {
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Comm_spawn(program.c_str(), arguments.pointers.data(), children, info, size_of(comm) - 1, comm, &inter,
                   MPI_ERRCODES_IGNORE);
    return inter;
}

/// The intercommunicator between the job and its children, on either side.
struct Family {
    explicit Family(int children) : inter(is_child ? parent() : spawn(children)) {}

    const bool is_child = parent() != MPI_COMM_NULL;
    MPI_Comm inter;
};

OwnedComm merged(MPI_Comm inter, bool high) {
    OwnedComm result;
    MPI_Intercomm_merge(inter, high, result.out());
    return result;
}

int remote_size(MPI_Comm inter) {
    int size = -1;
    MPI_Comm_remote_size(inter, &size);
    return size;
}

int attribute(int key) {
    int* value = nullptr;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, static_cast<void*>(&value), &found);
    return found ? *value : -1;
}

bool mentions(int code, const std::string& text) {
    UNSCOPED_INFO(message_of(code));
    return message_of(code).find(text) != std::string::npos;
}

} // namespace

TEST_CASE("parents and children are ordinary peers") {
    Family family(3);
    CHECK(gathered(rank_in(), family.inter) == ranks_below(remote_size(family.inter)));
    if (family.is_child) {
        CHECK(size_of() == 3);
        CHECK(attribute(MPI_UNIVERSE_SIZE) >= size_of() + remote_size(family.inter));
        std::array<char, MPI_MAX_OBJECT_NAME> name{};
        int length = 0;
        MPI_Comm_get_name(family.inter, name.data(), &length);
        CHECK(std::string(name.data()) == "MPI_COMM_PARENT");
    }
    peers::check_all(merged(family.inter, family.is_child));
    MPI_Comm_disconnect(&family.inter);
    CHECK(parent() == MPI_COMM_NULL);
}

TEST_CASE("a merged communicator can be disconnected and so can its parts") {
    Family family(2);
    OwnedComm all = merged(family.inter, family.is_child);
    MPI_Comm_free(&family.inter);
    CHECK(parent() == MPI_COMM_NULL);
    OwnedComm half;
    MPI_Comm_split(all, rank_in(all) % 2, -rank_in(all), half.out());
    MPI_Comm_disconnect(all.out());
    peers::check_all(half);
    MPI_Comm_disconnect(half.out());
}

TEST_CASE("a group keeps its foreign members after the disconnect") {
    Family family(2);
    OwnedComm all = merged(family.inter, family.is_child);
    const OwnedGroup group = group_of(all);
    MPI_Comm_disconnect(all.out());
    MPI_Comm_disconnect(&family.inter);
    OwnedComm again;
    MPI_Comm_create_from_group(group, "again", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, again.out());
    peers::check_all(again);
    CHECK(size_of(again) > size_of());
    MPI_Comm_disconnect(again.out());
}

TEST_CASE("a disconnect does not wait for children that have finalized") {
    Family family(2);
    MPI_Barrier(family.inter);
    if (!family.is_child) {
        MPI_Comm_disconnect(&family.inter);
        CHECK(family.inter == MPI_COMM_NULL);
    }
}

TEST_CASE("a child that finalizes waits for a receive that it has freed") {
    static std::vector<int> message(300'000); // The child's must outlast the case.
    Family family(1);
    if (family.is_child) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(message.data(), static_cast<int>(message.size()), MPI_INT, 0, 0, family.inter, &request);
        MPI_Request_free(&request);
        return;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (rank_in() == 0)
        CHECK(MPI_Ssend(message.data(), static_cast<int>(message.size()), MPI_INT, 0, 0, family.inter) == MPI_SUCCESS);
    MPI_Comm_free(&family.inter);
}

TEST_CASE("children spawn and all three generations meet") {
    const bool is_first = parent() == MPI_COMM_NULL;
    const bool is_last = std::getenv("IS_GRANDCHILD") != nullptr;
    MPI_Comm elders = is_first ? spawn(2) : parent();
    OwnedComm two = merged(elders, !is_first);
    if (is_last) {
        CHECK(size_of() == 1);
        peers::check_all(two);
    } else {
        MPI_Comm youngest = spawn(1, two, info_with({{"env", "IS_GRANDCHILD=yes"}})); // Its root is a child.
        const OwnedComm three = merged(youngest, false);
        CHECK(size_of(three) == size_of(two) + 1);
        peers::check_all(three);
        MPI_Comm_free(&youngest);
    }
    MPI_Comm_free(&elders);
}

TEST_CASE("two unrelated families meet through a third") {
    constexpr int tag = 5;
    OwnedComm bridge;
    if (parent() != MPI_COMM_NULL && size_of() == 1) { // The second family has never heard of the first.
        const OwnedComm with_parents = merged(parent(), true);
        MPI_Intercomm_create(MPI_COMM_WORLD, 0, with_parents, 0, tag, bridge.out());
    } else if (parent() != MPI_COMM_NULL) {
        MPI_Intercomm_create(merged(parent(), true), 0, MPI_COMM_NULL, 0, tag, bridge.out());
    } else {
        MPI_Comm first = spawn(2);
        MPI_Comm second = spawn(1);
        const OwnedComm with_first = merged(first, false);
        const OwnedComm with_second = merged(second, false);
        MPI_Intercomm_create(with_first, 0, with_second, size_of(), tag, bridge.out());
        MPI_Comm_free(&first);
        MPI_Comm_free(&second);
    }
    CHECK(gathered(rank_in(bridge), bridge) == ranks_below(remote_size(bridge)));
    peers::check_all(merged(bridge, size_of(bridge) == 1));
}

TEST_CASE("several programs get their own numbers and directories and variables") {
    MPI_Comm inter = parent();
    if (inter == MPI_COMM_NULL) {
        std::string path = program;
        std::string name = std::filesystem::path(program).filename();
        const std::string folders = "/nowhere:" + std::filesystem::path(program).parent_path().string();
        ChildArguments arguments;
        std::array commands{path.data(), path.data(), name.data()};
        std::array argvs{arguments.pointers.data(), arguments.pointers.data(), arguments.pointers.data()};
        const std::array counts{1, 0, 4};
        const OwnedInfo first = info_with({{"wdir", "/"}, {"env", "A=1\nB=two words"}});
        const OwnedInfo last = info_with({{"path", folders.c_str()}, {"soft", "2:6:3,1"}, {"env", "A=3"}});
        const std::array<MPI_Info, 3> infos{first, MPI_INFO_NULL, last};
        Ranks codes(6, -1);
        const bool is_root = rank_in() == 0;
        MPI_Comm_spawn_multiple(is_root ? 3 : -1, is_root ? commands.data() : nullptr, argvs.data(), counts.data(),
                                infos.data(), 0, MPI_COMM_WORLD, &inter, codes.data());
        CHECK(codes == Ranks{MPI_SUCCESS, MPI_SUCCESS, MPI_SUCCESS, MPI_ERR_SPAWN, MPI_ERR_SPAWN, -1});
        CHECK(gathered(0, inter) == Ranks{0, 2, 2});
    } else {
        gathered(attribute(MPI_APPNUM), inter);
        const auto variable = [](const char* name) { return std::string(std::getenv(name) ? std::getenv(name) : ""); };
        CHECK(variable("A") == (rank_in() == 0 ? "1" : "3"));
        CHECK(variable("B") == (rank_in() == 0 ? "two words" : ""));
        CHECK((std::filesystem::current_path() == "/") == (rank_in() == 0));
    }
    MPI_Comm_disconnect(&inter);
}

TEST_CASE_METHOD(ReturningErrors, "a spawn that fails is an error on every rank") {
    MPI_Comm inter = MPI_COMM_WORLD;
    Ranks codes(2, -1);
    const auto attempt = [&](const char* command, int count, MPI_Info info = MPI_INFO_NULL) {
        return MPI_Comm_spawn(command, MPI_ARGV_NULL, count, info, 0, MPI_COMM_WORLD, &inter, codes.data());
    };
    for (const auto& [command, reason] :
         {std::pair{"./no such program", "No such file"}, {"true", "without"}, {"false", "exited with status 1"}}) {
        const int code = attempt(command, 2);
        CHECK(class_of(code) == MPI_ERR_SPAWN);
        CHECK(mentions(code, reason));
        CHECK(inter == MPI_COMM_NULL);
        CHECK(codes == Ranks{MPI_ERR_SPAWN, MPI_ERR_SPAWN});
    }
    CHECK(mentions(attempt("true", 1, info_with({{"host", "a;b"}})), "is not a host name"));
    CHECK(class_of(attempt("true", 1, info_with({{"soft", "2:4"}}))) == MPI_ERR_SPAWN);
    CHECK(class_of(attempt("true", 1, info_with({{"soft", "many"}}))) == MPI_ERR_INFO_VALUE);
    CHECK(class_of(attempt("true", 1, info_with({{"env", "A"}}))) == MPI_ERR_INFO_VALUE);
    CHECK(class_of(attempt(nullptr, 1)) == MPI_ERR_ARG);
    CHECK(class_of(attempt("true", 0)) == MPI_ERR_ARG);
    CHECK(class_of(attempt("true", -1)) == MPI_ERR_ARG);
    CHECK(class_of(attempt("true", INT_MAX)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Comm_spawn("true", MPI_ARGV_NULL, 1, MPI_INFO_NULL, size_of(), MPI_COMM_WORLD, &inter,
                                  MPI_ERRCODES_IGNORE)) == MPI_ERR_ROOT);
    peers::check_all(MPI_COMM_WORLD);
}

TEST_CASE("threads spawn at the same time", "[.threads]") {
    const auto talk = [](MPI_Comm inter, bool is_child) {
        peers::check_all(merged(inter, is_child));
        MPI_Comm_disconnect(&inter);
    };
    if (parent() != MPI_COMM_NULL)
        return talk(parent(), true);
    std::array<OwnedComm, 3> comms;
    std::array<ChildArguments, 3> arguments;
    for (OwnedComm& comm : comms)
        MPI_Comm_dup(MPI_COMM_WORLD, comm.out());
    std::vector<std::jthread> threads;
    threads.reserve(comms.size());
    for (std::size_t index = 0; index < comms.size(); ++index)
        threads.emplace_back([&, index] { talk(spawn(1, comms[index], MPI_INFO_NULL, arguments[index]), false); });
}
