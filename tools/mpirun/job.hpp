/// What the user asks mpirun to run: plain data, parsed from the command line.
#pragma once

#include "base/types.hpp"
#include "common/environment.hpp"

#include <hwloc.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cohort::tools {

class Parent;

struct Host {
    std::string name;
    int slots = 1;

    bool operator==(const Host&) const = default;
};

/// One application context: a part of the command line, between colons.
struct Program {
    std::vector<std::string> command;
    int ranks = 0; ///< Zero until it is given or worked out.
    std::string directory;
    Environment environment;
    std::vector<std::string> process_sets;
    std::vector<Host> hosts;
};

/// A level of the hardware topology that ranks are mapped or bound to.
struct Level {
    const char* name; ///< As PRRTE spells it.
    hwloc_obj_type_t type;
};

struct Mapping {
    std::optional<Level> map_by;
    std::optional<Level> bind_to; ///< HWLOC_OBJ_MACHINE means "none".
    int ranks_per_resource = 0;   ///< The N of ppr:N:LEVEL. Zero maps ranks round-robin, one at a time.
    int ranks_per_host = 0;
    int cpus_per_rank = 0;
};

enum class Tagging { None, Rank, RankAndStream };

struct Job {
    enum class Request { Run, Help, Version };

    Request request = Request::Run;
    std::vector<Program> programs;
    Mapping mapping;
    bool report_bindings = false;
    Tagging tagging = Tagging::None;
    std::string output_directory;
    std::string output_pattern; ///< A file name in which %r stands for the rank, and %h for its host.
    std::string error_pattern;
    int timeout_seconds = 0;
    std::vector<std::string> warnings; ///< About options that have no effect.

    /// Tells it from the jobs that it spawns, which are 2, 3 and so on. Those that job 2 spawns are 2.1, 2.2 and so on.
    std::string label = "1";
    std::shared_ptr<Parent> parent; ///< Null unless it is a spawned job.
    std::vector<Host> spare_hosts;  ///< Where a spawned job's own children go.

    int size() const {
        int ranks = 0;
        for (const Program& program : programs)
            ranks += program.ranks;
        return ranks;
    }
};

} // namespace cohort::tools
