/// A pointer for each process id, null until it is set. Pages of the table that hold no pointer take no memory.
#pragma once

#include "base/types.hpp"

#include <cassert>
#include <cstdlib>
#include <memory>

namespace cohort {

template <typename T>
class PointerTable {
public:
    int size() const { return size_; }

    T*& operator[](ProcessId process) const {
        assert(number(process) >= 0 && number(process) < size_);
        return entries_[static_cast<unsigned>(number(process))];
    }

    /// Does nothing if it has that many entries already. Otherwise references to entries become invalid.
    void grow_to(int size) {
        if (size <= size_)
            return;
        Entries larger(static_cast<T**>(std::calloc(size, sizeof(void*))));
        if (!larger)
            throw std::bad_alloc();
        for (int index = 0; index < size_; ++index)
            if (entries_[index])
                larger[index] = entries_[index];
        entries_ = std::move(larger);
        size_ = size;
    }

private:
    struct Free {
        void operator()(void* memory) const { std::free(memory); }
    };
    using Entries = std::unique_ptr<T*[], Free>; // NOLINT(modernize-avoid-c-arrays)

    Entries entries_;
    int size_ = 0;
};

} // namespace cohort
