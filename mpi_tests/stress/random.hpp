/// Random numbers for the stress test, the same on every machine and with every standard library.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <utility>
#include <vector>

namespace stress {

/// SplitMix64. Ranks that share a seed must draw equally many numbers.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

    int below(std::uint64_t limit) { return static_cast<int>(next() % limit); }
    bool one_in(int chances) { return below(chances) == 0; }

    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    std::vector<int> permutation(int size) {
        std::vector<int> order(size);
        std::iota(order.begin(), order.end(), 0);
        for (int rest = size; rest > 1; --rest)
            std::swap(order[rest - 1], order[below(rest)]);
        return order;
    }

    /// An independent generator for each `stream`.
    Random fork(int stream) { return Random(Random(next() + stream).next()); }

    /// Up to `most`: next to a size at which a protocol changes, or of any magnitude.
    int bytes(int most) {
        constexpr std::array thresholds{1, 32, 488, 4 << 10, 16 << 10, 32 << 10, 64 << 10, 256 << 10};
        if (const int threshold = thresholds[below(thresholds.size())]; threshold < most && one_in(3))
            return threshold - 1 + below(3);
        return below((most >> below(18)) + 1);
    }

private:
    std::uint64_t state_;
};

} // namespace stress
