#include "api/integer_handles.hpp"

#include "api/handles.hpp"
#include "base/lock.hpp"
#include "runtime/abort.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace cohort::api {
namespace {

/// Stands for every handle that was freed before it was converted.
constexpr std::uint32_t freed = HandleTable::first_ordinary;
constexpr std::uint32_t first_number = freed + 1;
/// mpi.h promises this, so that a binding can keep two bits of an int for itself.
constexpr std::uint32_t last_number = (1 << 30) - 1;

/// A hash table without collisions: a number is passed over if a live handle has its slot.
class Numbers {
public:
    std::uintptr_t handle_of(std::uint32_t number) const {
        const Slot& slot = slots_[number & (slots_.size() - 1)];
        return slot.number == number ? slot.handle : number;
    }

    std::uint32_t issue(std::uintptr_t handle) {
        for (;;) {
            latest_ = latest_ == last_number ? first_number : latest_ + 1;
            highest_ = std::max(highest_, latest_);
            const std::size_t index = latest_ & (slots_.size() - 1);
            if (index == 0)
                passed_over_ = 0;
            if (!HandleTable::integer_field(slots_[index].handle)) {
                slots_[index] = {handle, latest_};
                return latest_;
            }
            if (++passed_over_ > slots_.size() / 2)
                grow();
        }
    }

    std::uint32_t highest() const { return highest_; }

private:
    struct Slot {
        std::uintptr_t handle = 0;
        std::uint32_t number = 0;
    };

    /// Numbers that differ in their low bits still do with one bit more.
    void grow() {
        std::vector<Slot> larger(2 * slots_.size());
        for (const Slot& slot : slots_)
            if (slot.handle != 0)
                larger[slot.number & (larger.size() - 1)] = slot;
        slots_ = std::move(larger);
        passed_over_ = 0;
    }

    std::vector<Slot> slots_ = std::vector<Slot>(64);
    std::size_t passed_over_ = 0; ///< In this lap of the table.
    std::uint32_t latest_ = freed;
    std::uint32_t highest_ = freed;
};

Numbers* numbers = nullptr; ///< Made on first use, and outlives the program's exit handlers.

} // namespace

int integer_of(std::uintptr_t handle) try {
    if (handle <= std::numeric_limits<std::uint32_t>::max())
        return static_cast<int>(handle);
    const Locked locked;
    std::uint32_t* number = HandleTable::integer_field(handle);
    if (!number)
        return freed;
    if (!numbers)
        numbers = new Numbers;
    if (*number == 0)
        *number = numbers->issue(handle);
    return static_cast<int>(*number);
} catch (const std::bad_alloc&) { // A conversion has no way to return an error.
    abort_job_over_exception();
}

std::uintptr_t handle_from(int integer) {
    const auto number = static_cast<std::uint32_t>(integer);
    if (number < first_number)
        return number;
    const Locked locked;
    return numbers ? numbers->handle_of(number) : number;
}

bool is_issued_integer(std::uintptr_t value) {
    return value >= freed && value <= (numbers ? numbers->highest() : freed);
}

} // namespace cohort::api
