#include "datatype/constructors.hpp"
#include "datatype/stores.hpp"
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
    constexpr int packets = 20'000;
    const auto length = [](int number) { return number % 11 == 0 ? Ring::packet_limit : number * 7 % 100U; };
    const auto ring = std::make_unique<Ring>();
    ring->head = ring->tail = Ring::one_slot - 4 * Ring::spill_capacity; // The count of spilled bytes soon wraps.
    std::vector<std::thread> threads;
    threads.reserve(writers);
    for (int source = 0; source < writers; ++source)
        threads.emplace_back([&, source] {
            RingWriter writer(*ring);
            for (int number = 0; number < packets; ++number)
                for (; write(writer, source, number, length(number)) == Outcome::full; writer.refresh_head())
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
        reader.rewind();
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
    writer.refresh_head();
    CHECK(write(writer, 0, 0, bytes) == Outcome::written);
    CHECK(write(writer, 0, 0, bytes) == Outcome::full);
}

TEST_CASE("a writer that has been silent for billions of packets finds a full ring full") {
    const auto ring = std::make_unique<Ring>();
    RingWriter silent(*ring);
    ring->head = ring->tail = (Ring::Position{11} << 30) * Ring::one_slot;
    RingWriter busy(*ring);
    for (std::size_t slot = 0; slot < Ring::slot_count; ++slot)
        REQUIRE(write(busy, 0, 0, 8) == Outcome::written);
    CHECK(write(silent, 1, 0, 8) == Outcome::full);
}

TEST_CASE("a rewind moves the next payload to the front, but only in an empty ring") {
    const auto ring = std::make_unique<Ring>();
    RingWriter writer(*ring);
    RingReader reader(*ring);
    constexpr std::size_t bytes = Ring::packet_limit;
    write(writer, 0, 1, bytes);
    write(writer, 0, 2, bytes);
    reader.pop(bytes);
    reader.rewind();
    CHECK(reader.claimed() == 1);
    CHECK(reader.payload(bytes) == &ring->spill[bytes]);
    reader.pop(bytes);
    reader.rewind();
    writer.refresh_head();
    write(writer, 0, 3, bytes);
    CHECK(reader.payload(bytes) == ring->spill.data());
    CHECK(ring->spill[0] == std::byte{3});
}

TEST_CASE("streaming stores write exactly what pack does") {
    const Count bytes = GENERATE(1, 64, 4097, 6000);
    const int stride = GENERATE(1, 3);
    std::vector<std::byte> source(20'000);
    for (std::size_t index = 0; index < source.size(); ++index)
        source[index] = static_cast<std::byte>(index % 251 + 1);
    const Ref<Datatype> type = make_resized(byte_type(), 0, stride);
    const Buffer from{source.data(), 6500, type.get()};
    alignas(cache_line) std::array<std::byte, 6400> streamed{};
    std::array<std::byte, 6400> packed{};
    pack_streaming(from, 5, streamed.data(), bytes);
    pack(from, 5, packed.data(), bytes);
    CHECK((streamed == packed));
}

TEST_CASE("the kind of store follows the times taken, but not one disturbed trial") {
    using enum StoreChoice::Kind;
    StoreChoice choice;
    const auto write_until = [&](int trials, Nanoseconds ordinary_time) {
        int streamed = 0;
        while (trials > 0) {
            const bool streams = choice.next() == streaming;
            streamed += streams;
            trials -= choice.is_trial() && streams;
            choice.record(4096, streams ? 1000 : ordinary_time);
        }
        return streamed;
    };
    CHECK(write_until(4, 500) == 4);
    write_until(1, 50'000);
    CHECK(choice.best() == ordinary);
    write_until(2, 3000);
    CHECK(choice.best() == streaming);
    CHECK(write_until(1, 3000) > 32);
    write_until(2, 1200);
    CHECK(choice.best() == ordinary);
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
