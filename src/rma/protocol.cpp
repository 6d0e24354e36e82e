#include "rma/protocol.hpp"

#include "base/arithmetic.hpp"
#include "datatype/runs.hpp"

namespace cohort::rma {
namespace {

void expect(bool well_formed) {
    if (!well_formed)
        fail(MPI_ERR_OTHER, "another process sent a malformed one-sided operation");
}

} // namespace

const Op& OperationMessage::op() const {
    return predefined_op(reinterpret_cast<MPI_Op>(std::uintptr_t{header.op_or_mode}));
}

const Datatype& OperationMessage::named_type() const {
    return predefined_type(reinterpret_cast<MPI_Datatype>(std::uintptr_t{header.named_type}));
}

Buffer OperationMessage::target(const Datatype& type, void* base, Count window_bytes) const {
    expect(header.opcode <= Opcode::compare_and_swap && header.bytes >= 0 && type.size() > 0);
    if (header.opcode >= Opcode::accumulate) {
        op().check(type);
        expect(header.bytes % element_of(type).size() == 0);
    }
    if (header.opcode == Opcode::compare_and_swap)
        expect(type.is_predefined() && type.is_dense() && header.bytes == type.size());

    if (header.bytes == 0)
        return {base, 0, &type};
    const Count count = (header.bytes - 1) / type.size() + 1;
    const Span span = span_of(header.offset, count, type);
    expect(span.begin >= 0 && span.end <= window_bytes);
    checked_product(count, type.size());
    return {displaced(base, header.offset), count, &type};
}

} // namespace cohort::rma
