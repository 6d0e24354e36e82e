#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <unistd.h>

#include <climits>

namespace {

std::vector<std::string> keys_of(MPI_Info info) {
    int count = 0;
    MPI_Info_get_nkeys(info, &count);
    std::vector<std::string> keys;
    for (const int index : ranks_below(count)) {
        std::array<char, MPI_MAX_INFO_KEY> key{};
        MPI_Info_get_nthkey(info, index, key.data());
        keys.emplace_back(key.data());
    }
    return keys;
}

} // namespace

TEST_CASE("info keys keep the order in which they were first set, and a duplicate is independent") {
    const OwnedInfo info = info_with({{"b", "1"}, {"a", ""}, {"B", " 3 "}, {"b", "4"}});
    OwnedInfo copy;
    MPI_Info_dup(info, copy.out());
    MPI_Info_delete(info, "a");

    CHECK(keys_of(info) == std::vector<std::string>{"b", "B"});
    CHECK(keys_of(copy) == std::vector<std::string>{"b", "a", "B"});
    CHECK(value_in(copy, "b") == "4");
    CHECK(value_in(copy, "a").empty());
    CHECK(value_in(copy, "B") == " 3 ");
}

TEST_CASE("MPI_Info_get_string counts the terminator, and writes no further than it may") {
    const OwnedInfo info = info_with({{"key", "value"}});
    const auto read = [&](const char* key, int length) {
        std::string buffer(8, '#');
        int found = -1;
        MPI_Info_get_string(info, key, &length, buffer.data(), &found);
        return std::to_string(found) + ' ' + std::to_string(length) + ' ' + buffer;
    };
    using namespace std::string_literals;
    CHECK(read("key", 0) == "1 6 ########");
    CHECK(read("key", 1) == "1 6 \0#######"s);
    CHECK(read("key", 5) == "1 6 valu\0###"s);
    CHECK(read("key", 8) == "1 6 value\0##"s);
    CHECK(read("other", 8) == "0 8 ########");
}

TEST_CASE("the deprecated info calls do not count the terminator") {
    const OwnedInfo info = info_with({{"key", "value"}});
    std::string buffer(5, '#');
    int length = -1;
    int found = 0;
    MPI_Info_get_valuelen(info, "key", &length, &found);
    CHECK(length == 5);
    MPI_Info_get(info, "key", 3, buffer.data(), &found);
    CHECK(buffer == std::string("val\0#", 5));
}

TEST_CASE_METHOD(ReturningErrors, "the longest key and value fit the standard's buffers, and longer ones are refused") {
    const std::string key(MPI_MAX_INFO_KEY - 1, 'k');
    const std::string value(MPI_MAX_INFO_VAL - 1, 'v');
    const OwnedInfo info = info_with({{key.c_str(), value.c_str()}});

    CHECK(class_of(MPI_Info_set(info, (key + 'k').c_str(), "")) == MPI_ERR_INFO_KEY);
    CHECK(class_of(MPI_Info_set(info, "", "")) == MPI_ERR_INFO_KEY);
    CHECK(class_of(MPI_Info_set(info, key.c_str(), (value + 'v').c_str())) == MPI_ERR_INFO_VALUE);
    CHECK(class_of(MPI_Info_delete(info, "absent")) == MPI_ERR_INFO_NOKEY);
    CHECK(class_of(MPI_Info_get_nthkey(info, 1, std::string(key).data())) == MPI_ERR_ARG);
    CHECK(keys_of(info) == std::vector{key});
    CHECK(value_in(info, key.c_str()) == value);
}

TEST_CASE_METHOD(ReturningErrors, "MPI_INFO_ENV says how the process was started, and cannot be freed") {
    std::array<char, PATH_MAX> directory{};
    REQUIRE(getcwd(directory.data(), directory.size()));
    CHECK(value_in(MPI_INFO_ENV, "command") == program_invocation_name);
    CHECK(value_in(MPI_INFO_ENV, "maxprocs") == std::to_string(size_of()));
    CHECK(value_in(MPI_INFO_ENV, "mpi_initial_errhandler") == "mpi_errors_are_fatal");
    CHECK(value_in(MPI_INFO_ENV, "wdir") == directory.data());

    MPI_Info environment = MPI_INFO_ENV;
    CHECK(class_of(MPI_Info_free(&environment)) == MPI_ERR_INFO);
}

TEST_CASE("MPI_Info_create_env describes the arguments that it is given") {
    std::array<std::string, 3> words{"model", "--steps", "10"};
    std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
    OwnedInfo info;
    MPI_Info_create_env(3, arguments.data(), info.out());
    CHECK(value_in(info, "command") == "model");
    CHECK(value_in(info, "argv") == "--steps 10");
    CHECK(value_in(info, "host") == value_in(MPI_INFO_ENV, "host"));
}
