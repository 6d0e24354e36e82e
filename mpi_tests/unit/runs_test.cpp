#include "datatype/constructors.hpp"
#include "datatype/runs.hpp"
#include "ipc/process_memory.hpp"
#include "support/catch.hpp"
#include "unit/random_types.hpp"

#include <unistd.h>

using namespace cohort;
using namespace cohort::random_types;

TEST_CASE("the runs of any part of a buffer's stream hold just that part, and can be counted") {
    for (unsigned seed = 1; seed <= 1500; ++seed) {
        CAPTURE(seed);
        Generator generator(seed);
        const Sample sample = generator.sample(3);
        Memory memory(generator, sample.map, generator.between(1, 4));
        if (memory.size() == 0)
            continue;
        const Buffer buffer = memory.as(*sample.type);
        const Count offset = generator.between(0, memory.size() - 1);
        const Count length = generator.between(1, memory.size() - offset);

        Bytes visited;
        visit_runs(buffer, offset, length, [&](const std::byte* run, Count bytes) {
            visited.insert(visited.end(), run, run + bytes);
            return true;
        });
        REQUIRE(visited == memory.stream(offset, length));

        Count runs = 0;
        visit_runs(buffer, [&](const std::byte*, Count) { return ++runs > 0; });
        REQUIRE(count_runs(buffer) == runs);
    }
}

TEST_CASE("a vectored copy takes more runs than one system call, and stops at the first refusal") {
    constexpr Count runs = 3 * ipc::VectoredCopy::most_runs + 1;
    Bytes spread = Generator(1).bytes(2 * runs);
    const auto address_of = [&](Count index) { return reinterpret_cast<std::uintptr_t>(&spread[index]); };
    Bytes packed(runs);
    if (!ipc::read_process(getpid(), address_of(0), packed.data(), 1)) {
        WARN("single copy is forbidden here");
        return;
    }

    ipc::VectoredCopy read(getpid(), ipc::Direction::read);
    for (Count run = 0; run < runs; ++run)
        REQUIRE(read.add(address_of(2 * run), &packed[run], 1));
    REQUIRE(read.finish());
    for (Count run = 0; run < runs; ++run)
        REQUIRE(packed[run] == spread[2 * run]);

    std::byte other = ~spread[1];
    ipc::VectoredCopy write(getpid(), ipc::Direction::write);
    write.add(address_of(0), packed.data(), 1);
    write.add(/*address=*/8, packed.data(), 1);
    CHECK_FALSE(write.finish());
    CHECK_FALSE(write.add(address_of(1), &other, 1));
    CHECK_FALSE(write.finish());
    CHECK(spread[1] != other);
}
