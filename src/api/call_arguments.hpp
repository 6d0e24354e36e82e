/// The C arguments of a call, by the names that the API table gives them. Nothing has checked them yet.
#pragma once

#include "api/handles.hpp"
#include "datatype/buffer.hpp"

#include <optional>
#include <span>
#include <string_view>

namespace cohort::api {

/// Any argument as a number.
template <typename T>
std::intptr_t word(T argument) {
    if constexpr (std::is_pointer_v<T>)
        return reinterpret_cast<std::intptr_t>(argument);
    else
        return static_cast<std::intptr_t>(argument);
}

class CallArguments {
public:
    /// `names` are separated by spaces. An array of large counts has an apostrophe after its name.
    CallArguments(std::string_view names, std::span<const std::intptr_t> values) : names_(names), values_(values) {}

    bool has(std::string_view name) const { return find_index(name).has_value(); }
    /// 0 or null if there is no such parameter.
    Count number(std::string_view name) const;
    template <typename Pointer>
    Pointer pointer(std::string_view name) const {
        return reinterpret_cast<Pointer>(number(name)); // NOLINT(performance-no-int-to-ptr)
    }

    /// An element of an array of counts, or -1 if that is a null pointer.
    Count count_at(std::string_view name, int index) const;

    /// Nothing unless the count and the datatype are valid. Its address may be anything.
    std::optional<Buffer> buffer(std::string_view base, std::string_view count, std::string_view type) const {
        return valid_buffer(pointer<void*>(base), number(count), pointer<MPI_Datatype>(type));
    }
    static std::optional<Buffer> valid_buffer(void* base, Count count, MPI_Datatype type);

private:
    std::optional<std::size_t> find_index(std::string_view name) const;

    std::string_view names_;
    std::span<const std::intptr_t> values_;
};

} // namespace cohort::api
