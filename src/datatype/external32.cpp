#include "datatype/external32.hpp"

#include "base/error.hpp"
#include "datatype/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace cohort {
namespace {

/// Converts one number of a primitive type, or one half of a complex one. External32 is big-endian, and its long
/// double is IEEE quadruple precision.
class Converter {
public:
    explicit Converter(const Datatype& primitive)
        : type_(&primitive), native_bytes_(primitive.size() / parts()),
          external_bytes_(primitive.map().external_size / parts()) {}

    Count native_bytes() const { return native_bytes_; }
    Count external_bytes() const { return external_bytes_; }

    void to_external(const std::byte* native, std::byte* external) const {
        if (try_to_swap(native, external))
            return;
        Uint128 bits = 0;
        std::memcpy(&bits, native, static_cast<std::size_t>(native_bytes_));
        if (is_long_double())
            bits = std::bit_cast<Uint128>(static_cast<Quad>(std::bit_cast<long double>(bits)));
        else if (external_bytes_ < native_bytes_)
            check_fits(extended(bits, native_bytes_));
        for (Count index = external_bytes_ - 1; index >= 0; --index, bits >>= 8)
            external[index] = static_cast<std::byte>(bits);
    }

    void to_native(const std::byte* external, std::byte* native) const {
        if (try_to_swap(external, native))
            return;
        Uint128 bits = 0;
        for (Count index = 0; index < external_bytes_; ++index)
            bits = bits << 8 | std::to_integer<unsigned>(external[index]);
        if (is_long_double()) {
            const auto value = static_cast<long double>(std::bit_cast<Quad>(bits));
            std::memcpy(native, &value, sizeof value);
            return;
        }
        bits = is_bool() ? bits != 0 : extended(bits, external_bytes_);
        std::memcpy(native, &bits, static_cast<std::size_t>(native_bytes_));
    }

private:
    static_assert(std::endian::native == std::endian::little);

    Count parts() const { return type_->family() == Family::complex ? 2 : 1; }
    bool is(Representation representation) const { return type_->representation() == representation; }
    bool is_long_double() const { return is(Representation::long_double) || is(Representation::complex_long_double); }
    bool is_bool() const { return type_->family() == Family::logical && is(Representation::uint8); }
    /// Among the types whose size changes.
    bool is_signed() const { return is(Representation::int64); }

    /// Most numbers are words that only change their byte order.
    bool try_to_swap(const std::byte* from, std::byte* to) const {
        const auto swap = [&]<typename Word>(Word (*convert)(Word)) {
            Word word = 0;
            std::memcpy(&word, from, sizeof word);
            word = convert(word);
            std::memcpy(to, &word, sizeof word);
            return true;
        };
        if (native_bytes_ == 8 && external_bytes_ == 8)
            return swap(+[](std::uint64_t word) { return __builtin_bswap64(word); });
        if (native_bytes_ == 4 && external_bytes_ == 4)
            return swap(+[](std::uint32_t word) { return __builtin_bswap32(word); });
        return false;
    }

    /// The value of the low `bytes` bytes.
    Uint128 extended(Uint128 bits, Count bytes) const {
        const Count unused = 128 - 8 * bytes;
        return is_signed() ? static_cast<Uint128>(static_cast<Int128>(bits << unused) >> unused)
                           : bits << unused >> unused;
    }

    void check_fits(Uint128 value) const {
        if (extended(value, external_bytes_) != value)
            fail(MPI_ERR_CONVERSION, "the value {} does not fit in the {} bytes that external32 has for {}",
                 static_cast<Int128>(value), external_bytes_, type_->name);
    }

    const Datatype* type_;
    Count native_bytes_;
    Count external_bytes_;
};

/// Calls `visit(primitive, bytes)` for each stretch of one primitive type in `bytes` of a stream of `type`, after the
/// first `skipped`.
void for_each_primitive_run(const Datatype& type, Count skipped, Count bytes, const auto& visit) {
    const std::vector<SignatureEntry>& signature = type.map().signature;
    if (bytes == 0)
        return;
    if (signature.empty())
        return visit(type, bytes);
    if (signature.size() == 1)
        return for_each_primitive_run(*signature.front().type, skipped, bytes, visit);
    for (skipped %= type.size(); bytes > 0;) {
        for (auto entry = signature.begin(); entry != signature.end() && bytes > 0; ++entry) {
            const Count length = entry->count * entry->type->size();
            const Count taken = std::clamp<Count>(length - skipped, 0, bytes);
            for_each_primitive_run(*entry->type, skipped, taken, visit);
            skipped = std::max<Count>(skipped - length, 0);
            bytes -= taken;
        }
    }
}

constexpr Count chunk_bytes = 4096;

/// Cuts part of a stream into chunks of one primitive type, and calls `visit(converter, offset, bytes)` for each.
void for_each_chunk(const Datatype& type, Count offset, Count bytes, const auto& visit) {
    for_each_primitive_run(type, offset, bytes, [&](const Datatype& primitive, Count run_bytes) {
        const Converter converter(primitive);
        for (const Count end = offset + run_bytes; offset < end;) {
            const Count length = std::min(chunk_bytes, end - offset);
            visit(converter, offset, length);
            offset += length;
        }
    });
}

} // namespace

void pack_external32(const Buffer& buffer, Count offset, Count bytes, std::byte* out) {
    std::array<std::byte, chunk_bytes> chunk;
    for_each_chunk(*buffer.type, offset, bytes, [&](const Converter& converter, Count start, Count length) {
        pack(buffer, start, chunk.data(), length);
        for (Count done = 0; done < length; done += converter.native_bytes(), out += converter.external_bytes())
            converter.to_external(chunk.data() + done, out);
    });
}

void unpack_external32(const Buffer& buffer, Count offset, Count bytes, const std::byte* in) {
    std::array<std::byte, chunk_bytes> chunk;
    for_each_chunk(*buffer.type, offset, bytes, [&](const Converter& converter, Count start, Count length) {
        for (Count done = 0; done < length; done += converter.native_bytes(), in += converter.external_bytes())
            converter.to_native(in, chunk.data() + done);
        unpack(buffer, start, chunk.data(), length);
    });
}

} // namespace cohort
