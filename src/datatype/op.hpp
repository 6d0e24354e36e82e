/// Reduction operations: the predefined ones, which run kernels, and the program's own functions.
#pragma once

#include "base/error.hpp"
#include "base/object.hpp"
#include "datatype/buffer.hpp"
#include "datatype/datatype.hpp"
#include "datatype/kernels.hpp"

#include <mpi.h>

#include <initializer_list>
#include <span>

namespace cohort {

class Op : public Object {
public:
    Op(MPI_User_function* function, bool commutative) : commutative_(commutative), function_(function) {}
    Op(MPI_User_function_c* function, bool commutative) : commutative_(commutative), large_function_(function) {}
    /// A predefined operation that has kernels, and is defined on the types of `families`.
    Op(Operator operation, std::initializer_list<Family> families);
    /// MPI_REPLACE or MPI_NO_OP, which pick one operand of any type.
    enum class Pick : std::uint8_t { neither, left, right };
    explicit Op(Pick pick) : pick_(pick) {}

    bool is_commutative() const { return commutative_; }
    bool is_predefined() const { return !function_ && !large_function_; }
    /// Whether this is MPI_REPLACE or MPI_NO_OP, which only one-sided calls may use.
    bool is_one_sided_only() const { return pick_ != Pick::neither; }

    /// Throws an Error unless the operation is defined on the type, or on the one named type that it is made of.
    void check(const Datatype& type) const {
        if (!(families_ & bit(type.family()))) [[unlikely]]
            refuse(type);
    }
    /// The same for any call that is not one-sided.
    void check_for_reduction(const Datatype& type) const {
        if (is_one_sided_only()) [[unlikely]]
            fail(MPI_ERR_OP, "{} is only for one-sided calls", name);
        check(type);
    }

    /// Sets `result` to `left` op `right`, element by element. The type must have passed check(). The result may be
    /// the same buffer as an operand, but may not overlap one otherwise. MPI_REPLACE gives `right`, and MPI_NO_OP
    /// `left`. The lock is dropped while a user's function runs.
    void combine(const void* left, const void* right, void* result, Count count, const Datatype& type) const {
        if (const Kernel kernel = kernel_for(type)) [[likely]]
            kernel(left, right, result, count);
        else
            combine_without_kernel(left, right, {result, count, &type});
    }

    /// For one-sided calls: sets part of `target` to itself op `in`, which stands for the bytes from `offset` on of
    /// the target's packed stream. The operation must be predefined. Unless it only picks, `offset` and `bytes` must
    /// be multiples of the size of the target's basic type. Nothing needs to be aligned, and nothing is atomic.
    void accumulate(const Buffer& target, Count offset, const std::byte* in, Count bytes) const;

    /// Runs the user's function, which is given the type's handle. What that throws comes out inside an Error.
    virtual void call_user(const Buffer& in, const Buffer& in_out) const;

    const char* name = "a user-defined operation";

protected:
    /// The same function as a user-defined `model` has.
    explicit Op(const Op* model)
        : commutative_(model->commutative_), function_(model->function_), large_function_(model->large_function_) {}

private:
    static constexpr unsigned bit(Family family) { return 1U << static_cast<unsigned>(family); }

    Kernel kernel_for(const Datatype& type) const { return kernels_[static_cast<std::size_t>(type.representation())]; }
    void refuse(const Datatype& type) const;
    void combine_without_kernel(const void* left, const void* right, const Buffer& result) const;

    unsigned families_ = ~0U;
    bool commutative_ = false;
    Pick pick_ = Pick::neither;
    MPI_User_function* function_ = nullptr;
    MPI_User_function_c* large_function_ = nullptr;
    Kernels kernels_{};
};

/// Every predefined operation. Each has its constant's value as its handle, and is never destroyed.
std::span<Op* const> predefined_ops();

/// Throws an Error unless `handle` is the constant of a predefined operation.
Op& predefined_op(MPI_Op handle);

} // namespace cohort
