/// The stress test's collective acts.
#pragma once

#include "stress/troupe.hpp"

namespace stress {

/// The three forms of a collective.
#define FORMS(name, iname) #name, name, iname, name##_init

/// One call: its arguments, which must outlive it, and what the model expects of it.
struct Collective {
    explicit Collective(Troupe& members)
        : troupe(members), form(any_form(troupe.script)), name(troupe.script.roll()), root(troupe.anybody()) {}

    void call(const char* title, auto blocking, auto nonblocking, auto persistent, auto... arguments) {
        troupe.actor.dawdle();
        MPI_Request request = MPI_REQUEST_NULL;
        if (form == Form::blocking)
            blocking(arguments..., troupe.comm);
        else if (form == Form::nonblocking)
            nonblocking(arguments..., troupe.comm, &request);
        else
            persistent(arguments..., troupe.comm, MPI_INFO_NULL, &request);
        troupe.actor.check_later(form == Form::persistent ? started(request) : request,
                                 [title, memory = memory](const MPI_Status&) { memory->check(title); });
    }

    char* input(Bytes bytes) { return (memory->input = std::move(bytes)).data(); }

    /// Room for a result, with a guard after it.
    char* output(Bytes expected, Bytes initial = {}) {
        initial.resize(expected.size());
        append(memory->output = std::move(initial), {'#'});
        append(memory->expected = std::move(expected), {'#'});
        return memory->output.data();
    }

    struct Blocks {
        const int* counts;
        const int* offsets;
    };

    /// The blocks that `block(rank)` gives, one after the other in `whole`.
    Blocks join(Bytes& whole, const std::function<Bytes(int)>& block) {
        std::vector<int>& numbers = memory->numbers.emplace_back(2 * std::size_t(troupe.size()));
        for (int rank = 0; rank < troupe.size(); ++rank) {
            const Bytes bytes = block(rank);
            numbers[rank] = static_cast<int>(bytes.size());
            numbers[troupe.size() + rank] = static_cast<int>(whole.size());
            append(whole, bytes);
        }
        return {numbers.data(), numbers.data() + troupe.size()};
    }

    struct Memory {
        Bytes input, output, expected;
        std::vector<std::vector<int>> numbers;
        std::unique_ptr<Buffer> laid_out; ///< In place of `output`.

        void check(const std::string& title) const {
            if (laid_out)
                laid_out->expect(expected, "the result of " + title);
            else
                expect_equal(output.data(), expected, "the result of " + title);
        }
    };

    Troupe& troupe;
    Form form;
    std::uint64_t name;
    int root;
    std::shared_ptr<Memory> memory = std::make_shared<Memory>();
};

inline void barrier(Troupe& troupe) {
    Collective(troupe).call(FORMS(MPI_Barrier, MPI_Ibarrier));
}

inline void broadcast(Troupe& troupe) {
    Collective act(troupe);
    const int bytes = troupe.script.bytes(most_bytes);
    const Bytes& data = act.memory->expected = content(act.name, bytes);
    act.memory->laid_out = std::make_unique<Buffer>(troupe.actor.whim, bytes, troupe.rank == act.root ? data : Bytes{});
    Buffer& buffer = *act.memory->laid_out;
    act.call(FORMS(MPI_Bcast, MPI_Ibcast), buffer.data(), buffer.count, buffer.type, act.root);
}

/// Gathers, scatters and all-to-alls, with blocks of one length or of many.
inline void redistribute(Troupe& troupe) {
    Collective act(troupe);
    const bool varies = troupe.script.one_in(2);
    const int most = troupe.script.bytes(most_bytes / troupe.size());
    const auto block = [&](int from, int to) {
        const std::uint64_t name = act.name + std::uint64_t(from) * troupe.size() + to;
        return content(name, varies ? Dice(~name).bytes(most) : most);
    };
    const auto length = [](const Bytes& bytes) { return static_cast<int>(bytes.size()); };
    const int me = troupe.rank;
    const int root = act.root;
    const auto type = MPI_BYTE;
    Bytes sent, received;
    switch (troupe.script.below(4)) {
    case 0: {
        const auto [counts, offsets] = act.join(received, [&](int rank) { return block(rank, root); });
        const char* in = act.input(sent = block(me, root));
        char* out = act.output(me == root ? received : Bytes{});
        if (varies)
            return act.call(FORMS(MPI_Gatherv, MPI_Igatherv), in, length(sent), type, out, counts, offsets, type, root);
        return act.call(FORMS(MPI_Gather, MPI_Igather), in, most, type, out, most, type, root);
    }
    case 1: {
        const auto [counts, offsets] = act.join(sent, [&](int rank) { return block(root, rank); });
        const char* in = act.input(me == root ? sent : Bytes{});
        char* out = act.output(block(root, me));
        if (varies)
            return act.call(FORMS(MPI_Scatterv, MPI_Iscatterv), in, counts, offsets, type, out, counts[me], type, root);
        return act.call(FORMS(MPI_Scatter, MPI_Iscatter), in, most, type, out, most, type, root);
    }
    case 2: {
        const auto [counts, offsets] = act.join(received, [&](int rank) { return block(rank, 0); });
        const char* in = act.input(block(me, 0));
        char* out = act.output(received);
        if (varies)
            return act.call(FORMS(MPI_Allgatherv, MPI_Iallgatherv), in, counts[me], type, out, counts, offsets, type);
        return act.call(FORMS(MPI_Allgather, MPI_Iallgather), in, most, type, out, most, type);
    }
    default: {
        const auto to = act.join(sent, [&](int rank) { return block(me, rank); });
        const auto from = act.join(received, [&](int rank) { return block(rank, me); });
        const char* in = act.input(sent);
        char* out = act.output(received);
        if (varies)
            return act.call(FORMS(MPI_Alltoallv, MPI_Ialltoallv), in, to.counts, to.offsets, type, out, from.counts,
                            from.offsets, type);
        return act.call(FORMS(MPI_Alltoall, MPI_Ialltoall), in, most, type, out, most, type);
    }
    }
}

/// Composes maps x -> ax + b, with a and b in the halves of a Word. That does not commute.
inline Reduction composition() {
    static constexpr Reduction model{{}, [](Word left, Word right) {
                                         const Word factor = left >> 16 | 1;
                                         return factor * (right >> 16 | 1) << 16 | ((factor * right + left) & 0xffff);
                                     }};
    Reduction reduction = model;
    const auto function = [](void* left, void* right, int* count, MPI_Datatype*) {
        model.apply(static_cast<char*>(left), static_cast<char*>(right), *count * sizeof(Word));
    };
    MPI_Op_create(function, /*commute=*/0, &reduction.op);
    return reduction;
}

inline void reduce(Troupe& troupe) {
    Collective act(troupe);
    const bool commutes = !troupe.script.one_in(4);
    Reduction reduction = commutes ? any_predefined_reduction(troupe.script) : composition();
    const int kind = troupe.script.below(5);
    const int shares = kind == 4 ? troupe.size() : 1;
    const int count = troupe.script.bytes(most_bytes) / int{sizeof(Word)} / shares;
    const int share_bytes = count * int{sizeof(Word)};
    const auto operand = [&](int rank) { return content(act.name + rank, share_bytes * shares); };
    const auto fold = [&](int ranks) {
        Bytes result = operand(ranks - 1);
        for (int rank = ranks - 2; rank >= 0; --rank)
            reduction.apply(operand(rank).data(), result.data(), result.size());
        return result;
    };

    const int me = troupe.rank;
    const bool in_place = kind < 2 && troupe.script.one_in(2);
    const Bytes initial = in_place ? operand(me) : Bytes{};
    const void* in = in_place ? MPI_IN_PLACE : act.input(operand(me));
    const auto call = [&](const Bytes& expected, const char* title, auto blocking, auto nonblocking, auto persistent,
                          auto... root) {
        act.call(title, blocking, nonblocking, persistent, in, act.output(expected, initial), count, MPI_UINT32_T,
                 reduction.op, root...);
    };
    if (kind == 0) {
        call(fold(troupe.size()), FORMS(MPI_Allreduce, MPI_Iallreduce));
    } else if (kind == 1) {
        call(fold(me + 1), FORMS(MPI_Scan, MPI_Iscan));
    } else if (kind == 2) {
        call(me == 0 ? Bytes(share_bytes) : fold(me), FORMS(MPI_Exscan, MPI_Iexscan));
    } else if (kind == 3) {
        call(me == act.root ? fold(troupe.size()) : Bytes{}, FORMS(MPI_Reduce, MPI_Ireduce), act.root);
    } else {
        const Bytes whole = fold(troupe.size());
        const auto share = whole.begin() + std::ptrdiff_t{me} * share_bytes;
        call({share, share + share_bytes}, FORMS(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block));
    }
    if (!commutes)
        MPI_Op_free(&reduction.op);
}

} // namespace stress
