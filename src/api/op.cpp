/// Reduction operations, and reducing without communication.
#include "datatype/op.hpp"

#include "api/buffer.hpp"
#include "api/entry.hpp"

namespace cohort::api {
namespace {

/// The program may free a datatype while a reduction is pending, and its function may still ask about that type.
class UserOp final : public Op {
public:
    using Op::Op;

    void call_user(const Buffer& in, const Buffer& in_out) const override {
        const BorrowedHandle borrowed(Kind::datatype, *in.type);
        Op::call_user(in, in_out);
    }
};

} // namespace

template <typename Function>
void Op_create(Argument<Function*> function, int commutative, MPI_Op& result) {
    store_handle<MPI_Op>(result, make<UserOp>(&required(function.value, function.name), commutative != 0));
}

void Op_free(MPI_Op& handle) {
    const Op& op = resolve(handle, "op");
    if (op.is_predefined())
        fail(MPI_ERR_OP, "{} is predefined, and cannot be freed", op.name);
    release_handle(handle);
}

void Op_commutative(const Op& op, int& commutative) {
    commutative = op.is_commutative();
}

void Reduce_local(const void* in, void* in_out, Count count, const Datatype& type, const Op& op) {
    checked_buffer(in, count, type, "inbuf");
    const Buffer result = checked_buffer(in_out, count, type, "inoutbuf");
    if (in == in_out && result.bytes() > 0)
        fail(MPI_ERR_BUFFER, "inbuf and inoutbuf are the same buffer");
    op.check_for_reduction(type);
    op.combine(in, in_out, in_out, count, type);
}

} // namespace cohort::api

#include "op.inc"
