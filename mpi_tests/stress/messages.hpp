/// The stress test's point-to-point steps.
#pragma once

#include "stress/context.hpp"

namespace stress {

struct Message {
    int source;
    int destination;
    int tag;
    int bytes;
    std::uint64_t name;

    void expect_in(const MPI_Status& status) const {
        int count = 0;
        MPI_Get_count(&status, MPI_BYTE, &count);
        expect_equal(status.MPI_SOURCE, source, "a message's source");
        expect_equal(status.MPI_TAG, tag, "a message's tag");
        expect_equal(count, bytes, "a message's length");
    }
};

inline Message any_message(Context& context, int tag) {
    return {context.any_rank(), context.any_rank(), tag, context.script.bytes(most_bytes), context.script.next()};
}

/// A source and a tag, one of them perhaps a wildcard.
inline std::pair<int, int> any_pattern_for(const Message& message, Random& random) {
    return random.pick<std::pair<int, int>>(
        {{message.source, message.tag}, {MPI_ANY_SOURCE, message.tag}, {message.source, MPI_ANY_TAG}});
}

struct SendMode {
    decltype(&MPI_Send) blocking;
    decltype(&MPI_Isend) nonblocking;
    decltype(&MPI_Send_init) persistent;
};

constexpr SendMode standard{MPI_Send, MPI_Isend, MPI_Send_init};
constexpr SendMode synchronous{MPI_Ssend, MPI_Issend, MPI_Ssend_init};
constexpr SendMode buffered{MPI_Bsend, MPI_Ibsend, MPI_Bsend_init};
constexpr SendMode ready{MPI_Rsend, MPI_Irsend, MPI_Rsend_init};

inline SendMode any_mode(Random& random) {
    return random.pick({standard, standard, synchronous, buffered});
}

inline void send(Context& context, const Message& message, const SendMode& mode, Form form) {
    Process& process = context.process;
    const auto from =
        std::make_shared<Buffer>(process.local_random, message.bytes, content(message.name, message.bytes));
    const auto call = [&](auto function, auto... request) {
        function(from->data(), from->count, from->type, message.destination, message.tag, context.comm, request...);
    };
    process.maybe_go_away();
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == Form::blocking)
        call(mode.blocking);
    else
        call(form == Form::persistent ? mode.persistent : mode.nonblocking, &request);
    from->free_type();
    process.check_later(form == Form::persistent ? started(request) : request, [from](const MPI_Status&) {});
}

/// `source` and `tag` must be able to match only `message` first, unless `matched` has it already.
inline void receive(Context& context, const Message& message, int source, int tag, Form form,
                    MPI_Message matched = MPI_MESSAGE_NULL) {
    Process& process = context.process;
    const auto into =
        std::make_shared<Buffer>(process.local_random, message.bytes + process.local_random.pick({0, 0, 1, 5000}));
    const auto check = [=](const MPI_Status& status) {
        message.expect_in(status);
        into->expect(content(message.name, message.bytes), "a message of " + std::to_string(message.bytes) + " bytes");
    };
    const auto call = [&](auto function, auto... rest) { function(into->data(), into->count, into->type, rest...); };
    process.maybe_go_away();
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == Form::blocking) {
        MPI_Status status;
        if (matched == MPI_MESSAGE_NULL)
            call(MPI_Recv, source, tag, context.comm, &status);
        else
            call(MPI_Mrecv, &matched, &status);
        return check(status);
    }
    if (matched != MPI_MESSAGE_NULL) {
        call(MPI_Imrecv, &matched, &request);
    } else if (form == Form::nonblocking) {
        call(MPI_Irecv, source, tag, context.comm, &request);
    } else {
        call(MPI_Recv_init, source, tag, context.comm, &request);
        MPI_Start(&request);
    }
    into->free_type();
    process.check_later(request, check);
}

/// Messages that both ends take in the same order, so that any call may block. Each has a tag of its own.
inline void send_in_order(Context& context) {
    Random& local_random = context.process.local_random;
    for (int left = context.script.below(24); left > 0; --left) {
        const Message message = any_message(context, context.next_tag++);
        const bool is_to_self = message.source == message.destination;
        const bool is_ready = !is_to_self && context.script.one_in(6);
        if (context.rank == message.source) {
            if (is_ready)
                MPI_Recv(nullptr, 0, MPI_BYTE, message.destination, message.tag, context.comm, MPI_STATUS_IGNORE);
            const SendMode mode = is_ready ? ready : any_mode(local_random);
            send(context, message, mode, is_to_self ? Form::nonblocking : any_form(local_random));
        }
        if (context.rank == message.destination) {
            const auto [source, tag] = any_pattern_for(message, local_random);
            receive(context, message, source, tag, is_ready ? Form::nonblocking : any_form(local_random));
            if (is_ready)
                MPI_Send(nullptr, 0, MPI_BYTE, message.source, message.tag, context.comm);
        }
    }
}

/// Messages whose ends both only start them, so that they are pending when the step ends.
inline void start_messages(Context& context) {
    Random& local_random = context.process.local_random;
    for (int left = 1 + context.script.below(8); left > 0; --left) {
        const Message message = any_message(context, context.next_tag++);
        const Form form = local_random.pick({Form::nonblocking, Form::persistent});
        if (context.rank == message.source)
            send(context, message, any_mode(local_random), form);
        if (context.rank == message.destination)
            receive(context, message, local_random.pick({message.source, MPI_ANY_SOURCE}), message.tag, form);
    }
}

/// Asks for one of `expected` with random wildcards. From any source, only the first that matches may come.
inline void receive_any_of(Context& context, std::vector<Message>& expected, bool nothing_follows) {
    Random& local_random = context.process.local_random;
    const Message& wanted = expected[local_random.below(expected.size())];
    const int source = local_random.one_in(2) ? MPI_ANY_SOURCE : wanted.source;
    const int tag = local_random.one_in(2) && (source != MPI_ANY_SOURCE || nothing_follows) ? MPI_ANY_TAG : wanted.tag;

    MPI_Status status{.MPI_SOURCE = source, .MPI_TAG = tag, .MPI_ERROR = 0, .MPI_internal = {}};
    MPI_Message matched = MPI_MESSAGE_NULL;
    const bool probes = source == MPI_ANY_SOURCE || local_random.one_in(2);
    for (int found = !probes; !found && !faults().have_struck();) {
        switch (local_random.below(4)) {
        case 0: found = MPI_Probe(source, tag, context.comm, &status) == MPI_SUCCESS; break;
        case 1: found = MPI_Mprobe(source, tag, context.comm, &matched, &status) == MPI_SUCCESS; break;
        case 2: MPI_Iprobe(source, tag, context.comm, &found, &status); break;
        default: MPI_Improbe(source, tag, context.comm, &found, &matched, &status);
        }
    }
    if (faults().have_struck() && matched == MPI_MESSAGE_NULL)
        return expected.clear();
    const auto first = std::ranges::find_if(expected, [&](const Message& message) {
        return message.source == status.MPI_SOURCE && (tag == MPI_ANY_TAG || message.tag == tag);
    });
    expect_equal(first != expected.end(), true, "whether a message that was probed had been sent");
    if (probes)
        first->expect_in(status);
    receive(context, *first, first->source, tag, any_form(local_random), matched);
    expected.erase(first);
}

/// Everything is sent at once, with few tags, and received in any order.
inline void flood(Context& context) {
    constexpr int tags = 3;
    const int first_tag = std::exchange(context.next_tag, context.next_tag + tags);
    const bool overfills_rings = context.script.one_in(16);
    std::vector<Message> expected;
    for (int left = context.script.below(overfills_rings ? 2500 : 40); left > 0; --left) {
        Message message = any_message(context, first_tag + context.script.below(tags));
        if (overfills_rings)
            message.destination = 0, message.bytes %= 600;
        if (context.rank == message.source)
            send(context, message, any_mode(context.process.local_random), Form::nonblocking);
        if (context.rank == message.destination)
            expected.push_back(message);
    }
    context.process.maybe_leave_pending();
    const bool ends_in_barrier = context.script.one_in(2);
    while (!expected.empty())
        receive_any_of(context, expected, ends_in_barrier);
    if (ends_in_barrier)
        MPI_Barrier(context.comm);
}

/// Short messages to one peer, with nothing between the calls, so that a transport may bundle them. They share a tag.
class Burst {
public:
    explicit Burst(Context& context) : context_(context) {
        Random& script = context.script;
        Message message = any_message(context, context.next_tag++);
        const int longest = script.pick({8, 32, 256, 2000});
        for (int left = 20 + script.below(81); left > 0; --left) {
            message.bytes = script.one_in(64) ? script.bytes(most_bytes) : script.below(longest + 1);
            message.name = script.next();
            messages_.push_back(message);
        }
    }

    void run() {
        const Message& first = messages_.front();
        may_block_ = first.source != first.destination;
        if (context_.rank == first.source)
            send_all();
        if (context_.rank == first.destination)
            receive_all();
    }

private:
    void send_all() {
        Process& process = context_.process;
        const auto data = std::make_shared<std::vector<Bytes>>();
        for (const Message& message : messages_)
            data->push_back(content(message.name, message.bytes));
        std::vector<MPI_Request> requests(messages_.size(), MPI_REQUEST_NULL);
        const bool is_mixed = process.local_random.one_in(3);
        for (int index = 0; const Message& message : messages_) {
            const auto call = [&](auto function, auto... request) {
                function((*data)[index].data(), message.bytes, MPI_BYTE, message.destination, message.tag,
                         context_.comm, request...);
            };
            if (is_mixed && may_block_ && process.local_random.one_in(8))
                call(MPI_Send);
            else
                call(is_mixed && process.local_random.one_in(8) ? MPI_Issend : MPI_Isend, &requests[index]);
            ++index;
        }
        process.maybe_leave_pending();
        if (may_block_ && process.local_random.one_in(2))
            wait_for_all(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
        for (MPI_Request request : requests)
            process.check_later(request, [data](const MPI_Status&) {});
    }

    void receive_all() {
        Random& local_random = context_.process.local_random;
        const auto [source, tag] = any_pattern_for(messages_.front(), local_random);
        const int blocking =
            local_random.pick({0, local_random.below(messages_.size()), static_cast<int>(messages_.size())});
        std::vector<Bytes> data;
        data.reserve(messages_.size());
        for (const Message& message : messages_)
            data.emplace_back(message.bytes + 1, '#');
        std::vector<MPI_Request> requests(messages_.size(), MPI_REQUEST_NULL);
        std::vector<MPI_Status> statuses(messages_.size());
        const int count = static_cast<int>(messages_.size());
        context_.process.maybe_go_away();
        for (int index = 0; index < count; ++index) {
            const auto call = [&, from = source, with = tag](auto function, auto result) {
                function(data[index].data(), messages_[index].bytes, MPI_BYTE, from, with, context_.comm, result);
            };
            index < blocking ? call(MPI_Recv, &statuses[index]) : call(MPI_Irecv, &requests[index]);
        }
        context_.process.maybe_leave_pending();
        wait_for_all(count - blocking, requests.data() + blocking, statuses.data() + blocking);
        for (int index = 0; const Message& message : messages_) {
            message.expect_in(statuses[index]);
            Bytes expected = content(message.name, message.bytes);
            append(expected, {'#'});
            expect_equal(data[index++].data(), expected, "a message of a burst");
        }
    }

    Context& context_;
    std::vector<Message> messages_;
    bool may_block_ = false;
};

inline void burst(Context& context) {
    for (int left = 1 + context.script.below(3); left > 0; --left)
        Burst(context).run();
}

inline void shift(Context& context) {
    const int distance = context.any_rank();
    const int bytes = context.script.bytes(most_bytes);
    const std::uint64_t name = context.script.next();
    const int tag = context.next_tag++;
    const int source = (context.rank + context.size() - distance) % context.size();
    Buffer buffer(context.process.local_random, bytes, content(name + context.rank, bytes));
    MPI_Sendrecv_replace(buffer.data(), buffer.count, buffer.type, (context.rank + distance) % context.size(), tag,
                         MPI_ANY_SOURCE, tag, context.comm, MPI_STATUS_IGNORE);
    buffer.expect(content(name + source, bytes), "a shifted message");
}

} // namespace stress
