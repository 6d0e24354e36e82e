/// Typed memory, and copying between it and the packed stream of its bytes.
///
/// The stream is the data in type-map order with no gaps. Packing keeps no state: a call seeks to its offset, so a
/// transport can move any fragment at any time, and a fragment may end inside a basic element. It needs no lock.
#pragma once

#include "base/pool.hpp"
#include "datatype/datatype.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace cohort {

/// `base + bytes`, also where `base` is MPI_BOTTOM or points outside any object, as a buffer's address may.
inline std::byte* displaced(const void* base, Count bytes) {
    return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(bytes));
}

/// `count` elements of `type` at `base`. It owns neither the memory nor the type.
struct Buffer {
    void* base;
    Count count;
    const Datatype* type;

    Count bytes() const { return count * type->size(); }
    /// The same if the stream is one run at `base`. Otherwise negative, or 0 if there are no elements.
    Count plain_bytes() const { return count * type->plain_size(); }

    /// Whether the memory at data() is the packed stream itself.
    bool is_contiguous() const {
        return type->is_dense() || count == 0 || (count == 1 && type->map().layout.is_one_run());
    }
    std::byte* data() const { return displaced(base, type->true_lower_bound()); }

    Buffer slice(Count first_element, Count elements) const {
        return {displaced(base, first_element * type->extent()), elements, type};
    }
};

inline Buffer bytes_at(const void* address, Count bytes) {
    return {const_cast<void*>(address), bytes, &byte_type()};
}

/// The memory of a vector or a span.
inline Buffer bytes_of(const auto& values) {
    return bytes_at(values.data(), static_cast<Count>(values.size() * sizeof values[0]));
}

namespace detail {
void gather(const Buffer& buffer, Count offset, std::byte* out, Count bytes);
void scatter(const Buffer& buffer, Count offset, const std::byte* in, Count bytes);
} // namespace detail

/// Copies `bytes` bytes of the buffer's stream, from `offset` on, to `out`. The stream must be that long.
inline void pack(const Buffer& buffer, Count offset, std::byte* out, Count bytes) {
    if (bytes == 0)
        return;
    if (buffer.type->is_dense()) [[likely]]
        std::memcpy(out, buffer.data() + offset, static_cast<std::size_t>(bytes));
    else
        detail::gather(buffer, offset, out, bytes);
}

/// The reverse of pack(). It writes nothing into the gaps of the type.
inline void unpack(const Buffer& buffer, Count offset, const std::byte* in, Count bytes) {
    if (bytes == 0)
        return;
    if (buffer.type->is_dense()) [[likely]]
        std::memcpy(buffer.data() + offset, in, static_cast<std::size_t>(bytes));
    else
        detail::scatter(buffer, offset, in, bytes);
}

/// Copies all of `from` to the start of `to`, which must hold at least as many bytes.
void copy(const Buffer& from, const Buffer& to);

/// Uninitialised temporary memory that is laid out like `count` elements of a type. The type must outlive it.
class Scratch {
public:
    Scratch() = default;
    Scratch(Count count, const Datatype& type);
    Scratch(Scratch&& other) noexcept { swap(other); }
    Scratch& operator=(Scratch&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Scratch() {
        if (block_)
            Pool::free(block_, block_bytes_);
    }

    Buffer buffer() const { return buffer_; }

private:
    void swap(Scratch& other) noexcept {
        std::swap(buffer_, other.buffer_);
        std::swap(block_, other.block_);
        std::swap(block_bytes_, other.block_bytes_);
    }

    Buffer buffer_ = bytes_at(nullptr, 0);
    void* block_ = nullptr;
    std::size_t block_bytes_ = 0;
};

/// The buffer's stream, in memory of its own.
inline Scratch packed_copy(const Buffer& buffer) {
    Scratch packed(buffer.bytes(), byte_type());
    copy(buffer, packed.buffer());
    return packed;
}

} // namespace cohort
