#include "mpirun/option_table.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "control/mpirun_keys.hpp"
#include "mpirun/cpu_list.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/mapping_text.hpp"
#include "mpirun/prrte.hpp"
#include "mpirun/text_file.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <filesystem>

namespace cohort::tools {
namespace {

using Reader = OptionReader;
using Value = const std::string&;

int count(const Reader& in, Value text) {
    const std::optional<int> number = number_between(text, 1, most_ranks);
    if (!number)
        fail(MPI_ERR_ARG, "{} is {}, but must be a number from 1 to {}", in.option, in_quotes(text), most_ranks);
    return *number;
}

std::string name(const Reader& in, Value text) {
    if (text.empty())
        fail(MPI_ERR_ARG, "{} needs a name, but got an empty one", in.option);
    return text;
}

[[noreturn]] void refuse_value(const Reader& in, Value text, std::string_view choices) {
    fail(MPI_ERR_ARG, "{} is {}, but must be {}", in.option, in_quotes(text), choices);
}

/// "NAME=VALUE", or "NAME" with the value in the next word.
void assign(Reader& in, Program& program, Value text) {
    const std::size_t equals = text.find('=');
    const std::string variable = name(in, text.substr(0, equals));
    program.environment[variable] = equals == std::string::npos ? in.second_value() : text.substr(equals + 1);
}

void export_variable(Reader& in, Program& program, Value text) {
    if (name(in, text).find('=') != std::string::npos)
        assign(in, program, text);
    else if (const char* value = std::getenv(text.c_str()))
        program.environment[text] = value;
}

/// "NAME[:]", where the brackets hold the separator, with the addition in the next word.
void extend_variable(Reader& in, Value text, bool is_at_front) {
    const bool has_separator = text.size() > 3 && text.ends_with(']') && text[text.size() - 3] == '[';
    const std::string variable = name(in, has_separator ? text.substr(0, text.size() - 3) : text);
    const char separator = has_separator ? text[text.size() - 2] : ':';
    std::string& value =
        in.program().environment.try_emplace(variable, cohort::variable(variable.c_str())).first->second;
    const std::string& addition = in.second_value();
    value = value.empty() ? addition : is_at_front ? addition + separator + value : value + separator + addition;
}

void inherit_only(Program& program, Value names) {
    std::set<std::string>& inherited = program.inherited ? *program.inherited : program.inherited.emplace();
    for (const std::string& variable : split_at(names, ", "))
        inherited.insert(variable);
}

void withhold(Program& program, Value names) {
    for (const std::string& variable : split_at(names, ", "))
        program.withheld.insert(variable);
}

void set_umask(const Reader& in, Program& program, Value text) {
    unsigned mask = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), mask, /*base=*/8);
    if (problem != std::errc{} || end != text.data() + text.size() || mask > 0777)
        refuse_value(in, text, "an octal number up to 777");
    program.umask = static_cast<int>(mask);
}

void add_hosts(Reader& in, const std::vector<Host>& entries, std::string_view source) {
    const std::vector<Host> hosts = tally(entries, source);
    in.program().hosts.insert(in.program().hosts.end(), hosts.begin(), hosts.end());
    in.host_sequence.insert(in.host_sequence.end(), entries.begin(), entries.end());
}

void add_host_file(Reader& in, Value path) {
    add_hosts(in, parse_host_file_entries(read_text_file(path, "host file"), path), path);
}

void add_process_set(Reader& in, Value set) {
    constexpr std::size_t longest = MPI_MAX_PSET_NAME_LEN - 1;
    if (name(in, set).size() > longest || set.find(',') != std::string::npos || set.starts_with("mpi://") ||
        set.starts_with("mpix://"))
        fail(MPI_ERR_ARG, "{} cannot name a process set: use up to {} bytes, with no comma, mpi:// or mpix://",
             in_quotes(set), longest);
    if (in.memberships.emplace(in.job.programs.size(), set).second)
        in.program().process_sets.push_back(set);
}

void set_application_file(Reader& in, Value path) {
    if (in.application_file)
        fail(MPI_ERR_ARG, "{} names a second application file, but a job can have only one", in.option);
    in.application_file = name(in, path);
}

void set_rank_file(Reader& in, Value path) {
    in.job.mapping.order = Mapping::Order::RankFile;
    in.job.mapping.file = name(in, path);
}

void set_rank_map(Reader& in, Value list) {
    in.job.seats.clear();
    for (const int host : parse_numbers(in.option, list, UINT16_MAX))
        in.job.seats.push_back({fmt::format("+n{}", host), ""});
}

void map_by(Reader& in, std::string_view text) {
    parse_map_by(text, in.job.mapping);
}

void set_cpu_set(Reader& in, Value list) {
    check_cpu_list(list);
    in.job.mapping.cpu_set = list;
}

/// MPICH's older name for -bind-to. Intel's option of that name has settings of its own.
void set_binding(Reader& in, Value text) {
    if (text.find('=') != std::string::npos)
        refuse_value(in, text, "a value of --bind-to; --map-by slot:PE=N gives each rank N cores");
    parse_bind_to(text, in.job.mapping);
}

void check_memory_binding(Reader& in, Value policy) {
    if (policy != "none" && policy != "firsttouch")
        refuse_value(in, policy, "none or firsttouch; for another policy, start the program through numactl");
}

void set_input(Reader& in, Value ranks) {
    in.job.input = InputRanks::parse(in.option, ranks);
}

void set_prefix(Reader& in, Value pattern) {
    for (const char* code : {"%p", "%g", "%t"})
        if (replace_all(pattern, "%%", "").find(code) != std::string::npos)
            refuse_value(in, pattern, "a text with only %r and %h; --timestamp-output adds the time");
    in.job.style.prefix = pattern;
}

/// Like Open MPI, takes the start of a directive's name for the whole.
bool abbreviates(std::string_view word, std::string_view directive) {
    return !word.empty() && equal_ignoring_case(word, directive.substr(0, word.size()));
}

void set_output(Reader& in, Value directives) {
    OutputStyle& style = in.job.style;
    bool has_files = false;
    bool is_copied = true;
    for (const std::string& word : split_at(directives, ",:")) {
        const std::size_t equals = word.find('=');
        const std::string key = word.substr(0, equals);
        if (equals != std::string::npos && abbreviates(key, "directory")) {
            in.job.output_directory = name(in, word.substr(equals + 1));
            has_files = true;
        } else if (equals != std::string::npos && abbreviates(key, "filename")) {
            const std::filesystem::path stem = name(in, word.substr(equals + 1));
            in.job.output_directory = stem.parent_path();
            in.job.output_pattern = replace_all(stem.string(), "%", "%%") + ".%r.out";
            in.job.error_pattern = replace_all(stem.string(), "%", "%%") + ".%r.err";
            has_files = true;
        } else if (abbreviates(word, "tag-detailed") || abbreviates(word, "tag-fullname")) {
            style.tagging = Tagging::RankAndStream;
        } else if (abbreviates(word, "rank")) {
            style.tagging = Tagging::Rank;
        } else if (abbreviates(word, "timestamp")) {
            style.has_timestamps = true;
        } else if (abbreviates(word, "merge-stderr-to-stdout")) {
            style.merges_errors = true;
        } else if (abbreviates(word, "nocopy")) {
            is_copied = false;
        } else if (!abbreviates(word, "raw") && !abbreviates(word, "copy")) { // Unfinished lines show at once anyway.
            refuse_value(in, word, "tag, rank, timestamp, merge, dir=NAME, file=NAME, nocopy or raw");
        }
    }
    if (has_files || !is_copied)
        style.copies_files = is_copied;
}

void set_display(Reader& in, Value directives) {
    for (const std::string& word : split_at(directives, ",:"))
        if (abbreviates(word, "map-devel"))
            in.job.report_map = true;
        else if (abbreviates(word, "bindings"))
            in.job.report_bindings = true;
        else if (abbreviates(word, "allocation"))
            in.job.report_hosts = true;
        else
            refuse_value(in, word, "map, bindings or allocation; cohort-info shows the topology");
}

void set_launcher(Reader& in, Value launcher) {
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, launcher) != 0;
    };
    if (launcher == "fork") {
        in.job.launcher = Job::Launcher::ThisHost;
    } else if (is_one_of({"ssh", "rsh"})) {
        in.job.launcher = Job::Launcher::RemoteShell;
        in.job.prrte_settings["PRTE_MCA_plm"] = "ssh";
        if (launcher == "rsh")
            in.job.prrte_settings.emplace(remote_shell_variable, launcher);
    } else if (is_one_of({"slurm", "srun"})) {
        in.job.launcher = Job::Launcher::Slurm;
    } else if (is_one_of({"pbs", "pbsdsh", "lsf", "blaunch", "sge", "qrsh", "ll", "pdsh"})) {
        in.ignore(launcher); // PRRTE uses a batch system's own launcher if it was built for it, and otherwise ssh.
    } else {
        refuse_value(in, launcher, "fork, ssh, rsh, slurm or a batch system's launcher");
    }
}

/// Open MPI 4 and 5 have different names for these. Returns false for another parameter.
bool set_placement_parameter(Reader& in, Value parameter, Value value) {
    if (parameter == "rmaps_base_mapping_policy" || parameter == "rmaps_default_mapping_policy")
        in.default_map_by = value;
    else if (parameter == "hwloc_base_binding_policy" || parameter == "hwloc_default_binding_policy")
        in.default_bind_to = value;
    else
        return false;
    return true;
}

void set_prrte_parameter(Reader& in, Value parameter) {
    if (const std::string& value = in.second_value(); !set_placement_parameter(in, parameter, value))
        in.job.prrte_settings["PRTE_MCA_" + name(in, parameter)] = value;
}

void set_fault_tolerance(Reader& in, Value value) {
    const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, [&](std::string_view word) { return equal_ignoring_case(value, word); });
    };
    const bool is_on = is_one_of({"ulfm", "mpi", "yes", "true", "1"});
    if (!is_on && !is_one_of({"no", "none", "false", "0"}))
        fail(MPI_ERR_ARG, "{} takes ulfm or no, and not {}", in.option, in_quotes(value));
    in.shared.environment["COHORT_FAULT_TOLERANCE"] = is_on ? "on" : "off";
}

void set_mca(Reader& in, Value parameter) {
    const std::string& value = in.second_value();
    if (parameter == "mca_base_env_list")
        for (const std::string& entry : split_at(value, ";"))
            export_variable(in, in.shared, entry);
    else if (parameter == "plm_rsh_agent" || parameter == "plm_ssh_agent" || parameter == "orte_rsh_agent")
        in.job.prrte_settings[remote_shell_variable] = value;
    else if (parameter == "plm_rsh_args" || parameter == "plm_ssh_args")
        in.job.prrte_settings["PRTE_MCA_plm_ssh_args"] = value;
    else if (parameter == "mpi_ft_enable")
        set_fault_tolerance(in, value);
    else if (!set_placement_parameter(in, parameter, value))
        in.ignore(parameter);
}

void set_universe_size(Reader& in, Value size) {
    if (equal_ignoring_case(size, "infinite") || size == "0") // Spawning needs no free slot anyway.
        in.ignore(size);
    else if (equal_ignoring_case(size, "system"))
        in.shared.withheld.insert(mpirun_keys::universe_size_variable);
    else
        in.shared.environment[mpirun_keys::universe_size_variable] = std::to_string(count(in, size));
}

} // namespace

const std::string& OptionReader::second_value() {
    if (rest.empty())
        fail(MPI_ERR_ARG, "{} needs a name and a value", option);
    return std::exchange(rest, rest.subspan(1)).front();
}

void OptionReader::ignore(std::string_view detail) {
    ignored.push_back(detail.empty() ? option : option + ' ' + in_quotes(detail));
}

int parse_timeout(std::string_view source, std::string_view text) {
    const std::optional<int> number = number_between(text, 0, INT_MAX);
    if (!number)
        fail(MPI_ERR_ARG, "{} is {}, but must be a whole number of seconds, or 0 for no limit", source,
             in_quotes(text));
    return *number;
}

// clang-format off
std::vector<Option> own_options() {
    return {
        // Programs
        {{"n", "np", "c"}, valued, [](Reader& in, Value value) { in.program().ranks = count(in, value); }},
        {{"wdir", "wd"}, valued, [](Reader& in, Value value) { in.program().directory = name(in, value); }},
        {{"gwdir"}, valued, [](Reader& in, Value value) { in.shared.directory = name(in, value); }},
        {{"path"}, valued, [](Reader& in, Value value) { in.program().path = name(in, value); }},
        {{"gpath"}, valued, [](Reader& in, Value value) { in.shared.path = name(in, value); }},
        {{"umask"}, valued, [](Reader& in, Value value) { set_umask(in, in.program(), value); }},
        {{"gumask"}, valued, [](Reader& in, Value value) { set_umask(in, in.shared, value); }},
        {{"pset"}, valued, add_process_set},
        {{"app", "configfile"}, valued, set_application_file},
        {{"own-mpi"}, flag, [](Reader& in, Value) { in.job.keeps_own_mpi = true; }},

        // The environment
        {{"x"}, valued, [](Reader& in, Value value) { export_variable(in, in.program(), value); }},
        {{"env", "set-env"}, valued, [](Reader& in, Value value) { assign(in, in.program(), value); }},
        {{"genv"}, valued, [](Reader& in, Value value) { assign(in, in.shared, value); }},
        {{"prepend-env"}, valued, [](Reader& in, Value value) { extend_variable(in, value, /*is_at_front=*/true); }},
        {{"append-env"}, valued, [](Reader& in, Value value) { extend_variable(in, value, /*is_at_front=*/false); }},
        {{"envall"}, flag, [](Reader& in, Value) { in.program().inherited = {{"*"}}; }},
        {{"genvall"}, flag, [](Reader& in, Value) { in.shared.inherited.reset(); }},
        {{"envnone"}, flag, [](Reader& in, Value) { in.program().inherited.emplace(); }},
        {{"genvnone"}, flag, [](Reader& in, Value) { in.shared.inherited.emplace(); }},
        {{"envlist"}, valued, [](Reader& in, Value value) { inherit_only(in.program(), value); }},
        {{"genvlist"}, valued, [](Reader& in, Value value) { inherit_only(in.shared, value); }},
        {{"envexcl", "unset-env"}, valued, [](Reader& in, Value value) { withhold(in.program(), value); }},
        {{"genvexcl"}, valued, [](Reader& in, Value value) { withhold(in.shared, value); }},
        {{"iface"}, valued,
         [](Reader& in, Value value) { in.shared.environment["COHORT_INTERFACE"] = name(in, value); }},
        {{"initial-errhandler"}, valued,
         [](Reader& in, Value value) { in.shared.environment["COHORT_INITIAL_ERRHANDLER"] = value; }},
        {{"usize"}, valued, set_universe_size},

        // Hosts
        {{"host", "hosts", "H"}, valued,
         [](Reader& in, Value value) { add_hosts(in, parse_host_entries(value), "the host list"); }},
        {{"hosts-group"}, valued,
         [](Reader& in, Value value) { add_hosts(in, parse_host_ranges(value), "the host list"); }},
        {{"hostfile", "machinefile", "machine", "f"}, valued, add_host_file},
        {{"default-hostfile"}, valued, [](Reader& in, Value value) { in.shared.hosts = read_host_file(value); }},
        {{"nolocal", "skip-launch-node"}, flag, [](Reader& in, Value) { map_by(in, ":nolocal"); }},
        {{"oversubscribe"}, flag, [](Reader& in, Value) { map_by(in, ":oversubscribe"); }},
        {{"nooversubscribe"}, flag, [](Reader& in, Value) { map_by(in, ":nooversubscribe"); }},
        {{"launcher", "bootstrap"}, valued, set_launcher},
        {{"launcher-exec", "bootstrap-exec"}, valued,
         [](Reader& in, Value value) { in.job.prrte_settings[remote_shell_variable] = name(in, value); }},
        {{"bootstrap-exec-args"}, valued,
         [](Reader& in, Value value) { in.job.prrte_settings["PRTE_MCA_plm_ssh_args"] = value; }},
        {{"prtemca", "gprtemca"}, valued, set_prrte_parameter},
        {{"mca", "gmca"}, valued, set_mca},

        // Placement
        {{"ppn", "npernode", "N", "perhost", "grr"}, valued,
         [](Reader& in, Value value) { in.job.mapping.ranks_per_host = count(in, value); }},
        {{"pernode"}, flag, [](Reader& in, Value) { in.job.mapping.ranks_per_host = 1; }},
        {{"npersocket"}, valued,
         [](Reader& in, Value value) { map_by(in, fmt::format("ppr:{}:package", count(in, value))); }},
        {{"ppr"}, valued, [](Reader& in, Value value) { map_by(in, "ppr:" + value); }},
        {{"map-by"}, valued, [](Reader& in, Value value) { map_by(in, value); }},
        {{"bynode", "rr"}, flag, [](Reader& in, Value) { map_by(in, "node"); }},
        {{"byslot"}, flag, [](Reader& in, Value) { map_by(in, "slot"); }},
        {{"bycore"}, flag, [](Reader& in, Value) { map_by(in, "core"); }},
        {{"bysocket"}, flag, [](Reader& in, Value) { map_by(in, "package"); }},
        {{"cpus-per-proc", "cpus-per-rank"}, valued,
         [](Reader& in, Value value) { map_by(in, fmt::format(":PE={}", count(in, value))); }},
        {{"use-hwthread-cpus"}, flag, [](Reader& in, Value) { map_by(in, ":hwtcpus"); }},
        {{"rank-by"}, valued, [](Reader& in, Value value) { parse_rank_by(value, in.job.mapping); }},
        {{"rankfile", "rf"}, valued, set_rank_file},
        {{"rankmap"}, valued, set_rank_map},
        {{"bind-to"}, valued, [](Reader& in, Value value) { parse_bind_to(value, in.job.mapping); }},
        {{"binding"}, valued, set_binding},
        {{"bind-to-core"}, flag, [](Reader& in, Value) { parse_bind_to("core", in.job.mapping); }},
        {{"bind-to-socket"}, flag, [](Reader& in, Value) { parse_bind_to("package", in.job.mapping); }},
        {{"bind-to-none"}, flag, [](Reader& in, Value) { parse_bind_to("none", in.job.mapping); }},
        {{"cpu-set", "cpu-list", "slot-list"}, valued, set_cpu_set},
        {{"membind"}, valued, check_memory_binding},

        // Reports
        {{"report-bindings"}, flag, [](Reader& in, Value) { in.job.report_bindings = true; }},
        {{"display-map", "display-devel-map", "print-rank-map"}, flag,
         [](Reader& in, Value) { in.job.report_map = true; }},
        {{"display-allocation", "display-devel-allocation"}, flag,
         [](Reader& in, Value) { in.job.report_hosts = true; }},
        {{"display"}, valued, set_display},
        {{"print-all-exitcodes"}, flag, [](Reader& in, Value) { in.job.report_statuses = true; }},
        {{"profile"}, flag, [](Reader& in, Value) { in.job.analysis.profiles = true; }},
        {{"profile-dir"}, valued,
         [](Reader& in, Value value) { in.shared.environment["COHORT_PROFILE_DIR"] = name(in, value); }},
        {{"check"}, flag, [](Reader& in, Value) { in.job.analysis.checks = true; }},
        {{"with-ft"}, valued, set_fault_tolerance},
        {{"enable-recovery", "disable-auto-cleanup"}, flag, [](Reader& in, Value) { set_fault_tolerance(in, "ulfm"); }},

        // Input and output
        {{"stdin", "s"}, valued, set_input},
        {{"l", "prepend-rank"}, flag, [](Reader& in, Value) { in.job.style.tagging = Tagging::Rank; }},
        {{"tag-output"}, flag, [](Reader& in, Value) { in.job.style.tagging = Tagging::RankAndStream; }},
        {{"prepend-pattern"}, valued, set_prefix},
        {{"timestamp-output", "prepend-timestamp"}, flag,
         [](Reader& in, Value) { in.job.style.has_timestamps = true; }},
        {{"merge-stderr-to-stdout"}, flag, [](Reader& in, Value) { in.job.style.merges_errors = true; }},
        {{"output"}, valued, set_output},
        {{"output-filename", "output-directory"}, valued,
         [](Reader& in, Value value) { in.job.output_directory = name(in, value); }},
        {{"outfile-pattern"}, valued, [](Reader& in, Value value) { in.job.output_pattern = name(in, value); }},
        {{"errfile-pattern"}, valued, [](Reader& in, Value value) { in.job.error_pattern = name(in, value); }},

        // The rest
        {{"timeout"}, valued,
         [](Reader& in, Value value) { in.job.timeout_seconds = parse_timeout(in.option, value); }},
        {{"allow-run-as-root", "report-state-on-timeout", "get-stack-traces", "ordered-output"}, flag,
         [](Reader&, Value) {}},
        {{"quiet", "q"}, flag, [](Reader& in, Value) { in.is_quiet = true; }},
        {{"help", "h"}, flag, [](Reader& in, Value) { in.job.request = Job::Request::Help; }},
        {{"version", "V", "info"}, flag, [](Reader& in, Value) { in.job.request = Job::Request::Version; }},
    };
}
// clang-format on

} // namespace cohort::tools
