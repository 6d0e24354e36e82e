#include "comm/factors.hpp"

#include "base/types.hpp"

#include <algorithm>
#include <limits>

namespace cohort {
namespace {

/// Tries the ways to write a number as a product of factors that never rise, from the most even one on.
class FactorSearch {
public:
    FactorSearch(int product, int count) : count_(count) {
        for (int divisor = 1; divisor <= product / divisor; ++divisor)
            if (product % divisor == 0)
                divisors_.insert(divisors_.end(), {divisor, product / divisor});
        std::ranges::sort(divisors_);
        divisors_.erase(std::unique(divisors_.begin(), divisors_.end()), divisors_.end());
        extend(product);
    }

    std::vector<int> best; ///< Without the factors that are 1.

private:
    /// `base` to the power of `exponent`, or anything above `limit` if it is that large.
    static Count power(Count base, Count exponent, int limit) {
        Count result = 1;
        for (; exponent > 0 && result <= limit && base > 1; --exponent)
            result *= base;
        return result;
    }

    void extend(int rest) {
        const Count missing = count_ - std::ssize(chosen_);
        if (rest == 1)
            return consider(missing > 0 ? 1 : chosen_.back());
        if (missing == 0)
            return;
        for (const int factor : divisors_) {
            // With a smaller last factor than this, the spread would be wider than the best so far.
            const Count least = Count{chosen_.empty() ? factor : chosen_.front()} - best_spread_;
            if (factor > (chosen_.empty() ? rest : chosen_.back()) || power(least, missing - 1, rest) > rest / factor)
                break;
            if (factor >= least && rest % factor == 0 && power(factor, missing, rest) >= rest) {
                chosen_.push_back(factor);
                extend(rest / factor);
                chosen_.pop_back();
            }
        }
    }

    void consider(int smallest) {
        const int spread = chosen_.empty() ? 0 : chosen_.front() - smallest;
        if (spread < best_spread_ || (spread == best_spread_ && has_larger_small_factors())) {
            best_spread_ = spread;
            best = chosen_;
        }
    }

    bool has_larger_small_factors() const {
        if (chosen_.size() != best.size())
            return chosen_.size() > best.size();
        return std::lexicographical_compare(best.rbegin(), best.rend(), chosen_.rbegin(), chosen_.rend());
    }

    int count_;
    std::vector<int> divisors_;
    std::vector<int> chosen_;
    int best_spread_ = std::numeric_limits<int>::max();
};

} // namespace

std::vector<int> balanced_factors(int product, int count) {
    std::vector<int> factors = FactorSearch(product, count).best;
    factors.resize(count, 1);
    return factors;
}

} // namespace cohort
