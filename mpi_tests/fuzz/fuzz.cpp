/// The entry point for libFuzzer. FUZZ_TARGET in the environment names what to fuzz.
#include "fuzz/agent.hpp"
#include "fuzz/text.hpp"
#include "fuzz/wire.hpp"

#include <map>

namespace cohort {

// In place of p2p/transports.cpp: whatever this process sends is lost, so that it hears only the fuzzer.

std::unique_ptr<Link> Transports::link_to_self() const {
    struct Void final : Link {
        Void() : Link(least_packet_limit, Cost::packets) {}
        bool try_send(const Header& header, const Buffer& payload, Count offset) override {
            std::vector<std::byte> bytes(header.bytes);
            pack(payload, offset, bytes.data(), header.bytes);
            return true;
        }
        void push(Transfer& body, Ticket /*ticket*/) override {
            fuzz::require(body.bytes <= body.buffer.bytes());
            body.finish();
        }
    };
    return std::make_unique<Void>();
}

std::unique_ptr<Link> Transports::link_to(ProcessId /*process*/, std::string_view /*card*/) const {
    return link_to_self();
}

void wake_sleeping_threads() {}

} // namespace cohort

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    using namespace cohort::fuzz;
    static const auto target = [] {
        const std::map<std::string_view, void (*)(Input)> targets{
            {"host-file", host_file}, {"command-line", command_line},
            {"setting", setting},     {"card", card},
            {"frames", frames},       {"packets", packets},
            {"datatype", datatype},   {"order", order},
            {"contact", contact},     {"agent-messages", agent_messages}};
        const char* name = std::getenv("FUZZ_TARGET");
        require(name && targets.contains(name));
        return targets.at(name);
    }();
    target({{bytes, size}});
    return 0;
}
