#include "base/error.hpp"
#include "base/text.hpp"
#include "mpirun/allocation.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/option_table.hpp"
#include "mpirun/options.hpp"
#include "mpirun/rank_file.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <random>

using namespace cohort::tools;

namespace {

using Words = std::vector<std::string>;

Job parse(Words words) {
    words.insert(words.begin(), "mpirun");
    return parse_command_line(words);
}

Job parse_line(std::string_view line) {
    return parse(cohort::split_at(line, " "));
}

std::string hosts_in(std::string_view text) {
    return to_host_list(parse_host_file(text, "hosts"));
}

template <typename Action>
std::string complaint_of(const Action& action) {
    try {
        action();
    } catch (const cohort::Error& error) {
        return error.message;
    }
    return "accepted";
}

/// Up to `most` of the pieces, with a random byte now and then.
Words random_pieces(std::mt19937& random, const Words& pieces, unsigned most) {
    Words chosen(random() % (most + 1));
    for (std::string& piece : chosen)
        piece = random() % 16 == 0 ? std::string(1, static_cast<char>(1 + random() % 255))
                                   : pieces[random() % pieces.size()];
    return chosen;
}

bool is_one_short_line(const std::string& message) {
    return !message.empty() && message.size() < 1200 && message.find_first_of("\r\n") == std::string::npos;
}

} // namespace

TEST_CASE("host files in Open MPI's and MPICH's forms give the same hosts") {
    for (const char* text :
         {"a slots=3\nb slots=1\n", "a:3\nb", "a\nb\na\na\n", "a:2\nb:1\na slots=1\n",
          "# cluster\n\n\ta\tslots = 3  # big\n  \nb#small\n", "\uFEFFa:3\r\n\r\nb\r\n", "a:3\rb\r",
          "a\u00A0SLOTS=3\nb", "a max-slots=9 slots=3\nb max_slots=1", "a max_slots=3\nb:1 max_slots=8"}) {
        CAPTURE(text);
        CHECK(hosts_in(text) == "a:3,b:1");
    }
}

TEST_CASE("a bad line of a host file is named by file and number") {
    const auto complaint = [](std::string_view text) { return complaint_of([&] { hosts_in(text); }); };
    CHECK(complaint("a\r\n\r\nb slots=0") == "hosts:3: the slot count is '0', but must be a number from 1 to 16777216");
    CHECK(complaint("a b") == "hosts:1: cannot read 'b'; a line is 'host', 'host:4' or 'host slots=4'");
    CHECK(complaint("a:2 slots=3") == "hosts:1: the slots of a are given twice");
    CHECK(complaint("a:16777216\nb") == "hosts:2: the hosts have more than 16777216 slots in all");
    CHECK(complaint("# none\n") == "hosts names no host");
    CHECK(complaint({"a\0b\0", 4}) == "hosts is not plain text; save it as ASCII or UTF-8");
    for (const char* line : {"a:", "a:x", "a:-1", "a:2:3", "a:99999999999", "a slots", "a slots=", "a slots=1.5", ":4"})
        CHECK(complaint(line).starts_with("hosts:1: "));
}

TEST_CASE("a host name can be neither an option nor shell text") {
    for (const std::string& name :
         Words{"-v", "+n1", "a;b", "$(b)", "`b`", "a/b", "me@a", "a'", std::string(254, 'a')}) {
        CAPTURE(name);
        CHECK(complaint_of([&] { parse_host_list(name); }).find("is not a host name") != std::string::npos);
        CHECK(complaint_of([&] { hosts_in(name); }).find("is not a host name") != std::string::npos);
    }
}

TEST_CASE("random host files give safe hosts or one line of complaint") {
    const Words pieces{"a", "node-1.x", "\n", "\n", "\r\n", " ", "\t", ":", "4",           "0",           "-",
                       "=", " slots=",  "#",  ",",  "$",    "b", ":2", "e", "99999999999", " max_slots=2"};
    std::mt19937 random(1);
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        const std::string text = cohort::join(random_pieces(random, pieces, 8), "");
        CAPTURE(text);
        std::vector<Host> hosts;
        REQUIRE(is_one_short_line(complaint_of([&] { hosts = parse_host_file(text, "hosts"); })));
        if (hosts.empty())
            continue;
        ++accepted;
        const std::string list = to_host_list(hosts);
        REQUIRE(parse_host_list(list) == hosts);
        REQUIRE(("," + list).find(",-") == std::string::npos);
        REQUIRE(list.find_first_of(" \t\n$;&|<>'\"`\\") == std::string::npos);
    }
    CHECK(accepted > 250);
}

TEST_CASE("each program of a command line keeps its own options and arguments") {
    const Job job = parse_line("-genv G 1 --np=2 -env A=x -wdir /a --pset ocean -H h:2,i -host h one -n 7 --help "
                               ": -env G 2 --pset air -pset all two");
    REQUIRE(job.programs.size() == 2);
    const Program& first = job.programs[0];
    CHECK(first.command == Words{"one", "-n", "7", "--help"});
    CHECK(first.environment == Environment{{"A", "x"}, {"G", "1"}});
    CHECK(first.directory == "/a");
    CHECK(to_host_list(first.hosts) == "h:3,i:1");

    const Program& second = job.programs[1];
    CHECK(second.environment == Environment{{"G", "2"}});
    CHECK(second.process_sets == Words{"air", "all"});
    CHECK(second.directory.empty());
    CHECK(second.hosts == first.hosts);
    CHECK(job.size() == 3);
}

TEST_CASE("an option's value may look like an option or a colon") {
    const Job job = parse({"-env", "A", ":", "-env", "B", "-n", "-env", "C", "", "--", "-program"});
    CHECK(job.programs.at(0).environment == Environment{{"A", ":"}, {"B", "-n"}, {"C", ""}});
    CHECK(job.programs.at(0).command == Words{"-program"});
}

TEST_CASE("ranks per host and a level to map by do not disturb each other") {
    for (const char* line :
         {"-ppn 3 --map-by socket a", "--map-by socket -N 3 a", "--map-by ppr:3:node --map-by package a"}) {
        const Mapping mapping = parse_line(line).mapping;
        CHECK(mapping.ranks_per_host == 3);
        CHECK(mapping.ranks_per_resource == 0);
        CHECK(mapping.map_by.value().type == HWLOC_OBJ_PACKAGE);
    }
}

TEST_CASE("a bad command line gets a complaint that names the cause") {
    const auto complaint = [](std::string_view line) { return complaint_of([&] { parse_line(line); }); };
    CHECK(complaint("--time 3 a") == "unknown option '--time'; mpirun --help lists the options");
    CHECK(complaint("-np") == "-np needs a value");
    CHECK(complaint("-genv A") == "-genv needs a name and a value");
    CHECK(complaint("-np a.out") == "-np is 'a.out', but must be a number from 1 to 16777216");
    CHECK(complaint("-n 16777216 a : b") == "the programs have more than 16777216 ranks in all");
    CHECK(complaint("a :") == "there is no program to run after ':'; mpirun --help shows how to give one");
    CHECK(complaint("--bind-to rack a").starts_with("--bind-to is 'rack', but must be one of none, hwthread, core"));
    CHECK(complaint("--map-by core:INHERIT a").starts_with("--map-by has no modifier 'INHERIT'"));
    CHECK(complaint("--pset mpi://WORLD a").starts_with("'mpi://WORLD' cannot name a process set"));
}

TEST_CASE("random command lines give a runnable job or one line of complaint") {
    const Words pieces{"-n",         "--np=3",  "2",         "0",         "-1",     ":",         "a",    "a",
                       "",           "-",       "--",        "-x",        "A=b",    "=",         "-env", "-genv",
                       "--host",     "h:2,i",   "-l",        "--mca",     "--pset", "--timeout", "-ppn", "--map-by",
                       "ppr:2:numa", ":ppr:1:", "core:PE=2", "--bind-to", "none",   "16777216",  "-l=1", "-wdir"};
    std::mt19937 random(2);
    int accepted = 0;
    for (int round = 0; round < 3000; ++round) {
        const Words words = random_pieces(random, pieces, 8);
        CAPTURE(words);
        Job job;
        REQUIRE(is_one_short_line(complaint_of([&] { job = parse(words); })));
        accepted += job.programs.empty() ? 0 : 1;
        REQUIRE(job.size() <= cohort::most_ranks);
        for (const Program& program : job.programs) {
            REQUIRE_FALSE(program.command.empty());
            REQUIRE_FALSE(std::ranges::search(words, program.command).empty());
        }
    }
    CHECK(accepted > 250);
}

TEST_CASE("a name or a line may be as long as its limit, and no longer") {
    const std::string host(253, 'h'), set(1023, 's'), line = "a" + std::string(4095, ' ');
    CHECK(hosts_in(host) == host + ":1");
    CHECK(complaint_of([&] { hosts_in(host + 'h'); }).find("is not a host name") != std::string::npos);
    CHECK(parse({"--pset", set, "a"}).programs.front().process_sets == Words{set});
    CHECK(complaint_of([&] { parse({"--pset", set + 's', "a"}); }).find("up to 1023 bytes") != std::string::npos);
    CHECK(hosts_in(line + '#' + line) == "a:1");
    CHECK(complaint_of([&] { hosts_in(line + ' '); }).starts_with("hosts:1: the line has 4097 bytes, but the limit"));
}

TEST_CASE("no option has two meanings") {
    std::set<std::string> names;
    for (const std::vector<Option>& table : {own_options(), ignored_options()})
        for (const Option& option : table)
            for (const char* name : option.names) {
                CAPTURE(name);
                CHECK(names.insert(name).second);
                CHECK_FALSE(alternative_to(name));
            }
}

TEST_CASE("rank files read the same however they are saved") {
    const std::vector<Seat> seats{{"a", "0:1,2"}, {"+n1", ""}};
    for (const char* text : {"rank 0=a slot=0:1,2\nrank 1=+n1\n", "\uFEFFrank 1=+n1\r\n\r\nrank 0=a slot=0:1,2",
                             "# seats\n RANK\t0 = a  Slots = 0:1, 2 # first\rrank\u00A01=+n1#second",
                             "rank 0='a' \\ \r\n slot=\"0:1,2\"\nrank 1=+n1 # it's last \\\n"}) {
        CAPTURE(text);
        CHECK(parse_rank_file(text, "seats") == seats);
    }
}

TEST_CASE("a bad rank file gets a complaint that names the line") {
    const auto complaint = [](std::string_view text) { return complaint_of([&] { parse_rank_file(text, "seats"); }); };
    CHECK(complaint("rank 0=a\nrank 0=b") == "seats:2: rank 0 has a line already");
    CHECK(complaint("rank 0=a\nrank 2=b") == "seats has no line for rank 1");
    CHECK(complaint("# none") == "seats has no line for rank 0");
    CHECK(complaint("a slots=2") == "seats:1: cannot read 'a slots=2'; a line is like 'rank 0=host slot=0-2'");
    CHECK(complaint("rank 0=a slot=65535") == "accepted");
    CHECK(complaint("rank 0=a slot=" + std::string(4083, '0')).starts_with("seats:1: the line has 4097 bytes"));
    for (const char* line : {"rank 0=a slot=65536", "rank 0=a slot=2-1", "rank 0=a slot=0 1", "rank 0=a slot=",
                             "rank 0=a slot=1:", "rank 0=-v", "rank -1=a", "rank 16777216=a", "rank 0='a", "''"})
        CHECK(complaint(line).starts_with("seats:1: "));
}

TEST_CASE("application files read the same however they are saved") {
    for (const char* text :
         {"-n 2 one 'a b' c#d ''\n-x A=1 two \"it's\"\n", "-n 2 one a\\ b c#d \"\" : -x A=1 two it\\'s",
          "\uFEFF# job\r\n-n 2 \\\r\n\tone \"a b\" 'c#d' '' # first\r\n\r\n-x A=1\r\ntwo \"it's\" \\",
          "-n 2 one 'a b' c#d '' :\n-x A=1 two \"it's\" :", "-n 2 one 'a b' c#d ''\n: -x A=1 two \"it's\""}) {
        CAPTURE(text);
        const Job job = parse_application_file(text, "job");
        REQUIRE(job.programs.size() == 2);
        CHECK(job.programs[0].command == Words{"one", "a b", "c#d", ""});
        CHECK(job.programs[0].environment.empty());
        CHECK(job.programs[1].command == Words{"two", "it's"});
        CHECK(job.programs[1].environment == Environment{{"A", "1"}});
        CHECK(job.size() == 3);
    }
}

TEST_CASE("a bad application file gets a complaint that names the line") {
    const auto complaint = [](std::string_view text) {
        return complaint_of([&] { parse_application_file(text, "job"); });
    };
    CHECK(complaint("a\n-n x b") == "job:2: -n is 'x', but must be a number from 1 to 16777216");
    CHECK(complaint("a 'b\nc") == "job:1: the line lacks a closing '");
    CHECK(complaint("--app job") == "job:1: --app names a second application file, but a job can have only one");
    CHECK(complaint("# none") == "job names no program");
    CHECK(complaint("a\n-n 2") == "job ends with options that no program follows");
}

TEST_CASE("Slurm's ranges of hosts and counts are expanded") {
    CHECK(to_host_list(parse_host_ranges("n[08-10,7],login,r[1-2]c[0]")) ==
          "n08:1,n09:1,n10:1,n7:1,login:1,r1c0:1,r2c0:1");
    CHECK(expand_slurm_counts("4(x2),8") == std::vector{4, 4, 8});
    for (const char* list : {"n[1", "n[2-1]", "n[a]", "n[]", "n[,],m", "-[1]"})
        CHECK(complaint_of([&] { parse_host_ranges(list); }) != "accepted");
}
