/// The stress test's point-to-point acts.
#pragma once

#include "stress/troupe.hpp"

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

inline Message any_message(Troupe& troupe, int tag) {
    return {troupe.anybody(), troupe.anybody(), tag, troupe.script.bytes(most_bytes), troupe.script.roll()};
}

/// A source and a tag, one of them perhaps a wildcard.
inline std::pair<int, int> any_pattern_for(const Message& message, Dice& dice) {
    return dice.pick<std::pair<int, int>>(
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

inline SendMode any_mode(Dice& dice) {
    return dice.pick({standard, standard, synchronous, buffered});
}

inline void send(Troupe& troupe, const Message& message, const SendMode& mode, Form form) {
    Actor& actor = troupe.actor;
    const auto from = std::make_shared<Buffer>(actor.whim, message.bytes, content(message.name, message.bytes));
    const auto call = [&](auto function, auto... request) {
        function(from->data(), from->count, from->type, message.destination, message.tag, troupe.comm, request...);
    };
    actor.dawdle();
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == Form::blocking)
        call(mode.blocking);
    else
        call(form == Form::persistent ? mode.persistent : mode.nonblocking, &request);
    from->free_type();
    actor.check_later(form == Form::persistent ? started(request) : request, [from](const MPI_Status&) {});
}

/// `source` and `tag` must be able to match only `message` first, unless `matched` has it already.
inline void receive(Troupe& troupe, const Message& message, int source, int tag, Form form,
                    MPI_Message matched = MPI_MESSAGE_NULL) {
    Actor& actor = troupe.actor;
    const auto into = std::make_shared<Buffer>(actor.whim, message.bytes + actor.whim.pick({0, 0, 1, 5000}));
    const auto check = [=](const MPI_Status& status) {
        message.expect_in(status);
        into->expect(content(message.name, message.bytes), "a message of " + std::to_string(message.bytes) + " bytes");
    };
    const auto call = [&](auto function, auto... rest) { function(into->data(), into->count, into->type, rest...); };
    actor.dawdle();
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == Form::blocking) {
        MPI_Status status;
        if (matched == MPI_MESSAGE_NULL)
            call(MPI_Recv, source, tag, troupe.comm, &status);
        else
            call(MPI_Mrecv, &matched, &status);
        return check(status);
    }
    if (matched != MPI_MESSAGE_NULL) {
        call(MPI_Imrecv, &matched, &request);
    } else if (form == Form::nonblocking) {
        call(MPI_Irecv, source, tag, troupe.comm, &request);
    } else {
        call(MPI_Recv_init, source, tag, troupe.comm, &request);
        MPI_Start(&request);
    }
    into->free_type();
    actor.check_later(request, check);
}

/// Messages that both ends take in the same order, so that any call may block. Each has a tag of its own.
inline void converse(Troupe& troupe) {
    Dice& whim = troupe.actor.whim;
    for (int left = troupe.script.below(24); left > 0; --left) {
        const Message message = any_message(troupe, troupe.next_tag++);
        const bool is_to_self = message.source == message.destination;
        const bool is_ready = !is_to_self && troupe.script.one_in(6);
        if (troupe.rank == message.source) {
            if (is_ready)
                MPI_Recv(nullptr, 0, MPI_BYTE, message.destination, message.tag, troupe.comm, MPI_STATUS_IGNORE);
            const SendMode mode = is_ready ? ready : any_mode(whim);
            send(troupe, message, mode, is_to_self ? Form::nonblocking : any_form(whim));
        }
        if (troupe.rank == message.destination) {
            const auto [source, tag] = any_pattern_for(message, whim);
            receive(troupe, message, source, tag, is_ready ? Form::nonblocking : any_form(whim));
            if (is_ready)
                MPI_Send(nullptr, 0, MPI_BYTE, message.source, message.tag, troupe.comm);
        }
    }
}

/// Asks for one of `expected` with random wildcards. From any source, only the first that matches may come.
inline void receive_any_of(Troupe& troupe, std::vector<Message>& expected, bool nothing_follows) {
    Dice& whim = troupe.actor.whim;
    const Message& wanted = expected[whim.below(expected.size())];
    const int source = whim.one_in(2) ? MPI_ANY_SOURCE : wanted.source;
    const int tag = whim.one_in(2) && (source != MPI_ANY_SOURCE || nothing_follows) ? MPI_ANY_TAG : wanted.tag;

    MPI_Status status{.MPI_SOURCE = source, .MPI_TAG = tag, .MPI_ERROR = 0, .MPI_internal = {}};
    MPI_Message matched = MPI_MESSAGE_NULL;
    const bool probes = source == MPI_ANY_SOURCE || whim.one_in(2);
    for (int found = !probes; !found;) {
        switch (whim.below(4)) {
        case 0: found = MPI_Probe(source, tag, troupe.comm, &status) == MPI_SUCCESS; break;
        case 1: found = MPI_Mprobe(source, tag, troupe.comm, &matched, &status) == MPI_SUCCESS; break;
        case 2: MPI_Iprobe(source, tag, troupe.comm, &found, &status); break;
        default: MPI_Improbe(source, tag, troupe.comm, &found, &matched, &status);
        }
    }
    const auto first = std::ranges::find_if(expected, [&](const Message& message) {
        return message.source == status.MPI_SOURCE && (tag == MPI_ANY_TAG || message.tag == tag);
    });
    expect_equal(first != expected.end(), true, "whether a message that was probed had been sent");
    if (probes)
        first->expect_in(status);
    receive(troupe, *first, first->source, tag, any_form(whim), matched);
    expected.erase(first);
}

/// Everything is sent at once, with few tags, and received in any order.
inline void flood(Troupe& troupe) {
    constexpr int tags = 3;
    const int first_tag = std::exchange(troupe.next_tag, troupe.next_tag + tags);
    const bool overfills_rings = troupe.script.one_in(16);
    std::vector<Message> expected;
    for (int left = troupe.script.below(overfills_rings ? 2500 : 40); left > 0; --left) {
        Message message = any_message(troupe, first_tag + troupe.script.below(tags));
        if (overfills_rings)
            message.destination = 0, message.bytes %= 600;
        if (troupe.rank == message.source)
            send(troupe, message, any_mode(troupe.actor.whim), Form::nonblocking);
        if (troupe.rank == message.destination)
            expected.push_back(message);
    }
    const bool ends_in_barrier = troupe.script.one_in(2);
    while (!expected.empty())
        receive_any_of(troupe, expected, ends_in_barrier);
    if (ends_in_barrier)
        MPI_Barrier(troupe.comm);
}

/// Short messages to one peer, with nothing between the calls, so that a transport may bundle them. They share a tag.
class Burst {
public:
    explicit Burst(Troupe& troupe) : troupe_(troupe) {
        Dice& script = troupe.script;
        Message message = any_message(troupe, troupe.next_tag++);
        const int longest = script.pick({8, 32, 256, 2000});
        for (int left = 20 + script.below(81); left > 0; --left) {
            message.bytes = script.one_in(64) ? script.bytes(most_bytes) : script.below(longest + 1);
            message.name = script.roll();
            messages_.push_back(message);
        }
    }

    void play() {
        const Message& first = messages_.front();
        may_block_ = first.source != first.destination;
        if (troupe_.rank == first.source)
            send_all();
        if (troupe_.rank == first.destination)
            receive_all();
    }

private:
    void send_all() {
        Actor& actor = troupe_.actor;
        const auto data = std::make_shared<std::vector<Bytes>>();
        for (const Message& message : messages_)
            data->push_back(content(message.name, message.bytes));
        std::vector<MPI_Request> requests(messages_.size(), MPI_REQUEST_NULL);
        const bool is_mixed = actor.whim.one_in(3);
        for (int index = 0; const Message& message : messages_) {
            const auto call = [&](auto function, auto... request) {
                function((*data)[index].data(), message.bytes, MPI_BYTE, message.destination, message.tag, troupe_.comm,
                         request...);
            };
            if (is_mixed && may_block_ && actor.whim.one_in(8))
                call(MPI_Send);
            else
                call(is_mixed && actor.whim.one_in(8) ? MPI_Issend : MPI_Isend, &requests[index]);
            ++index;
        }
        if (may_block_ && actor.whim.one_in(2))
            MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
        for (MPI_Request request : requests)
            actor.check_later(request, [data](const MPI_Status&) {});
    }

    void receive_all() {
        Dice& whim = troupe_.actor.whim;
        const auto [source, tag] = any_pattern_for(messages_.front(), whim);
        const int blocking = whim.pick({0, whim.below(messages_.size()), static_cast<int>(messages_.size())});
        std::vector<Bytes> data;
        data.reserve(messages_.size());
        for (const Message& message : messages_)
            data.emplace_back(message.bytes + 1, '#');
        std::vector<MPI_Request> requests(messages_.size(), MPI_REQUEST_NULL);
        std::vector<MPI_Status> statuses(messages_.size());
        const int count = static_cast<int>(messages_.size());
        troupe_.actor.dawdle();
        for (int index = 0; index < count; ++index) {
            const auto call = [&, from = source, with = tag](auto function, auto result) {
                function(data[index].data(), messages_[index].bytes, MPI_BYTE, from, with, troupe_.comm, result);
            };
            index < blocking ? call(MPI_Recv, &statuses[index]) : call(MPI_Irecv, &requests[index]);
        }
        MPI_Waitall(count - blocking, requests.data() + blocking, statuses.data() + blocking);
        for (int index = 0; const Message& message : messages_) {
            message.expect_in(statuses[index]);
            Bytes expected = content(message.name, message.bytes);
            append(expected, {'#'});
            expect_equal(data[index++].data(), expected, "a message of a burst");
        }
    }

    Troupe& troupe_;
    std::vector<Message> messages_;
    bool may_block_ = false;
};

inline void burst(Troupe& troupe) {
    for (int left = 1 + troupe.script.below(3); left > 0; --left)
        Burst(troupe).play();
}

inline void shift(Troupe& troupe) {
    const int distance = troupe.anybody();
    const int bytes = troupe.script.bytes(most_bytes);
    const std::uint64_t name = troupe.script.roll();
    const int tag = troupe.next_tag++;
    const int source = (troupe.rank + troupe.size() - distance) % troupe.size();
    Buffer buffer(troupe.actor.whim, bytes, content(name + troupe.rank, bytes));
    MPI_Sendrecv_replace(buffer.data(), buffer.count, buffer.type, (troupe.rank + distance) % troupe.size(), tag,
                         MPI_ANY_SOURCE, tag, troupe.comm, MPI_STATUS_IGNORE);
    buffer.expect(content(name + source, bytes), "a shifted message");
}

} // namespace stress
