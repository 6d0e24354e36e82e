#include "rma/protocol.hpp"

#include "base/arithmetic.hpp"
#include "rma/runs.hpp"

namespace cohort::rma {
namespace {

void expect(bool well_formed) {
    if (!well_formed)
        fail(MPI_ERR_OTHER, "another process sent a malformed one-sided operation");
}

} // namespace

const Op& Order::op() const {
    return predefined_op(reinterpret_cast<MPI_Op>(std::uintptr_t{head.op_or_mode}));
}

const Datatype& Order::named_type() const {
    return predefined_type(reinterpret_cast<MPI_Datatype>(std::uintptr_t{head.named_type}));
}

Buffer Order::target(const Datatype& type, void* base, Count window_bytes) const {
    expect(head.action <= Action::compare_and_swap && head.bytes >= 0 && type.size() > 0);
    if (head.action >= Action::accumulate) {
        op().check(type);
        expect(head.bytes % element_of(type).size() == 0);
    }
    if (head.action == Action::compare_and_swap)
        expect(type.is_predefined() && type.is_dense() && head.bytes == type.size());

    if (head.bytes == 0)
        return {base, 0, &type};
    const Count count = (head.bytes - 1) / type.size() + 1;
    const Span span = span_of(head.offset, count, type);
    expect(span.begin >= 0 && span.end <= window_bytes);
    checked_product(count, type.size());
    return {displaced(base, head.offset), count, &type};
}

} // namespace cohort::rma
