#include "support/catch.hpp"
#include "transport/shm/ring.hpp"

#include <algorithm>
#include <memory>
#include <thread>
#include <vector>

using namespace cohort;
using namespace cohort::shm;

namespace {

using Outcome = RingWriter::Outcome;

Outcome write(RingWriter& writer, int source, int number, std::size_t bytes) {
    const Header header{.bytes = static_cast<std::uint16_t>(bytes), .source = source, .tag = number};
    return writer.try_write(header, [&](std::byte* to) { std::fill_n(to, bytes, static_cast<std::byte>(number)); });
}

} // namespace

TEST_CASE("a ring carries the packets of several writers, whole and each writer's in order") {
    constexpr int writers = 3;
    constexpr int packets = 20'000; // Enough for the count of spilled bytes to wrap.
    const auto length = [](int number) { return number % 11 == 0 ? Ring::packet_limit : number * 7 % 100U; };
    const auto ring = std::make_unique<Ring>();
    std::vector<std::thread> threads;
    threads.reserve(writers);
    for (int source = 0; source < writers; ++source)
        threads.emplace_back([&, source] {
            RingWriter writer(*ring);
            for (int number = 0; number < packets; ++number)
                for (; write(writer, source, number, length(number)) == Outcome::full; writer.look_at_head())
                    std::this_thread::yield();
        });

    RingReader reader(*ring);
    std::vector<int> next(writers);
    std::vector<std::byte> expected(Ring::packet_limit);
    int wrong = 0;
    for (int taken = 0; taken < writers * packets; ++taken) {
        const Header* header = nullptr;
        while (!(header = reader.peek()))
            std::this_thread::yield();
        const int number = next[header->source]++;
        std::memset(expected.data(), number, header->bytes);
        wrong += header->tag != number || header->bytes != length(number) ||
                 std::memcmp(reader.payload(header->bytes), expected.data(), header->bytes) != 0;
        reader.pop(header->bytes);
    }
    for (std::thread& thread : threads)
        thread.join();
    CHECK(wrong == 0);
    CHECK(reader.peek() == nullptr);
}

TEST_CASE("a full ring refuses a packet until the reader has made room") {
    const std::size_t bytes = GENERATE(std::size_t{8}, Ring::packet_limit);
    const auto ring = std::make_unique<Ring>();
    RingWriter writer(*ring);
    std::size_t written = 0;
    while (write(writer, 0, 0, bytes) == Outcome::written)
        ++written;
    CHECK(written == (bytes == 8 ? Ring::slot_count : Ring::spill_capacity / bytes));

    RingReader(*ring).pop(bytes);
    writer.look_at_head();
    CHECK(write(writer, 0, 0, bytes) == Outcome::written);
    CHECK(write(writer, 0, 0, bytes) == Outcome::full);
}

TEST_CASE("exactly one writer learns that the reader sleeps, and a reader with a packet may not") {
    const auto ring = std::make_unique<Ring>();
    RingWriter writer(*ring);
    RingReader reader(*ring);
    CHECK(reader.mark_asleep());
    CHECK(write(writer, 0, 0, 8) == Outcome::written_to_sleeper);
    CHECK(write(writer, 0, 1, 8) == Outcome::written);
    CHECK_FALSE(reader.mark_asleep());
}
