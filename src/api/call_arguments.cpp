#include "api/call_arguments.hpp"

namespace cohort::api {

std::optional<std::size_t> CallArguments::find_index(std::string_view name) const {
    std::string_view rest = names_;
    for (std::size_t index = 0; index < values_.size(); ++index) {
        const std::size_t length = rest.find(' ');
        if (rest.substr(0, length) == name)
            return index;
        rest.remove_prefix(length + 1);
    }
    return std::nullopt;
}

Count CallArguments::number(std::string_view name) const {
    const std::optional<std::size_t> index = find_index(name);
    return index ? values_[*index] : 0;
}

Count CallArguments::count_at(std::string_view name, int index) const {
    if (const auto* counts = pointer<const int*>(name))
        return counts[index];
    const auto* large_counts = pointer<const MPI_Count*>(std::string(name) + '\'');
    return large_counts ? large_counts[index] : -1;
}

std::optional<Buffer> CallArguments::valid_buffer(void* base, Count count, MPI_Datatype type) {
    const Datatype* found = find(type);
    Count ignored = 0;
    if (!found || !found->is_committed() || count < 0 || __builtin_mul_overflow(count, found->size(), &ignored) ||
        __builtin_mul_overflow(count, found->extent(), &ignored))
        return std::nullopt;
    return Buffer{base, count, found};
}

} // namespace cohort::api
