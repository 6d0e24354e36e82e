#include "rma/spare.hpp"

#include <utility>

namespace cohort::rma {
namespace {

/// Too little to matter while it lies idle, or for where its pages have landed.
constexpr std::size_t most_bytes = std::size_t{128} * 1024;

Spare& kept() {
    static Spare& spare = *new Spare; // Never destroyed, since exit handlers may still call MPI.
    return spare;
}

} // namespace

void Spare::keep(shm::Memory memory, int sharers) {
    const shm::Memory::Address address = memory.address();
    if (address.bytes <= most_bytes)
        kept() = {{address.pid, sharers, address.inode}, std::move(memory)};
}

Spare Spare::take() {
    return std::exchange(kept(), {});
}

} // namespace cohort::rma
