#include "api/collective_arguments.hpp"

namespace cohort::api {

Count count_at(const Counts& counts, int index) {
    if (counts[index] < 0)
        fail(MPI_ERR_COUNT, "{}[{}] is {}, but must not be negative", counts.name(), index, counts[index]);
    return counts[index];
}

BlockTable::BlockTable(int size, const void* base, const Counts& counts, const Counts& displacements, TypeArgument type,
                       const char* name) {
    const Datatype& element = type;
    buffers_.reserve(size);
    for (int index = 0; index < size; ++index) {
        const Count count = count_at(counts, index);
        add(base, count > 0 ? checked_product(displacements[index], element.extent()) : 0, count, element, name);
    }
}

BlockTable::BlockTable(int size, const void* base, const Counts& counts, const Counts& displacements,
                       const Array<const MPI_Datatype>& types, const char* name) {
    buffers_.reserve(size);
    for (int index = 0; index < size; ++index) {
        // Programs leave the type of an empty block null or unset.
        if (const Count count = count_at(counts, index); count > 0)
            add(base, displacements[index], count, resolve(types.first(size)[index], types.name()), name);
        else
            buffers_.push_back(no_data());
    }
}

void BlockTable::add(const void* base, Count offset, Count count, const Datatype& type, const char* name) {
    // From MPI_BOTTOM, an offset is an address. A small one shows that the base was a null pointer by mistake.
    std::byte* address = displaced(base, offset);
    const bool is_address = base == MPI_BOTTOM && offset >= Count{first_valid_address};
    checked_buffer(is_address ? address : base, count, type, name);
    buffers_.push_back({address, count, &type});
    if (!type.is_predefined() && (types_.empty() || types_.back().get() != &type))
        types_.emplace_back(&type);
}

void reject_root(int root, const Communicator& comm) {
    if (comm.is_inter())
        fail(MPI_ERR_ROOT, "root {} is not MPI_ROOT, MPI_PROC_NULL or in the remote group of {}, which has ranks 0-{}",
             root, comm.description(), comm.peers.size() - 1);
    fail(MPI_ERR_ROOT, "root {} is not in {}, which has ranks 0-{}", root, comm.description(), comm.size() - 1);
}

} // namespace cohort::api
