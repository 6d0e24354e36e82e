#include "rma/device_atomics.hpp"

#include "datatype/runs.hpp"
#include "engine/engine.hpp"

#include <array>

namespace cohort::rma {
namespace {

/// How many atomics are started before they are waited for. A device may take only one element in each.
constexpr Count accesses_per_round = 64;

class AccessOperation final : public Operation, public Pooled {
public:
    AccessOperation(ProcessId peer, Completion& counter) : Operation(&counter), peer_(peer) {
        counter.expect();
        track();
    }

    Description describe() const override { return {.kind = Kind::transfer, .peer = peer_}; }
    void complete() override {
        Operation::complete();
        delete this;
    }

private:
    ProcessId peer_;
};

/// `access` is a compare-and-swap on one element. Repeats it until it has applied the operation.
Task emulate(RdmaPath& path, RdmaAccess access, const Datatype& element, PackedUpdate update) {
    std::uint64_t expected = 0;
    std::uint64_t found = 0;
    std::uint64_t combined = 0;
    access.source = reinterpret_cast<std::byte*>(&combined);
    access.expected = reinterpret_cast<std::byte*>(&expected);
    access.result = reinterpret_cast<std::byte*>(&found);
    do {
        combined = expected = found;
        if (update.operand)
            update.op->accumulate({&combined, 1, &element}, 0, update.operand, access.bytes);
        Completion done;
        start_access(path, access, engine().self, done);
        co_await Awaiting(&done);
    } while (found != expected);
    if (update.result)
        std::memcpy(update.result, &found, access.bytes);
}

} // namespace

AtomicOp atomic_op_for(const Op& op, bool compares) {
    using enum AtomicOp;
    static const std::array<MPI_Op, static_cast<int>(compare_and_swap)> names{
        // As in AtomicOp.
        MPI_MIN, MPI_MAX,  MPI_SUM,  MPI_PROD, MPI_LOR,   MPI_LAND,
        MPI_BOR, MPI_BAND, MPI_LXOR, MPI_BXOR, MPI_NO_OP, MPI_REPLACE};
    const auto* const name = std::ranges::find(names, reinterpret_cast<MPI_Op>(op.handle));
    assert(name != names.end());
    return compares ? compare_and_swap : static_cast<AtomicOp>(name - names.begin());
}

void start_access(RdmaPath& path, const RdmaAccess& access, ProcessId peer, Completion& completion) {
    path.start(access, *new AccessOperation(peer, completion));
}

bool is_reserved_for(const RdmaDevice& device, const Datatype& type) {
    return !device.has_coherent_atomics() &&
           device.atomic_limit(AtomicOp::compare_and_swap, element_of(type).representation()) > 0;
}

Task update_through(RdmaDevice& device, RemoteRegion region, Buffer target, Count offset, Count bytes,
                    PackedUpdate update) {
    const Datatype& element = element_of(*target.type);
    const AtomicOp op = atomic_op_for(*update.op, update.expected != nullptr);
    const Count limit = device.atomic_limit(op, element.representation());
    Completion round;
    for (Count done = 0, started = 0; done < bytes;) {
        std::span<std::byte> run;
        visit_runs(target, offset + done, std::min(bytes - done, std::max(limit, element.size())),
                   [&](std::byte* first, Count length) {
                       run = std::span(first, length);
                       return false;
                   });
        const PackedUpdate part = update.advanced(done);
        done += std::ssize(run);
        const RdmaAccess access{.kind = RdmaAccess::Kind::atomic,
                                .region = region,
                                .offset =
                                    static_cast<Count>(reinterpret_cast<std::uintptr_t>(run.data()) - region.base),
                                .bytes = std::ssize(run),
                                .source = part.operand,
                                .result = part.result,
                                .op = limit > 0 ? op : AtomicOp::compare_and_swap,
                                .type = element.representation(),
                                .expected = static_cast<const std::byte*>(part.expected)};
        if (!is_lock_free(element, run.data())) // No device takes it, so every origin leaves it to this process.
            update_exclusively({run.data(), access.bytes / element.size(), &element}, 0, access.bytes, part);
        else if (limit == 0)
            co_await emulate(device.loopback(), access, element, part);
        else
            start_access(device.loopback(), access, engine().self, round);
        if (++started % accesses_per_round == 0)
            co_await Awaiting(&round);
    }
    co_await Awaiting(&round);
}

} // namespace cohort::rma
