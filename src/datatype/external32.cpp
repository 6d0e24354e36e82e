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

/// Calls `visit(primitive, count)` for each stretch of one primitive type in `count` elements, in order.
void for_each_primitive_run(const Datatype& type, Count count, const auto& visit) {
    const std::vector<SignatureEntry>& signature = type.map().signature;
    if (type.size() == 0)
        return;
    if (signature.empty())
        return visit(type, count);
    if (signature.size() == 1)
        return for_each_primitive_run(*signature.front().type, count * signature.front().count, visit);
    for (; count > 0; --count)
        for (const SignatureEntry& entry : signature)
            for_each_primitive_run(*entry.type, entry.count, visit);
}

constexpr Count chunk_bytes = 4096;

/// Cuts the buffer's stream into chunks of one primitive type, and calls `visit(converter, offset, bytes)` for each.
void for_each_chunk(const Buffer& buffer, const auto& visit) {
    Count offset = 0;
    for_each_primitive_run(*buffer.type, buffer.count, [&](const Datatype& primitive, Count count) {
        const Converter converter(primitive);
        for (const Count end = offset + count * primitive.size(); offset < end;) {
            const Count bytes = std::min(chunk_bytes, end - offset);
            visit(converter, offset, bytes);
            offset += bytes;
        }
    });
}

} // namespace

void pack_external32(const Buffer& buffer, std::byte* out) {
    std::array<std::byte, chunk_bytes> chunk;
    for_each_chunk(buffer, [&](const Converter& converter, Count offset, Count bytes) {
        pack(buffer, offset, chunk.data(), bytes);
        for (Count done = 0; done < bytes; done += converter.native_bytes(), out += converter.external_bytes())
            converter.to_external(chunk.data() + done, out);
    });
}

void unpack_external32(const Buffer& buffer, const std::byte* in) {
    std::array<std::byte, chunk_bytes> chunk;
    for_each_chunk(buffer, [&](const Converter& converter, Count offset, Count bytes) {
        for (Count done = 0; done < bytes; done += converter.native_bytes(), in += converter.external_bytes())
            converter.to_native(in, chunk.data() + done);
        unpack(buffer, offset, chunk.data(), bytes);
    });
}

} // namespace cohort
