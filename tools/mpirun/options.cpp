#include "mpirun/options.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "mpirun/cpu_list.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/mapping_text.hpp"
#include "mpirun/option_table.hpp"
#include "mpirun/rank_file.hpp"
#include "mpirun/text_file.hpp"

#include <algorithm>
#include <cstdlib>

namespace cohort::tools {

const std::string_view usage = R"(Usage: mpirun [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM ...]...
Runs an MPI job. It takes the options of Open MPI, MPICH and Intel MPI, with
one dash or two; man mpirun lists them all. For each program:
  -n, -np N                  start N ranks (default: one for each core or slot)
  -x NAME[=VALUE]            set a variable; -genv NAME VALUE for all programs
  -wdir DIR                  start in this directory
  --pset NAME                put the ranks in a named process set
  --host A,B:4, -f FILE      run on these hosts, through PRRTE or Slurm
For the whole job:
  --app FILE                 take the programs from the lines of a file
  --own-mpi                  run each binary on the MPI that it was linked with
  -ppn N                     put N ranks on each host
  --bind-to LEVEL            none, hwthread, core, l3cache, numa or package
  --map-by LEVEL[:PE=N]      map ranks by slot, node, LEVEL or ppr:N:LEVEL
  --cpu-set LIST             use only these cores; see also --rankfile
  --display-map              show each rank's host and CPUs
  --stdin RANK|all|none      choose who reads the input (default: rank 0)
  -l, --output-filename DIR  tag lines with ranks, or write DIR/rank.N.out|err
  --timeout SECONDS          end the job after this time (or MPIEXEC_TIMEOUT)
  --with-ft ulfm             let the job go on when ranks or hosts fail
  --profile                  show who waited; --profile-dir DIR adds a timeline
  --check                    report wrong uses of MPI, with their source lines
  -h, --help, -V, --version
)";

namespace {

/// Reads a job from a command line and its application file. Names of options are never abbreviated, since new options
/// would break that.
class Parser {
public:
    Parser() {
        std::ranges::move(ignored_options(), std::back_inserter(table_));
        if (const char* timeout = std::getenv("MPIEXEC_TIMEOUT"); timeout && *timeout)
            in_.job.timeout_seconds = parse_timeout("MPIEXEC_TIMEOUT", timeout);
        in_.job.programs.emplace_back();
    }

    /// Returns false if the words ask for something other than a job.
    bool read_command_line(std::span<const std::string> words) {
        read_programs(words);
        return in_.job.request == Job::Request::Run;
    }

    const std::optional<std::string>& application_file() const { return in_.application_file; }

    /// Each line is like a command line. One with only options is for the program that follows. What the command line
    /// has said of a program holds for all.
    void read_application_file(std::string_view text, const std::string& name) {
        if (in_.job.programs.size() > 1 || has_command())
            fail(MPI_ERR_ARG, "{} gives the programs, so the command line must give none", printable(name));
        in_.application_file = name;
        defaults_ = in_.program();
        defaults_.process_sets.clear();
        in_.shared.hosts = defaults_.hosts.empty() ? in_.shared.hosts : defaults_.hosts;
        defaults_.hosts.clear();
        in_.program().hosts.clear();
        are_hosts_shared_ = !in_.shared.hosts.empty();
        for_each_line_of_words(text, name, [&](const std::vector<std::string>& words) {
            if (has_command())
                in_.job.programs.push_back(defaults_);
            // A line break separates programs already, so a colon beside one adds nothing.
            const std::span rest = std::span(words).subspan(words.front() == ":" ? 1 : 0);
            read_programs(rest);
            if (!rest.empty() && rest.back() == ":" && !has_command() && in_.job.programs.size() > 1)
                in_.job.programs.pop_back();
        });
        if (!has_command() && in_.job.request == Job::Request::Run)
            fail(MPI_ERR_ARG, "{} {}", printable(name),
                 in_.job.programs.size() > 1 ? "ends with options that no program follows" : "names no program");
    }

    Job finish() {
        if (in_.job.request != Job::Request::Run)
            return in_.job;
        require_command();
        complete_programs();
        complete_placement();
        complete_output();
        if (!in_.ignored.empty() && !in_.is_quiet)
            in_.job.warnings.push_back(fmt::format(
                "ignoring options for other MPIs: {}; cohort-info lists Cohort's settings", join(in_.ignored, ", ")));
        return in_.job;
    }

private:
    bool has_command() { return !in_.program().command.empty(); }

    void require_command() {
        if (!has_command())
            fail(MPI_ERR_ARG, "there is no program to run{}; mpirun --help shows how to give one",
                 in_.job.programs.size() > 1 ? " after ':'" : "");
    }

    /// The last program may be left without a command.
    void read_programs(std::span<const std::string> words) {
        for (in_.rest = words;; in_.job.programs.push_back(defaults_)) {
            while (in_.job.request == Job::Request::Run && read_option()) {
            }
            if (in_.job.request != Job::Request::Run)
                return;
            const auto colon = std::ranges::find(in_.rest, ":");
            in_.program().command.assign(in_.rest.begin(), colon);
            if (colon == in_.rest.end())
                return;
            require_command();
            in_.rest = {colon + 1, in_.rest.end()};
        }
    }

    /// Reads the option at the front, if there is one.
    bool read_option() {
        if (in_.rest.empty() || in_.rest.front().size() < 2 || !in_.rest.front().starts_with('-'))
            return false;
        const std::string& word = std::exchange(in_.rest, in_.rest.subspan(1)).front();
        if (word == "--")
            return false;
        const std::size_t equals = word.find('=');
        in_.option = word.substr(0, equals);
        const std::string name = in_.option.substr(in_.option.starts_with("--") ? 2 : 1);

        const auto known = std::ranges::find_if(
            table_, [&](const Option& option) { return std::ranges::count(option.names, name) != 0; });
        if (const auto alternative = known == table_.end() ? alternative_to(name) : std::nullopt)
            fail(MPI_ERR_ARG, "{} is not supported; {}", in_.option, *alternative);
        if (known == table_.end() || (!known->has_value && equals != std::string::npos))
            fail(MPI_ERR_ARG, "unknown option {}; mpirun --help lists the options", in_quotes(word));
        if (!known->has_value || equals != std::string::npos)
            known->apply(in_, known->has_value ? word.substr(equals + 1) : "");
        else if (in_.rest.empty())
            fail(MPI_ERR_ARG, "{} needs a value", in_.option);
        else
            known->apply(in_, std::exchange(in_.rest, in_.rest.subspan(1)).front());
        return true;
    }

    /// Applies the options for every program to each.
    void complete_programs() {
        const Program& shared = in_.shared;
        std::vector<Program>& programs = in_.job.programs;
        for (int ranks = 0; Program & program : programs) {
            if (program.ranks == 0 && programs.size() > 1)
                program.ranks = 1;
            if ((ranks += program.ranks) > most_ranks)
                fail(MPI_ERR_ARG, "the programs have more than {} ranks in all", most_ranks);
            program.environment.insert(shared.environment.begin(), shared.environment.end());
            program.withheld.insert(shared.withheld.begin(), shared.withheld.end());
            program.inherited = program.inherited ? program.inherited : shared.inherited;
            program.umask = program.umask ? program.umask : shared.umask;
            program.directory = program.directory.empty() ? shared.directory : program.directory;
            program.path = program.path.empty() ? shared.path : program.path;
            if (!program.hosts.empty()) // Several options may name one host.
                program.hosts = tally(program.hosts, "the host list");
            else if (&program != programs.data() && !are_hosts_shared_)
                program.hosts = programs.front().hosts;
            else if (!shared.hosts.empty())
                program.hosts = tally(shared.hosts, "the host list");
        }
    }

    void complete_placement() {
        Mapping& mapping = in_.job.mapping;
        const bool has_mapping =
            mapping.map_by || mapping.ranks_per_host != 0 || mapping.order != Mapping::Order::ByLevel;
        if (!has_mapping && !in_.default_map_by.empty())
            parse_map_by(in_.default_map_by, mapping);
        const bool has_binding = mapping.bind_to || mapping.cpus_per_rank != 0 || !mapping.cpu_lists.empty();
        if (!has_binding && !in_.default_bind_to.empty())
            parse_bind_to(in_.default_bind_to, mapping);
        if (mapping.order == Mapping::Order::RankFile) {
            if (mapping.file.empty())
                fail(MPI_ERR_ARG, "--map-by rankfile needs a file, as in rankfile:FILE=ranks");
            in_.job.seats = parse_rank_file(read_text_file(mapping.file, "rank file"), mapping.file);
        } else if (mapping.order == Mapping::Order::HostSequence) {
            if (!mapping.file.empty())
                in_.host_sequence = parse_host_file_entries(read_text_file(mapping.file, "host file"), mapping.file);
            if (in_.host_sequence.empty())
                fail(MPI_ERR_ARG, "--map-by seq needs hosts, from --hostfile or as in seq:FILE=hosts");
            in_.job.seats.clear();
            for (const Host& host : in_.host_sequence)
                in_.job.seats.push_back({host.name, ""});
        }
        if (mapping.is_cpu_set_ordered)
            for (const int cpu : parse_numbers("an ordered --cpu-list", mapping.cpu_set, largest_cpu_number))
                mapping.cpu_lists.push_back(std::to_string(cpu));
        if (mapping.is_cpu_set_ordered)
            mapping.cpu_set.clear();
    }

    void complete_output() {
        Job& job = in_.job;
        const std::string directory = replace_all(job.output_directory, "%", "%%");
        if (!directory.empty() && job.output_pattern.empty())
            job.output_pattern = directory + "/rank.%r.out";
        if (!directory.empty() && job.error_pattern.empty())
            job.error_pattern = directory + "/rank.%r.err";
    }

    std::vector<Option> table_ = own_options();
    OptionReader in_;
    Program defaults_;              ///< What each further program starts as.
    bool are_hosts_shared_ = false; ///< Whether a program with no hosts gets the shared ones, and not the first's.
};

} // namespace

Job parse_command_line(std::span<const std::string> words) {
    Parser parser;
    if (parser.read_command_line(words.subspan(1)))
        if (const std::optional<std::string> path = parser.application_file())
            parser.read_application_file(read_text_file(*path, "application file"), *path);
    return parser.finish();
}

Job parse_application_file(std::string_view text, const std::string& file_name) {
    Parser parser;
    parser.read_application_file(text, file_name);
    return parser.finish();
}

} // namespace cohort::tools
