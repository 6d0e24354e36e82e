/// How the checks name a call, and how they report a misuse of MPI.
#pragma once

#include "analysis/call_sites.hpp"

#include <array>
#include <cstring>
#include <string_view>

namespace cohort::analysis {

/// Text that travels as plain bytes. It is cut short if it does not fit, and what arrives need not be terminated.
template <std::size_t capacity>
class FixedText {
public:
    FixedText() = default;
    FixedText(std::string_view text) { text.copy(letters_.data(), capacity); }

    std::string_view view() const { return {letters_.data(), strnlen(letters_.data(), capacity)}; }

private:
    std::array<char, capacity> letters_{};
};

/// A site, in a form that another rank can describe too.
struct CallPlace {
    CallPlace() = default;
    explicit CallPlace(const Site& site) : function(site.function), module(site.module), address(site.address) {}

    /// As in "MPI_Send at ring.c:12". Reads debug information, which is slow.
    std::string describe() const;

    FixedText<40> function;
    FixedText<256> module;
    std::uint64_t address = 0;
};

inline std::string describe(const Site& site) {
    return CallPlace(site).describe();
}

/// Ends the job with the status of a failed check, whatever the error handlers are.
[[noreturn]] void report_misuse(std::string_view message);

} // namespace cohort::analysis
