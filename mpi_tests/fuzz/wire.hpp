/// Fuzzing targets for what other processes send.
#pragma once

#include "datatype/runs.hpp"
#include "datatype/serialize.hpp"
#include "fuzz/input.hpp"
#include "p2p/bundle.hpp"
#include "p2p/context.hpp"
#include "p2p/operations.hpp"
#include "p2p/protocol.hpp"
#include "p2p/receive.hpp"
#include "p2p/send.hpp"
#include "rma/atomics.hpp"
#include "rma/protocol.hpp"
#include "transport/ofi/address.hpp"
#include "transport/ofi/frame.hpp"

#include <deque>

namespace cohort::fuzz {

inline void address(Input input) {
    ofi::Address address;
    if (!accepts([&] { address = ofi::Address::decode(input.rest); }))
        return;
    require(ofi::Address::decode(address.encode()).describe() == address.describe());
    for (const bool same_host : {false, true})
        for (const ofi::Route& route : choose_rails(address, address, same_host))
            require(route.first < address.endpoints.size() && route.second < address.endpoints.size());
}

inline void frames(Input input) {
    constexpr ofi::FrameFilter filter{.key = 0, .self = GlobalId{1}, .is_well_formed = is_well_formed};
    static std::uint32_t delivered = 0;
    delivered = 0;
    Deliver* const deliver = [](const Header& header, const std::byte* payload) {
        require(header.stamp == delivered++ && is_well_formed(header, payload));
        require(number(header.sender) != 1);
        require(std::ssize(std::vector(payload, payload + header.bytes)) <= ofi::packet_limit);
    };
    ofi::ReorderBuffer reorder_buffer;
    for (std::uint32_t counted = 0; !input.rest.empty(); require(counted == delivered)) {
        const std::size_t length = input.take<std::uint8_t>();
        const std::vector<std::byte> bytes = Input{input.rest.substr(0, length)}.all();
        input.rest.remove_prefix(bytes.size());
        if (const std::optional<ofi::Frame> frame = filter.admit(bytes); frame && frame->kind == ofi::FrameKind::packet)
            counted += reorder_buffer.accept(frame->header, bytes.data() + sizeof(ofi::Frame), *deliver);
    }
}

/// Either the bytes as they are, or words that are mostly small.
inline Ref<const Datatype> any_type(Input input) {
    if (input.take<std::uint8_t>() % 4 == 0)
        return deserialize(input.all());
    std::vector<Count> words{0x200 + input.take<std::uint8_t>()}; // Where the named types' handles are.
    while (!input.rest.empty())
        words.push_back(input.number());
    return deserialize(std::as_bytes(std::span(words)));
}

/// More would only take long.
constexpr Count most_bytes = 1 << 16;

inline void datatype(Input input) {
    Ref<const Datatype> type;
    if (!accepts([&] { type = any_type(input); }) || type->size() > most_bytes || type->true_extent() > most_bytes)
        return;
    std::vector<std::byte> memory(type->true_extent());
    for (std::size_t index = 0; index < memory.size(); ++index)
        memory[index] = static_cast<std::byte>(index % 251);
    const auto packed_by = [&](const Datatype& layout) {
        std::vector<std::byte> stream(layout.size());
        auto* base = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(memory.data()) -
                                             static_cast<std::uintptr_t>(layout.true_lower_bound()));
        pack({base, 1, &layout}, 0, stream.data(), layout.size());
        return stream;
    };
    if (Ref<const Datatype> again; accepts([&] { again = deserialize(serialize(*type)); }))
        require(packed_by(*type) == packed_by(*again));
}

/// Carries out an RMA operation as its target would.
inline void rma_operation(Input input) {
    rma::OperationMessage operation{};
    rma::OperationMessage::Header& header = operation.header;
    header.opcode = input.take<rma::Opcode>();
    header.op_or_mode = input.take<std::uint8_t>();
    header.offset = input.number();
    header.bytes = input.number();
    std::vector<std::byte> window(1000);
    Ref<const Datatype> type;
    Buffer target{};
    if (!accepts([&] { target = operation.target(*(type = any_type(input)), window.data(), std::ssize(window)); }) ||
        header.bytes > most_bytes)
        return;
    std::vector<std::byte> operand(header.bytes, std::byte{1}), result(header.bytes);
    if (header.opcode == rma::Opcode::put)
        unpack(target, 0, operand.data(), header.bytes);
    else if (header.opcode == rma::Opcode::get)
        pack(target, 0, result.data(), header.bytes);
    else
        rma::update_exclusively(target, 0, header.bytes,
                                {&operation.op(), operand.data(), result.data(),
                                 header.opcode == rma::Opcode::compare_and_swap ? operand.data() : nullptr});
}

/// This process with sends and receives under way, and a peer that sends it any well-formed packets.
class Conversation {
public:
    void send(Input& input) {
        const Envelope envelope{peer, 0, MatchingId{0}, 0, &context_.user};
        const Buffer message = buffer(input);
        const Sequence sequence = start_send(envelope, message, pending_, SendMode(input.take<std::uint8_t>() % 2));
        if (input.number() == 1)
            cancel_send(peer, sequence, status_);
    }

    void receive(Input& input) {
        const auto or_any = [&](int any) { return input.number() < 0 ? any : 0; };
        const Pattern pattern{or_any(MPI_ANY_SOURCE), or_any(MPI_ANY_TAG)};
        receives_.emplace_back(&context_.user, pattern, buffer(input), pending_, &status_).start();
    }

    void hear(Input& input) {
        const Packet packet(input);
        if (packet.is_sound())
            deliver(packet.header, packet.payload.data());
    }

    void hear_bundle(Input& input) {
        Bundle bundle;
        for (int left = input.take<std::uint8_t>() % 8; left > 0; --left)
            if (const Packet packet(input); packet.is_sound() && packet.header.kind != PacketKind::bundle)
                bundle.try_add(packet.header, bytes_at(packet.payload.data(), packet.header.bytes),
                               packet.header.bytes);
        const Buffer contents = bundle.contents();
        const Header header{.bytes = static_cast<std::uint16_t>(contents.count),
                            .kind = PacketKind::bundle,
                            .sender = engine().global_self};
        require(is_well_formed(header, contents.data()));
        deliver(header, contents.data());
    }

    /// Whatever came before, the packets of an honest peer must complete everything, and no more than that.
    void end() {
        const Channel& channel = Channel::to(peer);
        while (!channel.unanswered.empty())
            deliver({.kind = PacketKind::finish,
                     .sender = engine().global_self,
                     .context = channel.unanswered.begin()->first},
                    nullptr);
        const std::vector<std::byte> filler(ofi::packet_limit);
        while (!channel.awaiting_data.empty())
            deliver({0, ofi::packet_limit, PacketKind::data, engine().global_self, 0,
                     channel.awaiting_data.begin()->first, 0},
                    filler.data());
        for (TrackedReceive& receive : receives_)
            if (!receive.is_over)
                receive.cancel();
        require(pending_.is_done() && all_operations().empty());
    }

    /// Before the next conversation, when this one's context has discarded its messages.
    static void forget() {
        Channel& channel = Channel::to(peer);
        require(channel.unexpected_bytes == 0);
        channel.last_received = 0;
        channel.unmatched.clear();
        channel.control_message.clear();
        channel.queue.set_throttled(false);
    }

private:
    static constexpr ProcessId peer{0};

    struct Packet {
        explicit Packet(Input& input)
            : header{.kind = PacketKind{input.take<std::uint8_t>()}, .sender = engine().global_self} {
            header.source = static_cast<int>(input.number());
            header.tag = input.number();
            header.context = static_cast<std::uint64_t>(input.number());
            // The numbers of this process's sends go on from one conversation to the next.
            if (header.kind == PacketKind::finish || header.kind == PacketKind::clear_to_send ||
                header.kind == PacketKind::cancelled)
                header.context = Channel::to(peer).queue.next_sequence() - header.context;
            header.bytes =
                static_cast<std::uint16_t>(static_cast<std::uint64_t>(input.number()) % (ofi::packet_limit + 1));
            payload = {input.number(), input.number(), input.number()};
            payload.resize(3 + header.bytes / sizeof(Count));
        }

        bool is_sound() const { return is_well_formed(header, reinterpret_cast<const std::byte*>(payload.data())); }

        Header header;
        std::vector<Count> payload;
    };

    struct TrackedReceive final : Receive {
        using Receive::Receive;
        void complete() override {
            require(!std::exchange(is_over, true));
            Receive::complete();
        }
        bool is_over = false;
    };

    static void deliver(const Header& header, const void* payload) {
        const auto* bytes = static_cast<const std::byte*>(payload);
        const std::vector<std::byte> exact(bytes, bytes + header.bytes); // So that a sanitizer sees a read past it.
        deliver_packet(header, exact.data());
    }

    Buffer buffer(Input& input) {
        const Datatype& type = predefined_type(input.number() == 1 ? MPI_SHORT_INT : MPI_BYTE); // One has a gap.
        const auto count = static_cast<Count>(static_cast<std::uint64_t>(input.number()) % most_bytes);
        return {memory_.emplace_back(count * type.extent()).data(), count, &type};
    }

    Context context_{ContextId::bootstrap};
    Completion pending_;
    MPI_Status status_{};
    std::deque<std::vector<std::byte>> memory_;
    std::deque<TrackedReceive> receives_;
};

/// Loses whatever this process sends, so that it hears only the fuzzer.
struct Sink final : Connection {
    Sink() : Connection(Medium::network, least_packet_limit) {}

    bool try_send(const Header& header, const Buffer& payload, Count offset) override {
        std::vector<std::byte> bytes(header.bytes);
        pack(payload, offset, bytes.data(), header.bytes);
        return true;
    }
    void put(Transfer& source, RemoteKey /*key*/) override {
        require(source.bytes <= source.buffer.bytes());
        source.complete();
    }
};

inline void packets(Input input) {
    if (!Engine::has_started()) {
        Engine::start(point_to_point_protocol(), *+[](ProcessId, const Error&) { require(false); });
        static Sink sink;
        engine().processes.peer(engine().self).set_connection({&sink});
    }
    {
        Conversation conversation;
        constexpr std::array steps{&Conversation::send, &Conversation::receive, &Conversation::hear,
                                   &Conversation::hear_bundle};
        for (int left = 64; left > 0 && !input.rest.empty(); --left)
            (conversation.*steps[input.take<std::uint8_t>() % steps.size()])(input);
        conversation.end();
    }
    Conversation::forget();
}

} // namespace cohort::fuzz
