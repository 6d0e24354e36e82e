#include "dynamic/port_name.hpp"
#include "dynamic/spawn_hints.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/options.hpp"
#include "mpirun/slots.hpp"
#include "support/catch.hpp"

#include <fmt/core.h>

#include <random>

namespace cohort {
namespace {

tools::Slots slots_after(const Fields& command_line) {
    return tools::Slots(tools::parse_command_line(command_line));
}

} // namespace

TEST_CASE("a soft list gives the largest of its numbers that maxprocs allows") {
    std::mt19937 random(5);
    const auto small = [&] { return static_cast<int>(random() % 25) - 6; };
    for (int round = 0; round < 5000; ++round) {
        const std::array numbers{small(), small(), small() / 4, small(), std::abs(small())};
        const auto [first, last, step, single, most] = numbers;
        if (step == 0)
            continue;
        int expected = single <= most ? single : -1;
        for (int number = first; step > 0 ? number <= last : number >= last; number += step)
            expected = std::max(expected, number <= most ? number : -1);
        const std::string list = fmt::format("{}:{}:{}, {}", first, last, step, single);
        CAPTURE(list, numbers);
        if (expected < 0)
            REQUIRE_THROWS_AS(largest_in_soft_list(list, numbers.back()), Error);
        else
            REQUIRE(largest_in_soft_list(list, numbers.back()) == expected);
    }
    CHECK(largest_in_soft_list("1:2147483647", 9) == 9);
    for (const char* malformed : {"1:", ":2", "1:2:0", "1:2:3:4", "1 2", "x", "1:99999999999"})
        CHECK_THROWS_AS(largest_in_soft_list(malformed, 9), Error);
}

TEST_CASE("a port's name fits 255 characters, keeps IPv4 addresses first, and shows any change") {
    ipc::Contact contact{4000, std::string(32, 'a'), std::string(32, 'b'), std::string(64, 'h'), {}};
    for (int index = 1; index <= 9; ++index)
        contact.addresses.push_back(*IpAddress::parse(fmt::format("fd00:1111:2222:3333:4444:5555:6666:{}", index)));
    contact.addresses.push_back(*IpAddress::parse("10.0.0.1"));
    const std::string name = port_name_of(contact);
    CHECK(name.size() <= 255);
    CHECK(parse_port_name(name).addresses.front().text() == "10.0.0.1");
    CHECK(parse_port_name(name).password == contact.password);
    for (std::size_t index = 0; index < name.size(); ++index) {
        std::string changed = name;
        changed[index] ^= 1;
        CHECK_THROWS_AS(parse_port_name(changed), Error);
        CHECK_THROWS_AS(parse_port_name(name.substr(0, index)), Error);
    }
}

TEST_CASE("spawned jobs get the free slots in order, then overfill the hosts evenly, and give their slots back") {
    tools::Slots slots = slots_after({"mpirun", "-H", "a:2,b:2,c:4", "-n", "3", "program"});
    const std::vector<tools::Host> first = slots.take(2);
    CHECK(tools::to_host_list(first) == "b:1,c:1");
    CHECK(tools::to_host_list(slots.spare()) == "c:3");
    const std::vector<tools::Host> second = slots.take(11);
    CHECK(tools::to_host_list(second) == "a:2,b:2,c:7");
    CHECK(tools::to_host_list(slots.spare()) == "a:2,b:2,c:4");
    slots.give_back(first);
    slots.give_back(second);
    CHECK(tools::to_host_list(slots.spare()) == "b:1,c:4");

    CHECK(tools::to_host_list(
              slots_after({"mpirun", "-H", "a:4,b:4", "--map-by", "node", "-n", "4", "program"}).spare()) == "a:2,b:2");
    CHECK(slots_after({"mpirun", "-n", "2", "program"}).take(2).empty());
}

} // namespace cohort
