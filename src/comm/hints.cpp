#include "comm/hints.hpp"

#include <array>

namespace cohort {
namespace {

constexpr std::array<std::string_view, 5> assertions{
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

} // namespace

void accept_hints(Communicator& comm, const Info* info) {
    if (!info)
        return;
    for (const std::string_view key : assertions) {
        if (const std::optional<bool> holds = info->boolean(key)) {
            if (!comm.hints)
                comm.hints = make<Info>();
            comm.hints->set(key, *holds ? "true" : "false");
        }
    }
}

Ref<Info> hints_of(const Communicator& comm) {
    Ref<Info> info = make<Info>();
    for (const std::string_view key : assertions)
        info->set(key, "false");
    report_memory_kinds(*info);
    if (comm.hints)
        for (const auto& [key, value] : comm.hints->entries)
            info->set(key, value);
    return info;
}

void report_memory_kinds(Info& info) {
    info.set("mpi_memory_alloc_kinds", "mpi,system");
}

} // namespace cohort
