/// Committing, freeing and asking about datatypes, and address arithmetic.
#include "datatype/datatype.hpp"

#include "api/entry.hpp"

#include <algorithm>

namespace cohort::api {
namespace {

/// The calls that have no array of large counts cannot describe a type that needs one.
void check_small(const Datatype& type) {
    if (!type.contents.large_counts.empty())
        fail(MPI_ERR_TYPE, "{} was made by a large-count constructor, so only the _c form of this call describes it",
             type.description());
}

/// The part of an output array that `needed` values fill.
template <typename T>
std::span<T> room_for(std::size_t needed, const Array<T>& array, Count capacity) {
    if (capacity < static_cast<Count>(needed))
        fail(MPI_ERR_ARG, "{} has room for {} values, but the datatype has {}", array.name(), capacity, needed);
    return array.first(static_cast<Count>(needed));
}

/// A handle for a type that another was made from. Unless that is predefined it is a new object, so that a handle
/// that the program has freed stays dead, and freeing this one deletes no attributes.
MPI_Datatype handle_for_constituent(const Datatype& type) {
    if (type.is_predefined())
        return handle_of<MPI_Datatype>(type);
    const Ref<Datatype> copy = make<Datatype>(type.map());
    copy->name = type.name;
    copy->contents = type.contents;
    if (type.is_committed())
        copy->commit();
    MPI_Datatype handle = MPI_DATATYPE_NULL;
    store_handle(handle, copy);
    return handle;
}

} // namespace

void Type_commit(MPI_Datatype& handle) {
    resolve(handle, "datatype").commit();
}

void Type_free(MPI_Datatype& handle) {
    const Ref<Datatype> type = &resolve(handle, "datatype");
    if (type->is_predefined())
        fail(MPI_ERR_TYPE, "{} is predefined, and cannot be freed", type->description());
    type->attributes.clear(*type);
    resolve(handle, "datatype"); // An attribute's callback may have freed it.
    release_handle(handle);
}

void Type_size(const Datatype& type, CountOutput size) {
    size.set(type.size());
}

void Type_size_x(const Datatype& type, Count& size) {
    size = type.size();
}

void Type_get_extent(const Datatype& type, Count& lower_bound, Count& extent) {
    lower_bound = type.lower_bound();
    extent = type.extent();
}

void Type_get_extent_x(const Datatype& type, Count& lower_bound, Count& extent) {
    Type_get_extent(type, lower_bound, extent);
}

void Type_get_true_extent(const Datatype& type, Count& lower_bound, Count& extent) {
    lower_bound = type.true_lower_bound();
    extent = type.true_extent();
}

void Type_get_true_extent_x(const Datatype& type, Count& lower_bound, Count& extent) {
    Type_get_true_extent(type, lower_bound, extent);
}

void Type_get_envelope_c(const Datatype& type, CountOutput integers, CountOutput addresses, Count& large_counts,
                         CountOutput types, int& combiner) {
    integers.set(std::ssize(type.contents.integers));
    addresses.set(std::ssize(type.contents.addresses));
    large_counts = std::ssize(type.contents.large_counts);
    types.set(std::ssize(type.contents.types));
    combiner = type.contents.combiner;
}

void Type_get_envelope(const Datatype& type, CountOutput integers, CountOutput addresses, CountOutput types,
                       int& combiner) {
    check_small(type);
    Count large_counts = 0;
    Type_get_envelope_c(type, integers, addresses, large_counts, types, combiner);
}

void Type_get_contents_c(const Datatype& type, Count max_integers, Count max_addresses, Count max_large_counts,
                         Count max_types, Array<int> integers, Array<MPI_Aint> addresses, Array<Count> large_counts,
                         Array<MPI_Datatype> types) {
    const Contents& contents = type.contents;
    if (contents.combiner == MPI_COMBINER_NAMED)
        fail(MPI_ERR_TYPE, "{} is a named datatype, which has no contents", type.description());
    const auto fill = [](const auto& values, const auto& array, Count capacity) {
        std::copy(values.begin(), values.end(), room_for(values.size(), array, capacity).begin());
    };
    fill(contents.integers, integers, max_integers);
    fill(contents.addresses, addresses, max_addresses);
    fill(contents.large_counts, large_counts, max_large_counts);
    for (std::size_t index = 0; MPI_Datatype & handle : room_for(contents.types.size(), types, max_types))
        handle = handle_for_constituent(*contents.types[index++]);
}

void Type_get_contents(const Datatype& type, int max_integers, int max_addresses, int max_types, Array<int> integers,
                       Array<MPI_Aint> addresses, Array<MPI_Datatype> types) {
    check_small(type);
    const Argument<Count*> no_large_counts(nullptr, "");
    Type_get_contents_c(type, max_integers, max_addresses, 0, max_types, integers, addresses, no_large_counts, types);
}

void Type_set_name(Datatype& type, std::string_view name) {
    type.name = object_name(name);
}

void Type_get_name(const Datatype* type, char* name, int& length) {
    const std::string_view text = type ? std::string_view(type->name) : "MPI_DATATYPE_NULL";
    length = copy_string(text, name, MPI_MAX_OBJECT_NAME, "type_name");
}

void Get_address(const void* location, MPI_Aint& address) {
    address = reinterpret_cast<MPI_Aint>(location);
}

// Addresses wrap around, where signed arithmetic would overflow.

MPI_Aint Aint_add(MPI_Aint base, MPI_Aint displacement) {
    return static_cast<MPI_Aint>(static_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(displacement));
}

MPI_Aint Aint_diff(MPI_Aint first, MPI_Aint second) {
    return static_cast<MPI_Aint>(static_cast<std::uintptr_t>(first) - static_cast<std::uintptr_t>(second));
}

} // namespace cohort::api

#include "datatype.inc"
