#include "tool/tool.hpp"

#include <algorithm>
#include <numeric>

TEST_CASE("every control variable is found by its name, and can be read") {
    const Tool tool;
    int count = 0;
    OK(MPI_T_cvar_get_num(&count));
    CHECK(count > 40);
    for (int index = 0; index < count; ++index) {
        std::array<char, 64> name{};
        int length = name.size();
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_T_enum choices = MPI_T_ENUM_NULL;
        OK(MPI_T_cvar_get_info(index, name.data(), &length, nullptr, &type, &choices, nullptr, nullptr, nullptr,
                               nullptr));
        const Control control(name.data());
        CHECK(control.index == index);
        CHECK((choices != MPI_T_ENUM_NULL) == (type == MPI_INT));
        std::vector<MPI_Count> room(control.count);
        OK(MPI_T_cvar_read(control.handle, room.data()));
    }
    CHECK(Control("COHORT_TUNE_EAGER_LIMIT").read() == 32768);
    CHECK(Control("COHORT_UNEXPECTED_LIMIT").read() == 64 << 20);
}

TEST_CASE("a string is cut to fit, and its whole length is returned") {
    const Control control("COHORT_BACKTRACE");
    const auto name_with = [&](char* buffer, int length) {
        OK(MPI_T_cvar_get_info(control.index, buffer, &length, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                               nullptr));
        return length;
    };
    std::string buffer = "........";
    CHECK(name_with(nullptr, 5) == 17);
    CHECK(name_with(buffer.data(), 0) == 17);
    CHECK(buffer == "........");
    CHECK(name_with(buffer.data(), 4) == 17);
    CHECK(buffer == std::string("COH\0....", 8));
}

TEST_CASE("an enumeration names a setting's choices") {
    const Control control("COHORT_DEADLOCK_DETECTION");
    MPI_T_enum choices = MPI_T_ENUM_NULL;
    int scope = 0;
    OK(MPI_T_cvar_get_info(control.index, nullptr, nullptr, nullptr, nullptr, &choices, nullptr, nullptr, nullptr,
                           &scope));
    CHECK(scope == MPI_T_SCOPE_READONLY);
    int count = 0;
    OK(MPI_T_enum_get_info(choices, &count, nullptr, nullptr));
    CHECK(count == 2);
    std::array<char, 8> name{};
    int length = name.size();
    int value = -1;
    OK(MPI_T_enum_get_item(choices, 1, &value, name.data(), &length));
    CHECK(std::string(name.data()) == "on");
    CHECK(control.read<int>() == value);
    CHECK(MPI_T_enum_get_item(choices, 2, &value, nullptr, nullptr) == MPI_T_ERR_INVALID_INDEX);
    CHECK(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &count, nullptr, nullptr) == MPI_T_ERR_INVALID_HANDLE);
}

TEST_CASE("a written eager limit changes the protocol at once") {
    const Control limit("COHORT_TUNE_EAGER_LIMIT");
    const Meter rendezvous("rendezvous_sends");
    send_to_self(16384);
    CHECK(rendezvous.read() == 0);
    OK(limit.write(8192));
    CHECK(limit.read() == 8192);
    send_to_self(16384);
    CHECK(rendezvous.read() == 1);
    OK(limit.write(32768));
}

TEST_CASE("a write that cannot take effect is refused, and changes nothing") {
    const Control limit("COHORT_TUNE_EAGER_LIMIT");
    CHECK(limit.write(100) == MPI_T_ERR_INVALID);
    CHECK(limit.write(-1) == MPI_T_ERR_INVALID);
    CHECK(limit.read() == 32768);
    CHECK(Control("COHORT_TRANSPORT").write(0) == MPI_T_ERR_CVAR_SET_NEVER);
    CHECK(Control("COHORT_TUNE_OFI_POSTED_RECEIVES").write(16) == MPI_T_ERR_CVAR_SET_NEVER);
}

TEST_CASE("a collective's threshold changes only between collectives") {
    const PrivateWorld world;
    const Control threshold("COHORT_TUNE_COLL_SHORT_BYTES");
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(world, &barrier);
    CHECK(threshold.write(0) == MPI_T_ERR_CVAR_SET_NOT_NOW);
    MPI_Wait(&barrier, MPI_STATUS_IGNORE);
    OK(threshold.write(0));
    CHECK(threshold.read() == 0);
    OK(threshold.write(16384));
}

TEST_CASE("between collectives every rank may write a threshold, whatever else is under way") {
    const PrivateWorld world;
    const Control threshold("COHORT_TUNE_COLL_SHORT_BYTES");
    std::vector<int> values(25'000);
    std::vector<int> awaited(values.size());
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create_dynamic(MPI_INFO_NULL, world, &window);
    MPI_Request receive = MPI_REQUEST_NULL;
    const auto count = static_cast<int>(values.size());
    MPI_Irecv(awaited.data(), count, MPI_INT, world.previous, 0, world, &receive);
    for (int round = 0; round < 20; ++round) {
        OK(threshold.write(round % 2 == 0 ? 1 << 20 : 16384));
        std::ranges::fill(values, 1);
        MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_INT, MPI_SUM, world);
        CHECK(std::ranges::count(values, world.size) == count);
    }
    MPI_Send(values.data(), count, MPI_INT, world.next, 0, world);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Win_free(&window);
}

TEST_CASE("bad arguments for control variables return their codes") {
    Control control("COHORT_TUNE_SPIN_POLLS");
    int number = 0;
    MPI_Count value = 0;
    MPI_T_cvar_handle handle = control.handle;
    CHECK(MPI_T_cvar_get_num(nullptr) == MPI_T_ERR_INVALID);
    CHECK(MPI_T_cvar_get_index(nullptr, &number) == MPI_T_ERR_INVALID);
    CHECK(MPI_T_cvar_get_index("COHORT_", &number) == MPI_T_ERR_INVALID_NAME);
    CHECK(MPI_T_cvar_handle_alloc(-1, nullptr, &handle, &number) == MPI_T_ERR_INVALID_INDEX);
    CHECK(MPI_T_cvar_handle_alloc(1000, nullptr, &handle, &number) == MPI_T_ERR_INVALID_INDEX);
    CHECK(MPI_T_cvar_read(handle, nullptr) == MPI_T_ERR_INVALID);
    OK(MPI_T_cvar_handle_free(&control.handle));
    CHECK(control.handle == MPI_T_CVAR_HANDLE_NULL);
    CHECK(MPI_T_cvar_read(handle, &value) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_cvar_handle_free(&handle) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(message_of(MPI_T_ERR_INVALID_HANDLE) == "no such handle (MPI_T_ERR_INVALID_HANDLE)");
}

TEST_CASE("each variable, event and subcategory is in exactly one category") {
    const Tool tool;
    int categories = 0;
    OK(MPI_T_category_get_num(&categories));
    const auto check = [&](auto get_count, auto get_members, int first) {
        int count = 0;
        OK(get_count(&count));
        std::vector<int> found;
        for (int category = 0; category < categories; ++category) {
            std::vector<int> members(count, -1);
            OK(get_members(category, count, members.data()));
            std::ranges::copy_if(members, std::back_inserter(found), [](int member) { return member >= 0; });
        }
        std::ranges::sort(found);
        std::vector<int> expected(count - first);
        std::iota(expected.begin(), expected.end(), first);
        CHECK(found == expected);
        CHECK(get_members(categories, 0, nullptr) == MPI_T_ERR_INVALID_INDEX);
        CHECK(get_members(0, -1, nullptr) == MPI_T_ERR_INVALID);
    };
    check(MPI_T_cvar_get_num, MPI_T_category_get_cvars, 0);
    check(MPI_T_pvar_get_num, MPI_T_category_get_pvars, 0);
    check(MPI_T_event_get_num, MPI_T_category_get_events, 0);
    check(MPI_T_category_get_num, MPI_T_category_get_categories, 1);

    int index = -1;
    int events = 0;
    OK(MPI_T_category_get_index("collectives", &index));
    OK(MPI_T_category_get_num_events(index, &events));
    CHECK(events == 2);
    std::array<int, 2> members{-1, -1};
    OK(MPI_T_category_get_categories(0, 1, members.data()));
    CHECK(members == std::array{1, -1});
}
