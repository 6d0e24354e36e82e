#include "tool/tool.hpp"

#include <algorithm>
#include <stdexcept>

using Events = std::vector<Listener::Elements>;

namespace {

void make_a_call() {
    int is_inter = 0;
    MPI_Comm_test_inter(MPI_COMM_SELF, &is_inter);
}

} // namespace

TEST_CASE("the calls that signal handlers make deliver nothing") {
    Listener sent("message_sent");
    MPI_Send(nullptr, 0, MPI_INT, 0, 5, MPI_COMM_SELF);
    CHECK(rank_in(MPI_COMM_SELF) + size_of(MPI_COMM_SELF) == 1);
    CHECK(sent.events.empty());
    MPI_Recv(nullptr, 0, MPI_INT, 0, 5, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK(sent.events.size() == 1);
}

TEST_CASE("a message raises events at both ends") {
    const PrivateWorld world;
    const MPI_Count out = is_over_network(world.next) ? 1 : 0;
    const MPI_Count in = is_over_network(world.previous) ? 1 : 0;
    Listener sent("message_sent");
    Listener matched("message_matched");
    MPI_Count before = 0;
    MPI_Count after = 0;
    OK(MPI_T_source_get_timestamp(0, &before));
    double value = 0;
    MPI_Send(&value, 1, MPI_DOUBLE, world.next, 7, world);
    MPI_Recv(&value, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
    OK(MPI_T_source_get_timestamp(0, &after));
    CHECK(sent.finish() == Events{{world.next, 7, 8, 0, out, 0}});
    CHECK(matched.finish() == Events{{world.previous, 7, 8, 0, in, 0}});
    CHECK(std::ranges::is_sorted(std::array{before, sent.times.at(0), matched.times.at(0), after}));
    CHECK(sent.farewells == 1);
}

TEST_CASE("a message that finds no receive raises an event") {
    Listener unexpected("message_unexpected");
    MPI_Send(nullptr, 0, MPI_INT, 0, 5, MPI_COMM_SELF);
    MPI_Probe(0, 5, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Recv(nullptr, 0, MPI_INT, 0, 5, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    CHECK(std::ranges::count(unexpected.finish(), Listener::Elements{rank_in(), 5, 0, 0, 0, 0}) == 1);
}

TEST_CASE("collectives of every form begin and end") {
    const PrivateWorld world;
    const Meter count("collectives");
    Listener begins("collective_begin");
    Listener ends("collective_end");
    int sum = 1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, world);
    MPI_Ibcast(&sum, 1, MPI_INT, 0, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier_init(world, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; ++round) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    CHECK(sum == world.size);
    CHECK(count.read() == 4);
    const MPI_Count call = begins.finish().at(0)[3];
    const auto comm = reinterpret_cast<MPI_Count>(world.comm);
    CHECK(begins.events ==
          Events{{comm, 12, 0, call}, {comm, 1, 1, call + 1}, {comm, 0, 1, call + 2}, {comm, 0, 1, call + 3}});
    CHECK(ends.finish() == begins.events);
}

TEST_CASE("an event type describes its elements") {
    const Tool tool;
    int index = -1;
    OK(MPI_T_event_get_index("collective_end", &index));
    std::array<MPI_Datatype, 3> types{};
    std::array<MPI_Aint, 3> displacements{-1, -1, -1};
    int elements = 2;
    MPI_T_enum names = MPI_T_ENUM_NULL;
    MPI_Info info = MPI_INFO_NULL;
    OK(MPI_T_event_get_info(index, nullptr, nullptr, nullptr, types.data(), displacements.data(), &elements, &names,
                            &info, nullptr, nullptr, nullptr));
    OK(MPI_Info_free(&info));
    CHECK(elements == 4);
    CHECK(types[1] == MPI_COUNT);
    CHECK(displacements == std::array<MPI_Aint, 3>{0, 8, -1});
    std::array<char, 16> name{};
    int length = name.size();
    OK(MPI_T_enum_get_item(names, 1, nullptr, name.data(), &length));
    CHECK(std::string(name.data()) == "operation");
}

TEST_CASE("the next call delivers events to the least safe callback, which may call MPI") {
    Listener listener("message_sent", MPI_T_CB_REQUIRE_THREAD_SAFE);
    int unwanted = 0;
    const auto count = [](MPI_T_event_instance, MPI_T_event_registration, MPI_T_cb_safety, void* calls) {
        ++*static_cast<int*>(calls);
    };
    OK(MPI_T_event_register_callback(listener.registration, MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE, MPI_INFO_NULL,
                                     &unwanted, count));
    MPI_T_event_instance stale = nullptr;
    MPI_Count tag = -1;
    int source = -1;
    listener.also = [&](MPI_T_event_instance instance) {
        stale = instance;
        OK(MPI_T_event_read(instance, 1, &tag));
        OK(MPI_T_event_get_source(instance, &source));
        CHECK(MPI_T_event_read(instance, 6, &tag) == MPI_T_ERR_INVALID_INDEX);
        CHECK(size_of(MPI_COMM_SELF) == 1);
    };
    send_to_self(8, 3);
    make_a_call();
    CHECK(tag == 3);
    CHECK(source == 0);
    CHECK(unwanted == 0);
    CHECK(MPI_T_event_read(stale, 0, &tag) == MPI_T_ERR_INVALID_HANDLE);

    OK(MPI_T_event_register_callback(listener.registration, MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_INFO_NULL, nullptr,
                                     nullptr));
    send_to_self(8);
    CHECK(listener.finish().size() == 1);
    CHECK(unwanted == 1);
}

TEST_CASE("events that overflow the buffer are reported as dropped") {
    constexpr int sends = 70'000;
    Listener listener("message_sent");
    OK(MPI_T_event_set_dropped_handler(listener.registration,
                                       [](MPI_Count count, MPI_T_event_registration, int, MPI_T_cb_safety, void* self) {
                                           static_cast<Listener*>(self)->dropped += count;
                                       }));
    listener.also = [&](MPI_T_event_instance) { // Nothing is delivered while a callback runs.
        for (int send = 0; listener.events.size() == 1 && send < sends; ++send)
            send_to_self(8);
    };
    send_to_self(8);
    make_a_call();
    CHECK(listener.finish().size() == 1 + 65'536);
    CHECK(listener.dropped == sends - 65'536);
}

TEST_CASE("a callback may free its own registration") {
    Listener listener("message_sent");
    listener.also = [&](MPI_T_event_instance) {
        listener.finish();
        CHECK(listener.farewells == 0);
    };
    send_to_self(8);
    send_to_self(8);
    CHECK(listener.farewells == 1);
    CHECK(listener.events.size() == 1);
}

TEST_CASE("a callback's exception leaves the call that delivers the event") {
    Listener listener("message_sent");
    listener.also = [](MPI_T_event_instance) { throw std::range_error("from the tool"); };
    send_to_self(8);
    CHECK_THROWS_AS(make_a_call(), std::range_error);
    CHECK(listener.finish().size() == 1);
}

TEST_CASE("bad arguments for events return their codes") {
    Listener listener("sleep_end");
    MPI_T_event_registration registration = listener.registration;
    MPI_Count time = 0;
    MPI_Info info = MPI_INFO_NULL;
    CHECK(MPI_T_source_get_timestamp(1, &time) == MPI_T_ERR_INVALID_INDEX);
    CHECK(MPI_T_event_handle_alloc(99, nullptr, MPI_INFO_NULL, &registration) == MPI_T_ERR_INVALID_INDEX);
    CHECK(MPI_T_event_get_timestamp(nullptr, &time) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_event_callback_set_info(registration, MPI_T_cb_safety(1), info) == MPI_T_ERR_INVALID);
    OK(MPI_T_event_handle_get_info(registration, &info));
    OK(MPI_T_event_handle_set_info(registration, info));
    MPI_Info freed = info;
    OK(MPI_Info_free(&info));
    CHECK(MPI_T_event_handle_set_info(registration, freed) == MPI_T_ERR_INVALID);
    listener.finish();
    CHECK(MPI_T_event_set_dropped_handler(registration, nullptr) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_event_handle_free(registration, nullptr, nullptr) == MPI_T_ERR_INVALID_HANDLE);
}
