#include "base/lock.hpp"
#include "support/catch.hpp"

#include <thread>
#include <vector>

namespace cohort {
namespace {

/// Whether the calling thread takes the lock without the mutex, as the fast paths do.
bool has_bias() {
    if (!Lock::try_acquire_as_owner())
        return false;
    Lock::release_as_owner();
    return true;
}

void take_often() {
    for (int round = 0; round < 2000; ++round)
        const Locked locked;
}

} // namespace

TEST_CASE("the bias returns to its owner after one call from another thread") {
    const Unlocked unlocked;
    take_often();
    REQUIRE(has_bias());
    // A revocation that follows another closely counts as contention.
    for (const Nanoseconds start = now(); now() - start < 2 * millisecond;)
        std::this_thread::yield();
    std::thread([] { const Locked locked; }).join();
    CHECK(has_bias());
}

TEST_CASE("an owner that has stopped calling does not get the bias back for ever") {
    const Unlocked unlocked;
    take_often();
    std::thread([] {
        for (int call = 0; call < 10; ++call) {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            const Locked locked;
        }
    }).join();
    CHECK(!has_bias());
    take_often();
    CHECK(has_bias());
}

TEST_CASE("a borrower gets the lock only while it is free, and always returns the bias") {
    const Unlocked unlocked;
    take_often();
    const auto borrows = [] {
        bool has_borrowed = false;
        std::thread([&] {
            has_borrowed = Lock::try_borrow();
            if (has_borrowed)
                Lock::release();
        }).join();
        return has_borrowed;
    };
    for (int loan = 0; loan < 20; ++loan)
        CHECK(borrows());
    CHECK(has_bias());

    const Locked call;
    CHECK(!borrows());
    {
        const Locked signal_handler;
    }
    CHECK(!borrows());
}

TEST_CASE("the bias moves to the thread that makes the calls") {
    const Unlocked unlocked;
    bool other_had_bias = false;
    std::thread([&] {
        take_often();
        other_had_bias = has_bias();
    }).join();
    CHECK(other_had_bias);
    CHECK(!has_bias());
    take_often();
    CHECK(has_bias());
}

TEST_CASE("the lock excludes while it is lent, contended and biased again") {
    constexpr int thread_count = 3;
    constexpr int runs = 40;
    constexpr int run_length = 3000;
    const Unlocked unlocked;
    volatile int total = 0;
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int index = 0; index < thread_count; ++index) {
        threads.emplace_back([&, index] {
            for (int run = 0; run < runs; ++run) {
                for (int step = 0; step < run_length; ++step) {
                    const Locked locked;
                    total = total + 1;
                }
                // Pauses of several lengths, so that the threads meet in each state of the lock.
                std::this_thread::sleep_for(std::chrono::microseconds(run * (index + 1) % 7 * 400));
            }
        });
    }
    threads.clear();
    CHECK(total == thread_count * runs * run_length);
}

} // namespace cohort
