#include "analysis/bounds_check.hpp"

#include "analysis/type_signature.hpp"
#include "base/error.hpp"

#include <unordered_map>

namespace cohort::analysis {
namespace {

/// Spares the buffers elsewhere the reading of debug information, and the unwinding.
bool may_be_on_stack(const void* address) {
    constexpr std::uintptr_t deepest_frames = 8 * mebibyte;
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) <
           deepest_frames;
}

const std::vector<LocalVariable>& locals_at(const Site& site) {
    static auto& known = *new std::unordered_map<const Site*, std::vector<LocalVariable>>;
    const auto [entry, is_new] = known.try_emplace(&site);
    try {
        if (is_new)
            entry->second = own_symbols().locals_at(site.module, site.address);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): without libdw there is nothing to go by.
    }
    return entry->second;
}

} // namespace

void check_bounds(const Buffer& buffer, const Site& site) {
    if (!buffer.type->is_predefined() || !buffer.type->is_dense() || !may_be_on_stack(buffer.base) ||
        locals_at(site).empty())
        return;
    const std::byte* const top = frame_top_at(site);
    for (const LocalVariable& variable : locals_at(site)) {
        const std::uintptr_t start =
            reinterpret_cast<std::uintptr_t>(buffer.base) - reinterpret_cast<std::uintptr_t>(top) - variable.offset;
        if (start < variable.bytes && std::cmp_greater(buffer.bytes(), variable.bytes - start))
            report_misuse(fmt::format("the buffer of {} is {}, or {} bytes, but it has only {} of the variable {}",
                                      describe(site), TypeSignature(*buffer.type, buffer.bytes()).describe(),
                                      buffer.bytes(), variable.bytes - start, variable.name));
    }
}

} // namespace cohort::analysis
