#include "p2p/matching.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <deque>
#include <random>

using namespace cohort;

TEST_CASE("a matching context matches as a search of two plain queues would") {
    const unsigned seed = GENERATE(1, 2, 3, 4, 5, 6);
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };

    std::deque<PostedReceive> receive_storage;
    std::deque<UnexpectedMessage> message_storage;
    std::vector<PostedReceive*> receives;
    std::vector<UnexpectedMessage*> messages;
    MatchingContext matching(MatchingId{0});
    std::size_t deepest = 0;

    for (int step = 0; step < 6000; ++step) {
        // Phases that favour one side make each queue long enough to be hashed, and then drain it again.
        const bool arrives = below(10) < (step / 500 % 2 == 0 ? 9 : 1);
        const int source = below(4);
        const Tag tag = below(10 * seed);
        if (arrives) {
            const auto oldest =
                std::ranges::find_if(receives, [&](PostedReceive* it) { return it->pattern.matches(source, tag); });
            REQUIRE(matching.take_posted(source, tag) == (oldest == receives.end() ? nullptr : *oldest));
            if (oldest != receives.end()) {
                receives.erase(oldest);
                continue;
            }
            messages.push_back(&message_storage.emplace_back());
            messages.back()->header = {.source = source, .tag = tag};
            matching.add_unexpected(*messages.back());
        } else if (!receives.empty() && below(10) == 0) {
            const auto cancelled = receives.begin() + below(receives.size());
            matching.withdraw(**cancelled);
            receives.erase(cancelled);
        } else {
            const Pattern pattern{below(5) == 0 ? MPI_ANY_SOURCE : source, below(9) == 0 ? MPI_ANY_TAG : tag};
            const auto oldest = std::ranges::find_if(
                messages, [&](UnexpectedMessage* it) { return pattern.matches(it->header.source, it->header.tag); });
            REQUIRE(matching.find_unexpected(pattern) == (oldest == messages.end() ? nullptr : *oldest));
            if (oldest != messages.end()) {
                matching.remove_unexpected(**oldest);
                messages.erase(oldest);
                continue;
            }
            receives.push_back(&receive_storage.emplace_back());
            receives.back()->pattern = pattern;
            matching.post(*receives.back());
        }
        deepest = std::max(deepest, std::min(receives.size(), messages.size()));
    }
    CHECK(deepest > 10);
    std::size_t posted = 0;
    matching.for_each_posted([&](const PostedReceive&) { ++posted; });
    CHECK(posted == receives.size());
}
