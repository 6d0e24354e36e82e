/// C passes an operation or an error handler no state, so a binding needs a C function of its own for each procedure of
/// the program that it wraps.
#pragma once

#include <array>
#include <mutex>
#include <utility>

namespace cohort {

/// A procedure of the program. The caller casts it to its real signature.
using Procedure = void (*)();

/// The trampoline `Trampoline::call<&slot>` calls the procedure in `slot`. Slots are never freed.
template <typename Trampoline, std::size_t capacity>
class TrampolinePool {
public:
    /// Null if all slots are taken.
    static typename Trampoline::Function* to(Procedure procedure) {
        const std::scoped_lock lock(mutex_);
        for (std::size_t i = 0; i < capacity; ++i) {
            if (!slots_[i])
                slots_[i] = procedure;
            if (slots_[i] == procedure)
                return functions(std::make_index_sequence<capacity>())[i];
        }
        return nullptr;
    }

private:
    template <std::size_t... index>
    static constexpr auto functions(std::index_sequence<index...> /*slots*/) {
        return std::array<typename Trampoline::Function*, capacity>{Trampoline::template call<&slots_[index]>...};
    }

    static inline std::mutex mutex_;
    static inline Procedure slots_[capacity] = {};
};

} // namespace cohort
