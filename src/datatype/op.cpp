#include "datatype/op.hpp"

#include "base/callback.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace cohort {
namespace {

/// Scattered data is reduced a chunk at a time, small enough to stay in the first-level cache.
constexpr Count chunk_bytes = 4096;

/// Part of a packed stream as a plain array of its basic type, which is what a kernel works on. The two differ in
/// the pairs that have padding.
class Chunk {
public:
    explicit Chunk(const Datatype& basic) : basic_(&basic) {}

    /// How many bytes of the stream fit.
    Count capacity() const { return chunk_bytes / basic_->extent() * basic_->size(); }
    std::byte* data() { return array_.data(); }

    void load(const Buffer& from, Count offset, Count bytes) {
        pack(from, offset, stream(), bytes);
        if (!basic_->is_dense())
            unpack(elements(), 0, stream(), bytes);
    }

    void store(const Buffer& to, Count offset, Count bytes) {
        if (!basic_->is_dense())
            pack(elements(), 0, stream(), bytes);
        unpack(to, offset, stream(), bytes);
    }

private:
    Buffer elements() { return {data(), chunk_bytes / basic_->extent(), basic_}; }
    std::byte* stream() { return basic_->is_dense() ? data() : packed_.data(); }

    const Datatype* basic_;
    alignas(64) std::array<std::byte, chunk_bytes> array_;
    std::array<std::byte, chunk_bytes> packed_;
};

/// A position in a buffer's packed stream.
struct Position {
    Buffer buffer;
    Count offset = 0;

    std::byte* address() const { return buffer.data() + offset; }
};

/// Runs the kernel of a basic type over `bytes` bytes of three streams, however they are laid out.
void reduce_streams(Kernel kernel, const Datatype& basic, const Position& left, const Position& right,
                    const Position& result, Count bytes) {
    if (basic.is_dense() && left.buffer.is_contiguous() && right.buffer.is_contiguous() &&
        result.buffer.is_contiguous())
        return kernel(left.address(), right.address(), result.address(), bytes / basic.size());

    Chunk first(basic);
    Chunk second(basic);
    for (Count done = 0; done < bytes; done += first.capacity()) {
        const Count taken = std::min(first.capacity(), bytes - done);
        first.load(left.buffer, left.offset + done, taken);
        second.load(right.buffer, right.offset + done, taken);
        kernel(first.data(), second.data(), first.data(), taken / basic.size());
        first.store(result.buffer, result.offset + done, taken);
    }
}

Op* named(MPI_Op handle, const char* name, Op* op) {
    op->handle = reinterpret_cast<std::uintptr_t>(handle);
    op->name = name;
    op->retain();
    return op;
}

} // namespace

Op::Op(Operator operation, std::initializer_list<Family> families)
    : families_(0), commutative_(true), kernels_(kernels_for(operation, best_instruction_set())) {
    for (const Family family : families)
        families_ |= bit(family);
}

void Op::refuse(const Datatype& type) const {
    if (type.size() == 0)
        return;
    if (!type.basic_type())
        fail(MPI_ERR_OP, "{} is not defined on {}, which mixes several predefined types", name, type.description());
    fail(MPI_ERR_OP, "{} is not defined on {}", name, type.description());
}

void Op::combine_without_kernel(const void* left_base, const void* right_base, const Buffer& result) const {
    if (result.bytes() == 0)
        return;
    const Buffer left{const_cast<void*>(left_base), result.count, result.type};
    const Buffer right{const_cast<void*>(right_base), result.count, result.type};
    if (is_one_sided_only()) {
        copy(pick_ == Pick::left ? left : right, result);
    } else if (is_predefined()) {
        const Datatype& basic = *result.type->basic_type();
        reduce_streams(kernel_for(basic), basic, {left}, {right}, {result}, result.bytes());
    } else if (result.base == left.base) {
        // The function overwrites its right operand. Swapping the two could change the bits of the result, even if
        // the function is commutative.
        const Scratch saved(result.count, *result.type);
        copy(left, saved.buffer());
        copy(right, result);
        call_user(saved.buffer(), result);
    } else {
        copy(right, result);
        call_user(left, result);
    }
}

void Op::call_user(const Buffer& in, const Buffer& in_out) const {
    // The function, or another thread, may free either handle.
    const Ref<const Op> self(this);
    const Ref<const Datatype> type(in.type);
    const Count most = large_function_ ? in.count : std::numeric_limits<int>::max();
    for (Count done = 0; done < in.count; done += most) {
        MPI_Count large_length = std::min(most, in.count - done);
        auto length = static_cast<int>(large_length);
        auto* type_handle = reinterpret_cast<MPI_Datatype>(type->handle);
        void* left = in.slice(done, large_length).base;
        void* right = in_out.slice(done, large_length).base;

        std::optional<Error> thrown = run_callback("a user-defined operation", [&] {
            if (large_function_)
                large_function_(left, right, &large_length, &type_handle);
            else
                function_(left, right, &length, &type_handle);
        });
        if (thrown)
            throw std::move(*thrown);
    }
}

void Op::accumulate(const Buffer& target, Count offset, const std::byte* in, Count bytes) const {
    if (pick_ == Pick::left || bytes == 0)
        return;
    if (pick_ == Pick::right)
        return unpack(target, offset, in, bytes);
    const Datatype& basic = *target.type->basic_type();
    reduce_streams(kernel_for(basic), basic, {target, offset}, {bytes_at(in, bytes)}, {target, offset}, bytes);
}

std::span<Op* const> predefined_ops() {
    using enum Family;
    static const std::array ops{
        named(MPI_SUM, "MPI_SUM", new Op(Operator::sum, {integer, floating, complex})),
        named(MPI_PROD, "MPI_PROD", new Op(Operator::product, {integer, floating, complex})),
        named(MPI_MIN, "MPI_MIN", new Op(Operator::minimum, {integer, floating})),
        named(MPI_MAX, "MPI_MAX", new Op(Operator::maximum, {integer, floating})),
        named(MPI_BAND, "MPI_BAND", new Op(Operator::bitwise_and, {integer, byte})),
        named(MPI_BOR, "MPI_BOR", new Op(Operator::bitwise_or, {integer, byte})),
        named(MPI_BXOR, "MPI_BXOR", new Op(Operator::bitwise_xor, {integer, byte})),
        named(MPI_LAND, "MPI_LAND", new Op(Operator::logical_and, {integer, logical})),
        named(MPI_LOR, "MPI_LOR", new Op(Operator::logical_or, {integer, logical})),
        named(MPI_LXOR, "MPI_LXOR", new Op(Operator::logical_xor, {integer, logical})),
        named(MPI_MINLOC, "MPI_MINLOC", new Op(Operator::minimum_location, {pair})),
        named(MPI_MAXLOC, "MPI_MAXLOC", new Op(Operator::maximum_location, {pair})),
        named(MPI_REPLACE, "MPI_REPLACE", new Op(Op::Pick::right)),
        named(MPI_NO_OP, "MPI_NO_OP", new Op(Op::Pick::left)),
    };
    return ops;
}

Op& predefined_op(MPI_Op handle) {
    for (Op* op : predefined_ops())
        if (op->handle == reinterpret_cast<std::uintptr_t>(handle))
            return *op;
    fail(MPI_ERR_OP, "{} is not a predefined operation", static_cast<const void*>(handle));
}

} // namespace cohort
