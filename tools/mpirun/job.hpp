/// What the user asks mpirun to run: plain data, parsed from the command line.
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"
#include "common/environment.hpp"

#include <hwloc.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cohort::tools {

class Parent;

struct Host {
    std::string name;
    int slots = 1;

    bool operator==(const Host&) const = default;
};

/// A pattern is a variable's name, or the start of names with a star after it.
inline bool matches_name(std::string_view pattern, std::string_view name) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

/// One application context: a part of the command line, between colons.
struct Program {
    /// Whether the ranks get this variable of mpirun's.
    bool inherits(const std::string& name) const {
        const auto matches = [&](std::string_view pattern) { return matches_name(pattern, name); };
        return std::ranges::none_of(withheld, matches) && (!inherited || std::ranges::any_of(*inherited, matches));
    }

    std::vector<std::string> command;
    int ranks = 0; ///< Zero until it is given or worked out.
    std::string directory;
    std::string path; ///< Folders to look for the command in, before PATH.
    std::optional<int> umask;
    Environment environment;
    std::optional<std::set<std::string>> inherited; ///< The only variables of mpirun's that it gets, as patterns.
    std::set<std::string> withheld;
    std::vector<std::string> process_sets;
    std::vector<Host> hosts;
};

/// A level of the hardware topology that ranks are mapped or bound to.
struct Level {
    const char* name; ///< As PRRTE spells it.
    hwloc_obj_type_t type;
};

inline bool is_named(const std::optional<Level>& level, std::string_view name) {
    return level && level->name == name;
}

struct Mapping {
    enum class Order { ByLevel, RankFile, HostSequence };

    /// Whether consecutive ranks go to different hosts.
    bool alternates_hosts() const {
        return rank_by ? is_named(rank_by, "node") || is_named(rank_by, "span") : is_named(map_by, "node");
    }

    std::optional<Level> map_by;
    std::optional<Level> bind_to; ///< HWLOC_OBJ_MACHINE means "none".
    std::optional<Level> rank_by; ///< Numbers the places that the mapping has chosen in another order.
    int map_width = 1;            ///< So many objects of the level count as one, as in MPICH's core:2.
    int bind_width = 1;
    int ranks_per_resource = 0; ///< The N of ppr:N:LEVEL. Zero maps ranks round-robin, one at a time.
    int ranks_per_host = 0;
    int cpus_per_rank = 0;
    bool counts_hwthreads = false;      ///< Whether a CPU is a hardware thread, and not a core.
    std::string cpu_set;                ///< The CPUs that the job may use on each host (cpu_list.hpp). Empty for all.
    bool is_cpu_set_ordered = false;    ///< Each rank gets one of them. The parser turns them into `cpu_lists`.
    std::vector<std::string> cpu_lists; ///< Those of a host's ranks in turn. They override the levels.
    bool avoids_this_host = false;
    bool forbids_oversubscription = false;
    Order order = Order::ByLevel;
    std::string file; ///< For another order than by level. The parser turns it into the job's seats.
};

/// Where the user has put one rank.
struct Seat {
    std::string host; ///< At first it may be "+n2", for the job's third host.
    std::string cpus; ///< Empty if they are left to the mapping.

    bool operator==(const Seat&) const = default;
};

/// The ranks that read mpirun's standard input.
struct InputRanks {
    /// From "all", "none" or a list such as "0,2-4". `source` is for messages.
    static InputRanks parse(std::string_view source, std::string_view text);
    std::string text() const;

    bool contains(int rank) const { return is_for_all || ranks.contains(rank); }
    int count(int job_size) const { return is_for_all ? job_size : static_cast<int>(ranks.size()); }

    bool is_for_all = false;
    std::set<int> ranks = {0};
};

enum class Tagging { None, Rank, RankAndStream };

/// How the ranks' output is shown. A spawned job has its parent's.
struct OutputStyle {
    Tagging tagging = Tagging::None;
    std::string prefix; ///< For each line, in place of the tag. A pattern like those of the files.
    bool has_timestamps = false;
    bool merges_errors = false; ///< Whether a rank's standard error is its standard output.
    bool copies_files = false;  ///< Whether what goes to a rank's own file is shown too.
};

/// What the job's settings ask mpirun to find out (analysis.hpp).
struct Analysis {
    /// Missing if the job is not profiled.
    std::optional<int> events_if_profiled() const { return profiles ? std::optional(traced_events) : std::nullopt; }

    bool checks = false;
    bool profiles = false;
    std::string directory; ///< For the profile's files. Empty for none.
    int traced_events = 0;
};

struct Job {
    enum class Request { Run, Help, Version };
    enum class Launcher { Any, ThisHost, RemoteShell, Slurm };

    Request request = Request::Run;
    std::vector<Program> programs;
    Mapping mapping;
    std::vector<Seat> seats; ///< By rank. Empty if the mapping places the ranks.
    Launcher launcher = Launcher::Any;
    Environment prrte_settings;    ///< For prterun, if it is used.
    bool keeps_own_mpi = false;    ///< Whether binaries for other MPIs are left on them.
    bool tolerates_faults = false; ///< From the settings, as the next is.
    Nanoseconds network_timeout = 0;
    bool report_bindings = false;
    bool report_map = false;
    bool report_hosts = false;
    bool report_statuses = false;
    InputRanks input;
    OutputStyle style;
    std::string output_directory;
    std::string output_pattern; ///< A file name in which %r stands for the rank, and %h for its host.
    std::string error_pattern;
    int timeout_seconds = 0;
    Analysis analysis;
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

    /// The last one, if another launcher decides the job's size.
    const Program& program_of(int rank) const {
        for (const Program& program : programs)
            if ((rank -= program.ranks) < 0)
                return program;
        return programs.back();
    }
};

} // namespace cohort::tools
