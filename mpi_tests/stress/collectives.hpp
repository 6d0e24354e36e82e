/// The stress test's collective steps.
#pragma once

#include "stress/context.hpp"

namespace stress {

/// The three forms of a collective.
#define FORMS(name, iname) #name, name, iname, name##_init

/// One call: its arguments, which must outlive it, and what the model expects of it.
struct Collective {
    explicit Collective(Context& members)
        : context(members), form(any_form(context.script)), name(context.script.next()), root(context.any_rank()) {}

    void call(const char* title, auto blocking, auto nonblocking, auto persistent, auto... arguments) {
        context.process.maybe_go_away();
        MPI_Request request = MPI_REQUEST_NULL;
        if (form == Form::blocking)
            blocking(arguments..., context.comm);
        else if (form == Form::nonblocking)
            nonblocking(arguments..., context.comm, &request);
        else
            persistent(arguments..., context.comm, MPI_INFO_NULL, &request);
        context.process.check_later(
            form == Form::persistent ? started(request) : request,
            [title, memory = memory](const MPI_Status&) { memory->check(title); }, runs_callbacks);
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
        std::vector<int>& numbers = memory->numbers.emplace_back(2 * std::size_t(context.size()));
        for (int rank = 0; rank < context.size(); ++rank) {
            const Bytes bytes = block(rank);
            numbers[rank] = static_cast<int>(bytes.size());
            numbers[context.size() + rank] = static_cast<int>(whole.size());
            append(whole, bytes);
        }
        return {numbers.data(), numbers.data() + context.size()};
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

    Context& context;
    Form form;
    std::uint64_t name;
    int root;
    bool runs_callbacks = false;
    std::shared_ptr<Memory> memory = std::make_shared<Memory>();
};

inline void barrier(Context& context) {
    Collective(context).call(FORMS(MPI_Barrier, MPI_Ibarrier));
}

inline void broadcast(Context& context) {
    Collective collective(context);
    const int bytes = context.script.bytes(most_bytes);
    const Bytes& data = collective.memory->expected = content(collective.name, bytes);
    collective.memory->laid_out =
        std::make_unique<Buffer>(context.process.local_random, bytes, context.rank == collective.root ? data : Bytes{});
    Buffer& buffer = *collective.memory->laid_out;
    collective.call(FORMS(MPI_Bcast, MPI_Ibcast), buffer.data(), buffer.count, buffer.type, collective.root);
}

/// Gathers, scatters and all-to-alls, with blocks of one length or of many.
inline void redistribute(Context& context) {
    Collective collective(context);
    const bool varies = context.script.one_in(2);
    const int most = context.script.bytes(most_bytes / context.size());
    const auto block = [&](int from, int to) {
        const std::uint64_t name = collective.name + std::uint64_t(from) * context.size() + to;
        return content(name, varies ? Random(~name).bytes(most) : most);
    };
    const auto length = [](const Bytes& bytes) { return static_cast<int>(bytes.size()); };
    const int me = context.rank;
    const int root = collective.root;
    const auto type = MPI_BYTE;
    Bytes sent, received;
    switch (context.script.below(4)) {
    case 0: {
        const auto [counts, offsets] = collective.join(received, [&](int rank) { return block(rank, root); });
        const char* in = collective.input(sent = block(me, root));
        char* out = collective.output(me == root ? received : Bytes{});
        if (varies)
            return collective.call(FORMS(MPI_Gatherv, MPI_Igatherv), in, length(sent), type, out, counts, offsets, type,
                                   root);
        return collective.call(FORMS(MPI_Gather, MPI_Igather), in, most, type, out, most, type, root);
    }
    case 1: {
        const auto [counts, offsets] = collective.join(sent, [&](int rank) { return block(root, rank); });
        const char* in = collective.input(me == root ? sent : Bytes{});
        char* out = collective.output(block(root, me));
        if (varies)
            return collective.call(FORMS(MPI_Scatterv, MPI_Iscatterv), in, counts, offsets, type, out, counts[me], type,
                                   root);
        return collective.call(FORMS(MPI_Scatter, MPI_Iscatter), in, most, type, out, most, type, root);
    }
    case 2: {
        const auto [counts, offsets] = collective.join(received, [&](int rank) { return block(rank, 0); });
        const char* in = collective.input(block(me, 0));
        char* out = collective.output(received);
        if (varies)
            return collective.call(FORMS(MPI_Allgatherv, MPI_Iallgatherv), in, counts[me], type, out, counts, offsets,
                                   type);
        return collective.call(FORMS(MPI_Allgather, MPI_Iallgather), in, most, type, out, most, type);
    }
    default: {
        const auto to = collective.join(sent, [&](int rank) { return block(me, rank); });
        const auto from = collective.join(received, [&](int rank) { return block(rank, me); });
        const char* in = collective.input(sent);
        char* out = collective.output(received);
        if (varies)
            return collective.call(FORMS(MPI_Alltoallv, MPI_Ialltoallv), in, to.counts, to.offsets, type, out,
                                   from.counts, from.offsets, type);
        return collective.call(FORMS(MPI_Alltoall, MPI_Ialltoall), in, most, type, out, most, type);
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

inline void reduce(Context& context) {
    Collective collective(context);
    const bool commutes = !context.script.one_in(4);
    Reduction reduction = commutes ? any_predefined_reduction(context.script) : composition();
    collective.runs_callbacks = !commutes;
    const int kind = context.script.below(5);
    const int shares = kind == 4 ? context.size() : 1;
    const int count = context.script.bytes(most_bytes) / int{sizeof(Word)} / shares;
    const int share_bytes = count * int{sizeof(Word)};
    const auto operand = [&](int rank) { return content(collective.name + rank, share_bytes * shares); };
    const auto fold = [&](int ranks) {
        Bytes result = operand(ranks - 1);
        for (int rank = ranks - 2; rank >= 0; --rank)
            reduction.apply(operand(rank).data(), result.data(), result.size());
        return result;
    };

    const int me = context.rank;
    const bool in_place = kind < 2 && context.script.one_in(2);
    const Bytes initial = in_place ? operand(me) : Bytes{};
    const void* in = in_place ? MPI_IN_PLACE : collective.input(operand(me));
    const auto call = [&](const Bytes& expected, const char* title, auto blocking, auto nonblocking, auto persistent,
                          auto... root) {
        collective.call(title, blocking, nonblocking, persistent, in, collective.output(expected, initial), count,
                        MPI_UINT32_T, reduction.op, root...);
    };
    if (kind == 0) {
        call(fold(context.size()), FORMS(MPI_Allreduce, MPI_Iallreduce));
    } else if (kind == 1) {
        call(fold(me + 1), FORMS(MPI_Scan, MPI_Iscan));
    } else if (kind == 2) {
        call(me == 0 ? Bytes(share_bytes) : fold(me), FORMS(MPI_Exscan, MPI_Iexscan));
    } else if (kind == 3) {
        call(me == collective.root ? fold(context.size()) : Bytes{}, FORMS(MPI_Reduce, MPI_Ireduce), collective.root);
    } else {
        const Bytes whole = fold(context.size());
        const auto share = whole.begin() + std::ptrdiff_t{me} * share_bytes;
        call({share, share + share_bytes}, FORMS(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block));
    }
    if (!commutes)
        MPI_Op_free(&reduction.op);
}

} // namespace stress
