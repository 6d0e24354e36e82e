#include "analysis/type_signature.hpp"

#include "base/hash.hpp"

#include <fmt/core.h>

namespace cohort::analysis {
namespace {

/// A polynomial hash of a sequence, modulo 2^64. A collision would only hide a mismatch.
struct Digest {
    static Digest of_one(std::uintptr_t symbol, bool is_raw) {
        return {hash_combine(0, static_cast<std::int64_t>(symbol)), 0x9e3779b97f4a7c13, is_raw};
    }

    Digest followed_by(const Digest& next) const {
        return {value * next.scale + next.value, scale * next.scale, has_raw_bytes || next.has_raw_bytes};
    }

    Digest repeated(Count times) const {
        Digest whole;
        for (Digest doubled = *this; times > 0; times /= 2, doubled = doubled.followed_by(doubled))
            if (times % 2 == 1)
                whole = whole.followed_by(doubled);
        return whole;
    }

    std::uint64_t value = 0;
    std::uint64_t scale = 1; ///< The base to the power of the length.
    bool has_raw_bytes = false;
};

Digest digest_of(const Datatype& given, Count bytes);

/// Of no more than one element.
Digest digest_within(const Datatype& type, Count bytes) {
    if (type.map().signature.empty()) {
        auto* const name = reinterpret_cast<MPI_Datatype>(type.handle); // NOLINT(performance-no-int-to-ptr)
        return Digest::of_one(bytes == type.size() ? type.handle : 0, name == MPI_BYTE || name == MPI_PACKED);
    }
    Digest digest;
    for (auto entry = type.map().signature.begin(); bytes > 0; ++entry) {
        const Count taken = std::min(bytes, entry->count * entry->type->size());
        digest = digest.followed_by(digest_of(*entry->type, taken));
        bytes -= taken;
    }
    return digest;
}

Digest digest_of(const Datatype& given, Count bytes) {
    const Datatype& type = given.basic_type() ? *given.basic_type() : given;
    if (bytes == 0 || type.size() == 0)
        return {};
    Digest digest;
    if (bytes >= type.size())
        digest = digest_within(type, type.size()).repeated(bytes / type.size());
    return bytes % type.size() == 0 ? digest : digest.followed_by(digest_within(type, bytes % type.size()));
}

} // namespace

TypeSignature::TypeSignature(const Datatype& type, Count length)
    : bytes(length), count(type.size() == 0 ? 0 : length / type.size()), type_name(type.description()) {
    const Digest whole = digest_of(type, length);
    digest = whole.value;
    is_raw = whole.has_raw_bytes ? 1 : 0;
}

bool TypeSignature::agrees_with(const TypeSignature& other) const {
    return bytes < 0 || other.bytes < 0 ||
           (bytes == other.bytes && (digest == other.digest || is_raw != 0 || other.is_raw != 0));
}

std::string TypeSignature::describe() const {
    return fmt::format("{} of {}", count, type_name.view());
}

} // namespace cohort::analysis
