/// What the fuzzing targets share.
#pragma once

#include "base/error.hpp"
#include "base/types.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <source_location>
#include <vector>

namespace cohort::fuzz {

inline void require(bool holds, std::source_location where = std::source_location::current()) {
    if (holds)
        return;
    std::fprintf(stderr, "%s:%u: this does not hold\n", where.file_name(), where.line());
    std::abort();
}

/// Whether `action` gets through. If not, it must complain in one short line.
bool accepts(const auto& action) {
    try {
        action();
        return true;
    } catch (const Error& error) {
        require(!error.message.empty() && error.message.size() < 1200);
        require(error.message.find_first_of("\r\n\x1b") == std::string::npos);
        return false;
    }
}

/// The fuzzer's bytes, followed by zeros for ever.
struct Input {
    template <typename T>
    T take() {
        T value{};
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(&value), sizeof value));
        return value;
    }

    /// Mostly small, as are the numbers that mean something.
    Count number() {
        const auto first = take<std::int8_t>();
        return first == INT8_MIN ? take<Count>() : first == INT8_MAX ? take<std::uint16_t>() : first;
    }

    /// Up to a null character.
    std::string word() {
        std::string text(rest.substr(0, rest.find('\0')));
        rest.remove_prefix(std::min(rest.size(), text.size() + 1));
        return text;
    }

    /// In memory of exactly their size, so that the sanitizer sees a read past them.
    std::vector<std::byte> all() const {
        const auto* start = reinterpret_cast<const std::byte*>(rest.data());
        return {start, start + rest.size()};
    }

    std::string_view rest;
};

} // namespace cohort::fuzz
