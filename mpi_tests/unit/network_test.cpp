#include "base/error.hpp"
#include "p2p/bundle.hpp"
#include "support/catch.hpp"
#include "transport/ofi/address.hpp"
#include "transport/ofi/frame.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace cohort::ofi {
namespace {

constexpr FrameFilter filter{.key = 0x1234'5678'9abc'def0, .self = GlobalId{2}, .is_well_formed = is_well_formed};

/// Exactly as long as the frame, so that a sanitizer sees any read past it.
std::vector<std::byte> frame_of(PacketKind kind, std::size_t payload_bytes) {
    const Header header{.bytes = static_cast<std::uint16_t>(payload_bytes), .kind = kind, .sender = GlobalId{4}};
    const Frame frame{filter.key, 0, FrameKind::packet, header};
    std::vector<std::byte> bytes(sizeof frame + payload_bytes, std::byte{1});
    std::memcpy(bytes.data(), &frame, sizeof frame);
    return bytes;
}

std::vector<std::int64_t> delivered;

void record(const Header& header, const std::byte* payload) {
    CHECK(read_payload<std::int64_t>(payload) == header.tag);
    delivered.push_back(header.tag);
}

Address address_with(std::initializer_list<const char*> subnets) {
    Address address{.key = 7, .network_namespace = 1, .host = "ash", .provider = "tcp", .endpoints = {}};
    for (const char* subnet : subnets)
        address.endpoints.push_back({.largest_message = 1 << 20,
                                     .subnet = *Subnet::parse(subnet),
                                     .liveness_port = 1,
                                     .interface = static_cast<std::uint8_t>(address.endpoints.size())});
    return address;
}

} // namespace

TEST_CASE("a frame is admitted only with the payload that its kind needs") {
    CHECK(filter.admit(frame_of(PacketKind::eager, 0)));
    CHECK(filter.admit(frame_of(PacketKind::eager, packet_limit)));
    CHECK(!filter.admit(frame_of(PacketKind::eager, packet_limit + 1)));
    for (std::size_t bytes = 0; bytes < 64; ++bytes) {
        CHECK(filter.admit(frame_of(PacketKind::request_to_send, bytes)).has_value() ==
              (bytes == sizeof(RequestToSend)));
        CHECK(filter.admit(frame_of(PacketKind::clear_to_send, bytes)).has_value() == (bytes == sizeof(ClearToSend)));
        CHECK(filter.admit(frame_of(PacketKind::finish, bytes)).has_value() == (bytes == 0));
        CHECK(filter.admit(frame_of(PacketKind::speculative, SpeculativeHead::length + bytes)).has_value() ==
              (bytes == sizeof(SpeculativeHead)));
    }
}

TEST_CASE("a speculative packet is admitted only if its message has a tail") {
    std::vector<std::byte> frame = frame_of(PacketKind::speculative, sizeof(SpeculativeHead) + SpeculativeHead::length);
    for (const Count bytes : {Count{-1}, Count{0}, SpeculativeHead::length, SpeculativeHead::length + 1}) {
        const SpeculativeHead head{bytes, /*key=*/1};
        std::memcpy(frame.data() + sizeof(Frame), &head, sizeof head);
        CHECK(filter.admit(frame).has_value() == (bytes > SpeculativeHead::length));
    }
}

TEST_CASE("a bundle is well formed only if whole, sound packets of its own sender fill it") {
    const Header sound{.kind = PacketKind::eager, .sender = GlobalId{4}, .tag = 9};
    const auto is_sound = [&](const Header& second, Count cut_off = 0) {
        const std::array<std::byte, 5> payload{};
        Bundle bundle;
        REQUIRE(bundle.try_add(sound, bytes_at(payload.data(), 5), 5));
        REQUIRE(bundle.try_add(second, bytes_at(payload.data(), 3), 3));
        const Buffer whole = bundle.contents();
        const std::vector<std::byte> contents(whole.data(), whole.data() + whole.count - cut_off);
        const auto bytes = static_cast<std::uint16_t>(contents.size());
        return is_well_formed({.bytes = bytes, .kind = PacketKind::bundle, .sender = sound.sender}, contents.data());
    };
    CHECK(is_sound(sound));
    CHECK(!is_sound(sound, /*cut_off=*/1));
    CHECK(!is_sound(sound, /*cut_off=*/4));
    CHECK(!is_sound({.kind = PacketKind::eager, .sender = GlobalId{3}}));
    CHECK(!is_sound({.kind = PacketKind::request_to_send, .sender = sound.sender}));
    CHECK(!is_sound({.kind = PacketKind::bundle, .sender = sound.sender}));
}

TEST_CASE("whatever is done to a frame, what gets through is safe to deliver") {
    std::mt19937 random(3);
    int admitted = 0;
    constexpr int rounds = 50'000;
    for (int round = 0; round < rounds; ++round) {
        const auto kind = static_cast<PacketKind>(random() % 14);
        std::vector<std::byte> bytes = frame_of(kind, random() % 3 * 8);
        for (auto changes = random() % 4; changes > 0; --changes)
            bytes[random() % bytes.size()] = static_cast<std::byte>(random());
        if (random() % 8 == 0)
            bytes = std::vector(bytes.data(), bytes.data() + random() % bytes.size());

        const std::optional<Frame> frame = filter.admit(bytes);
        if (!frame)
            continue;
        ++admitted;
        const Header& header = frame->header;
        const std::byte* payload = bytes.data() + sizeof(Frame);
        REQUIRE((frame->key == filter.key && header.sender != filter.self));
        REQUIRE(sizeof(Frame) + header.bytes == bytes.size());
        if (frame->kind != FrameKind::packet)
            REQUIRE((frame->kind <= FrameKind::shutdown_ack && header.bytes == 0));
        else if (header.kind <= PacketKind::request_to_send)
            REQUIRE((message_bytes(header, payload) >= 0 && header.tag >= 0 && header.source >= 0));
        else if (header.kind == PacketKind::clear_to_send)
            REQUIRE(read_payload<ClearToSend>(payload).bytes > 0);
    }
    CHECK((admitted > rounds / 10 && admitted < rounds / 2));
}

TEST_CASE("packets that complete in any order, or twice, are delivered once and in the order sent") {
    std::vector<std::int64_t> in_order(200);
    std::iota(in_order.begin(), in_order.end(), 0);
    std::vector<std::int64_t> shuffled = in_order;
    shuffled.insert(shuffled.end(), in_order.begin(), in_order.end());
    std::ranges::shuffle(shuffled, std::mt19937(5));

    ReorderBuffer reorder_buffer;
    std::uint32_t count = 0;
    for (const std::int64_t place : shuffled)
        count +=
            reorder_buffer.accept({.stamp = static_cast<std::uint32_t>(place), .bytes = sizeof place, .tag = place},
                                  reinterpret_cast<const std::byte*>(&place), record);
    CHECK(delivered == in_order);
    CHECK(count == in_order.size());
}

TEST_CASE("a route between hosts avoids loopback and any address that both have") {
    const Address first = address_with({"127.0.0.1/8", "172.17.0.1/16", "10.0.0.1/24"});
    CHECK(choose_route(first, address_with({"127.0.0.1/8", "172.17.0.1/16", "10.9.0.2/24"}), false) == Route{2, 2});
    CHECK(!choose_route(first, address_with({"127.0.0.2/8", "172.17.0.1/16"}), false));
    CHECK(!choose_route(first, address_with({"fd00::2/64"}), false));
    CHECK(choose_route(first, first, true) == Route{0, 0});
}

TEST_CASE("a route stays within a subnet if it can, unless that is a bridge for containers") {
    Address first = address_with({"10.0.0.1/24", "192.168.1.1/24"});
    const Address second = address_with({"10.9.0.2/24", "192.168.1.2/24"});
    CHECK(choose_route(first, second, false) == Route{1, 1});
    first.endpoints[1].is_private_bridge = true;
    CHECK(choose_route(first, second, false) == Route{0, 0});
}

TEST_CASE("further rails have interfaces of their own, of the first one's grade, and need no router") {
    Address first = address_with({"10.0.0.1/24", "10.1.0.1/24", "10.2.0.1/24", "10.3.0.1/24"});
    Address second = address_with({"10.0.0.2/24", "10.2.0.2/24", "10.1.0.2/24", "10.9.0.2/24"});
    CHECK(choose_rails(first, second, false) == std::vector<Route>{{0, 0}, {1, 2}, {2, 1}});
    CHECK(choose_rails(first, second, true) == std::vector<Route>{{0, 0}});
    second.endpoints[2].grade = 1;
    CHECK(choose_rails(first, second, false) == std::vector<Route>{{0, 0}, {2, 1}});
    first.endpoints[2].interface = 0;
    CHECK(choose_rails(first, second, false) == std::vector<Route>{{0, 0}});
    CHECK(choose_rails(first, address_with({"fd00::2/64"}), false).empty());
}

TEST_CASE("a connection has four rails at most") {
    const Address first = address_with({"10.0.0.1/24", "10.0.0.2/24", "10.0.0.3/24", "10.0.0.4/24", "10.0.0.5/24"});
    const Address second =
        address_with({"10.0.0.11/24", "10.0.0.12/24", "10.0.0.13/24", "10.0.0.14/24", "10.0.0.15/24"});
    CHECK(choose_rails(first, second, false) == std::vector<Route>{{0, 0}, {1, 1}, {2, 2}, {3, 3}});
}

TEST_CASE("an address decodes to what was encoded") {
    Address original = address_with({"10.0.0.1/24", "fd00::1/64"});
    original.endpoints[1].name = std::string(300, '\0');
    original.endpoints[1].grade = 3;
    const Address address = Address::decode(original.encode());
    CHECK(address.endpoints[1].name == original.endpoints[1].name);
    CHECK((address.endpoints[1].interface == 1 && address.endpoints[1].grade == 3));
    CHECK(address.describe() == "on host ash (10.0.0.1, fd00::1)");
    CHECK((address.key == 7 && address.provider == "tcp"));
}

TEST_CASE("an address that is cut short, or holds what no process would say, is refused") {
    const auto after = [](const auto& change) {
        Address address = address_with({"10.0.0.1/24"});
        change(address.endpoints.front());
        return address.encode();
    };
    std::string bytes = after([](EndpointAddress&) {});
    CHECK_NOTHROW(Address::decode(bytes));
    CHECK_THROWS_AS(Address::decode(bytes.substr(0, bytes.size() - 1)), Error);
    CHECK_THROWS_AS(Address::decode(""), Error);
    CHECK_THROWS_AS(Address::decode(after([](EndpointAddress& endpoint) { endpoint.subnet.bits = 129; })), Error);
    CHECK_THROWS_AS(Address::decode(after([](EndpointAddress& endpoint) { endpoint.largest_message = 0; })), Error);
    bytes.back() = 2; // Neither true nor false.
    CHECK_THROWS_AS(Address::decode(bytes), Error);
}

TEST_CASE("a subnet holds exactly the addresses with its prefix") {
    const auto holds = [](const char* subnet, const char* address) {
        return Subnet::parse(subnet)->contains(*IpAddress::parse(address));
    };
    CHECK(holds("10.1.16.0/20", "10.1.31.255"));
    CHECK(!holds("10.1.16.0/20", "10.1.32.0"));
    CHECK(holds("10.1.2.3", "10.1.2.3"));
    CHECK(!holds("0.0.0.0/0", "fd00::1"));
    CHECK(holds("fd00::/8", "fd12::1"));
    for (const char* bad : {"", "eth0", "10.1/16", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/-1", "10.0.0.0/8x", "::/129"})
        CHECK(!Subnet::parse(bad));
}

} // namespace cohort::ofi
