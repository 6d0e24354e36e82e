/// The options of Open MPI, MPICH and Intel MPI that Cohort ignores or refuses.
#include "mpirun/option_table.hpp"

#include <algorithm>

namespace cohort::tools {
namespace {

void ignore(OptionReader& in, const std::string& /*value*/) {
    in.ignore();
}

void ignore_setting(OptionReader& in, const std::string& name) {
    in.second_value();
    in.ignore(name);
}

} // namespace

// clang-format off
std::vector<Option> ignored_options() {
    return {
        // Open MPI's
        {{"omca", "gomca", "pmixmca", "gpmixmca"}, valued, ignore_setting},
        {{"tune", "am", "prefix", "pmix-prefix", "app-pmix-prefix", "launch-agent", "tmpdir", "personality",
          "max-vm-size", "spawn-timeout", "stream-buffering", "ompi-server", "forward-signals",
          "gpu-support"}, valued, ignore},
        {{"noprefix", "no-app-prefix", "hetero-nodes", "hetero-apps", "novm", "show-progress", "v", "verbose", "d",
          "debug-devel", "debug-daemons", "debug-daemons-file", "leave-session-attached", "display-topo",
          "report-child-jobs-separately", "disable-recovery", "do-not-resolve"}, flag, ignore},
        // MPICH's
        {{"rmk", "demux", "topolib", "nameserver", "localhost", "memory-alloc-kinds"}, valued, ignore},
        {{"enable-x", "disable-x", "enable-hostname-propagation", "disable-hostname-propagation", "hybrid-hosts",
          "pmi-port", "enable-auto-cleanup"}, flag, ignore},
        // Intel MPI's
        {{"branch-count", "pmi-connect"}, valued, ignore},
        {{"silent-abort", "prot", "noconf", "pmi-aggregate", "pmi-noaggregate", "rdma", "RDMA", "dapl",
          "DAPL", "ib", "IB", "tmi", "TMI", "psm", "PSM", "psm2", "PSM2", "ofi", "OFI"}, flag, ignore},
    };
}

std::optional<std::string_view> alternative_to(std::string_view name) {
    const std::vector<std::pair<std::vector<std::string_view>, std::string_view>> refusals{
        {{"xterm", "gdb", "gdba", "gdb-args", "debug", "debugger", "tv", "stop-on-exec", "stop-in-init", "stop-in-app"},
         "start the debugger as the program, as in 'mpirun -n 2 xterm -e gdb ./program'"},
        {{"gtool", "gtoolfile", "aps", "mps", "trace", "check_mpi"},
         "start the tool as the program, or preload it with -x LD_PRELOAD=LIBRARY"},
        {{"preload-binary", "preload-files", "set-cwd-to-session-dir"},
         "put the files where every host sees them, and use -wdir"},
        {{"continuous", "max-restarts", "runtime-options"},
         "--with-ft ulfm lets a job outlive its ranks, and --timeout limits its time"},
        {{"xml", "xml-file"}, "use --tag-output or --output-filename"},
        {{"do-not-launch"}, "run 'true' as the program, with --display-map"},
        {{"add-host", "add-hostfile", "arch", "order-nodes"}, "name the hosts, in order, with --host or --hostfile"},
        {{"soft"}, "give the number of ranks with -n"},
        {{"file"}, "use -configfile"},
        {{"gpus-per-proc"}, "choose GPUs in a script, from COHORT_LOCAL_RANK"},
        {{"cpu-bind"}, "use --bind-to, or -bind-to user:LIST"},
        {{"dvm", "hnp", "report-uri"}, "jobs connect through ports and published names, with no server"},
        {{"report-pid"}, "take the process id from the shell's $!"},
        {{"ilp64"}, "compile the program with default integers of 4 bytes"},
    };
    for (const auto& [names, alternative] : refusals)
        if (std::ranges::count(names, name) != 0)
            return alternative;
    return std::nullopt;
}
// clang-format on

} // namespace cohort::tools
