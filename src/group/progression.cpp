#include "group/progression.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace cohort {
namespace {

std::int64_t modulo(std::int64_t value, std::int64_t modulus) {
    return (value % modulus + modulus) % modulus;
}

/// The x for which value * x = 1 (mod modulus), by the extended Euclidean algorithm. The two are coprime.
std::int64_t modular_inverse(std::int64_t value, std::int64_t modulus) {
    std::int64_t factor = 1;
    std::int64_t next_factor = 0;
    for (std::int64_t divisor = modulus; divisor != 0;) {
        factor = std::exchange(next_factor, factor - value / divisor * next_factor);
        value = std::exchange(divisor, value % divisor);
    }
    return modulo(factor, modulus);
}

} // namespace

std::int64_t Progression::count_up_to(std::int64_t limit) const {
    const Progression terms = ascending();
    return limit < terms.first ? 0 : std::min(count, (limit - terms.first) / terms.stride + 1);
}

bool Progression::try_extend(const Progression& tail) {
    if (tail.count == 0)
        return true;
    if (count == 0) {
        *this = tail;
        return true;
    }
    const std::int64_t gap = tail.first - last();
    if (gap == 0 || (count > 1 && gap != stride) || (tail.count > 1 && gap != tail.stride))
        return false;
    stride = gap;
    count += tail.count;
    return true;
}

/// The Chinese remainder theorem: common terms, if there are any, recur at the least common multiple of the strides.
Progression common_terms(Progression one, Progression other) {
    if (one.count == 0 || other.count == 0)
        return {};
    one = one.ascending();
    other = other.ascending();
    if (one.first < other.first)
        std::swap(one, other);

    const std::int64_t divisor = std::gcd(one.stride, other.stride);
    const std::int64_t offset = other.first - one.first;
    if (offset % divisor != 0)
        return {};
    const std::int64_t period = other.stride / divisor;
    const std::int64_t steps =
        modulo(offset / divisor, period) * modular_inverse(one.stride / divisor, period) % period;

    const std::int64_t first = one.first + steps * one.stride;
    const std::int64_t last = std::min(one.last(), other.last());
    if (first > last)
        return {};
    const std::int64_t stride = one.stride * period;
    const std::int64_t count = (last - first) / stride + 1;
    return {first, count, count > 1 ? stride : 1};
}

} // namespace cohort
