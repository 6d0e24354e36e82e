#include "mpirun/options.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/placement.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <set>

#include <getopt.h>

namespace cohort::tools {

const std::string_view usage = R"(Usage: mpirun [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM ...]...
Runs an MPI job. Options take one dash or two. See also: man mpirun
For each program:
  -n, -np N                  start N ranks (default: one for each core or slot)
  -x NAME[=VALUE]            set an environment variable; also -env NAME VALUE
  -wdir DIR                  start in this directory
  --pset NAME                put the ranks in a named process set
  --host A,B:4               run on these hosts, through PRRTE or Slurm
  --hostfile, -f FILE        the same, from lines such as "B slots=4" or "B:4"
For the whole job:
  -genv NAME VALUE           set an environment variable for all programs
  -ppn N                     put N ranks on each host
  --bind-to LEVEL            none, hwthread, core, l3cache, numa or package
  --map-by LEVEL[:PE=N]      map ranks by slot, node, LEVEL or ppr:N:LEVEL
  --report-bindings          show each rank's CPUs
  -l, --tag-output           start each line of output with its rank
  --output-filename DIR      write DIR/rank.N.out and DIR/rank.N.err
  -outfile-pattern FILE      write to FILE (%r rank, %h host); -errfile-pattern
  --timeout SECONDS          end the job after this time (or MPIEXEC_TIMEOUT)
  -initial-errhandler NAME   mpi_errors_are_fatal, _abort or _return
  -h, --help, -V, --version
)";

namespace {

using Value = const std::string&;

/// The parser's state: the job so far, and the words that remain.
struct Reader {
    std::span<const std::string> rest;
    std::string option; ///< The current option, as the user spelt it.
    Job job;
    Environment shared_environment;
    std::vector<std::string> mca_parameters;
    std::set<std::pair<std::size_t, std::string>> memberships; ///< Pairs of program number and process set.

    Program& program() { return job.programs.back(); }

    const std::string& second_value() {
        if (rest.empty())
            fail(MPI_ERR_ARG, "{} needs a name and a value", option);
        return std::exchange(rest, rest.subspan(1)).front();
    }

    int count(Value text) const {
        const std::optional<int> number = number_between(text, 1, most_ranks);
        if (!number)
            fail(MPI_ERR_ARG, "{} is {}, but must be a number from 1 to {}", option, in_quotes(text), most_ranks);
        return *number;
    }

    std::string name(Value text) const {
        if (text.empty())
            fail(MPI_ERR_ARG, "{} needs a name, but got an empty one", option);
        return text;
    }

    /// "NAME=VALUE", or "NAME" with the value in the next word.
    void assign(Environment& environment, Value text) {
        const std::size_t equals = text.find('=');
        const std::string variable = name(text.substr(0, equals));
        environment[variable] = equals == std::string::npos ? second_value() : text.substr(equals + 1);
    }

    void export_variable(Value text) {
        if (name(text).find('=') != std::string::npos)
            assign(program().environment, text);
        else if (const char* value = std::getenv(text.c_str()))
            program().environment[text] = value;
    }

    void add_hosts(const std::vector<Host>& hosts) {
        program().hosts.insert(program().hosts.end(), hosts.begin(), hosts.end());
    }

    void add_process_set(Value set) {
        constexpr std::size_t longest = MPI_MAX_PSET_NAME_LEN - 1;
        if (name(set).size() > longest || set.find(',') != std::string::npos || set.starts_with("mpi://") ||
            set.starts_with("mpix://"))
            fail(MPI_ERR_ARG, "{} cannot name a process set: use up to {} bytes, with no comma, mpi:// or mpix://",
                 in_quotes(set), longest);
        if (memberships.emplace(job.programs.size(), set).second)
            program().process_sets.push_back(set);
    }

    void ignore_mca(Value parameter) {
        second_value();
        mca_parameters.push_back(in_quotes(parameter));
    }
};

int seconds(std::string_view source, std::string_view text) {
    const std::optional<int> number = number_between(text, 0, INT_MAX);
    if (!number)
        fail(MPI_ERR_ARG, "{} is {}, but must be a whole number of seconds, or 0 for no limit", source,
             in_quotes(text));
    return *number;
}

struct Option {
    std::vector<const char*> names;
    int argument;
    void (*apply)(Reader& in, Value value);
};

constexpr int flag = no_argument;
constexpr int valued = required_argument;

// clang-format off
std::vector<Option> options() {
    return {
        {{"n", "np", "c"}, valued, [](Reader& in, Value value) { in.program().ranks = in.count(value); }},
        {{"x"}, valued, [](Reader& in, Value value) { in.export_variable(value); }},
        {{"env"}, valued, [](Reader& in, Value value) { in.assign(in.program().environment, value); }},
        {{"genv"}, valued, [](Reader& in, Value value) { in.assign(in.shared_environment, value); }},
        {{"wdir", "wd"}, valued, [](Reader& in, Value value) { in.program().directory = in.name(value); }},
        {{"pset"}, valued, [](Reader& in, Value value) { in.add_process_set(value); }},
        {{"host", "hosts", "H"}, valued, [](Reader& in, Value value) { in.add_hosts(parse_host_list(value)); }},
        {{"hostfile", "machinefile", "f"}, valued,
         [](Reader& in, Value value) { in.add_hosts(read_host_file(value)); }},
        {{"ppn", "npernode", "N"}, valued,
         [](Reader& in, Value value) { in.job.mapping.ranks_per_host = in.count(value); }},
        {{"map-by"}, valued, [](Reader& in, Value value) { parse_map_by(value, in.job.mapping); }},
        {{"bind-to"}, valued, [](Reader& in, Value value) { parse_bind_to(value, in.job.mapping); }},
        {{"report-bindings"}, flag, [](Reader& in, Value) { in.job.report_bindings = true; }},
        {{"l", "prepend-rank"}, flag, [](Reader& in, Value) { in.job.tagging = Tagging::Rank; }},
        {{"tag-output"}, flag, [](Reader& in, Value) { in.job.tagging = Tagging::RankAndStream; }},
        {{"output-filename"}, valued, [](Reader& in, Value value) { in.job.output_directory = in.name(value); }},
        {{"outfile-pattern"}, valued, [](Reader& in, Value value) { in.job.output_pattern = in.name(value); }},
        {{"errfile-pattern"}, valued, [](Reader& in, Value value) { in.job.error_pattern = in.name(value); }},
        {{"timeout"}, valued, [](Reader& in, Value value) { in.job.timeout_seconds = seconds(in.option, value); }},
        {{"initial-errhandler"}, valued,
         [](Reader& in, Value value) { in.shared_environment["COHORT_INITIAL_ERRHANDLER"] = value; }},
        {{"oversubscribe", "allow-run-as-root"}, flag, [](Reader&, Value) {}},
        {{"mca", "gmca"}, valued, [](Reader& in, Value value) { in.ignore_mca(value); }},
        {{"help", "h"}, flag, [](Reader& in, Value) { in.job.request = Job::Request::Help; }},
        {{"version", "V"}, flag, [](Reader& in, Value) { in.job.request = Job::Request::Version; }},
    };
}
// clang-format on

/// Reads the option at the front, if there is one.
bool read_option(Reader& in, const std::vector<Option>& table) {
    if (in.rest.empty())
        return false;
    in.option = in.rest.front().substr(0, in.rest.front().find('='));
    const std::string name = in.option.substr(std::min(in.option.find_first_not_of('-'), in.option.size()));

    // getopt is given only the option with this exact name. It would accept abbreviations, which new options break.
    const auto known =
        std::ranges::find_if(table, [&](const Option& option) { return std::ranges::count(option.names, name) != 0; });
    std::vector<option> offered;
    if (known != table.end())
        offered.push_back({name.c_str(), known->argument, nullptr, 0});
    offered.push_back({});

    std::vector<char*> words = c_strings(in.rest.first(std::min<std::size_t>(in.rest.size(), 2)));
    words.insert(words.begin(), in.option.data());
    optind = 0;
    const int result =
        getopt_long_only(static_cast<int>(words.size() - 1), words.data(), "+:", offered.data(), nullptr);
    if (result == ':')
        fail(MPI_ERR_ARG, "{} needs a value", in.option);
    if (result > 0)
        fail(MPI_ERR_ARG, "unknown option {}; mpirun --help lists the options", in_quotes(in.rest.front()));
    in.rest = in.rest.subspan(optind - 1);
    if (result == 0)
        known->apply(in, known->argument == valued ? optarg : "");
    return result == 0;
}

/// Applies the job-wide options to every program.
Job complete(Reader& in) {
    Job& job = in.job;
    for (Program& program : job.programs) {
        program.environment.insert(in.shared_environment.begin(), in.shared_environment.end());
        // Printing and parsing the list again sums the slots of a host that several options name.
        program.hosts =
            program.hosts.empty() ? job.programs.front().hosts : parse_host_list(to_host_list(program.hosts));
    }
    const std::string directory = replace_all(job.output_directory, "%", "%%");
    if (!directory.empty() && job.output_pattern.empty())
        job.output_pattern = directory + "/rank.%r.out";
    if (!directory.empty() && job.error_pattern.empty())
        job.error_pattern = directory + "/rank.%r.err";
    if (!in.mca_parameters.empty())
        job.warnings.push_back(fmt::format("ignoring Open MPI's --mca {}; cohort-info lists Cohort's settings",
                                           join(in.mca_parameters, ", ")));
    return job;
}

} // namespace

Job parse_command_line(std::span<const std::string> words) {
    const std::vector<Option> table = options();
    Reader in;
    in.rest = words.subspan(1);
    if (const char* timeout = std::getenv("MPIEXEC_TIMEOUT"); timeout && *timeout)
        in.job.timeout_seconds = seconds("MPIEXEC_TIMEOUT", timeout);

    for (int ranks = 0;;) {
        in.job.programs.emplace_back();
        while (read_option(in, table))
            if (in.job.request != Job::Request::Run)
                return in.job;

        const auto colon = std::ranges::find(in.rest, ":");
        in.program().command.assign(in.rest.begin(), colon);
        if (in.program().command.empty())
            fail(MPI_ERR_ARG, "there is no program to run{}; mpirun --help shows how to give one",
                 in.job.programs.size() > 1 ? " after ':'" : "");
        if (in.program().ranks == 0 && (colon != in.rest.end() || in.job.programs.size() > 1))
            in.program().ranks = 1;
        if ((ranks += in.program().ranks) > most_ranks)
            fail(MPI_ERR_ARG, "the programs have more than {} ranks in all", most_ranks);
        if (colon == in.rest.end())
            return complete(in);
        in.rest = {colon + 1, in.rest.end()};
    }
}

} // namespace cohort::tools
