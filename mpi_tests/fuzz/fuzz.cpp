/// The entry point for libFuzzer. FUZZ_TARGET in the environment names what to fuzz.
#include "fuzz/agent.hpp"
#include "fuzz/dynamic.hpp"
#include "fuzz/faults.hpp"
#include "fuzz/files.hpp"
#include "fuzz/profile.hpp"
#include "fuzz/text.hpp"
#include "fuzz/wire.hpp"

#include <map>

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    using namespace cohort::fuzz;
    static const auto target = [] {
        const std::map<std::string_view, void (*)(Input)> targets{
            {"host-file", host_file},     {"command-line", command_line},
            {"setting", setting},         {"address", address},
            {"frames", frames},           {"packets", packets},
            {"datatype", datatype},       {"rma", rma_operation},
            {"contact", contact},         {"agent-messages", agent_messages},
            {"file-hints", file_hints},   {"file-piece", file_piece},
            {"file-view", file_view},     {"port-name", port_name},
            {"pmi-reply", pmi_reply},     {"executable", executable},
            {"spawn-hints", spawn_hints}, {"spawn-request", spawn_request},
            {"rank-file", rank_file},     {"application-file", application_file},
            {"profile", profile_report},  {"recovery", recovery}};
        const char* name = std::getenv("FUZZ_TARGET");
        require(name && targets.contains(name));
        return targets.at(name);
    }();
    target({{bytes, size}});
    return 0;
}
