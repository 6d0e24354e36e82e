"""The options of Open MPI, MPICH and Intel MPI mean on one host what they mean there."""

import os
import re

import pytest
from launching import MPIRUN, SCRIPTED

TOPOLOGY = {"HWLOC_SYNTHETIC": "package:2 core:2 pu:2"}
PROGRAM = f"{SCRIPTED} init sum finalize"
SHOW_RANK = ["sh", "-c", "echo $COHORT_RANK"]
BOTH_STREAMS = ["sh", "-c", "echo out; echo err >&2; echo end"]
CPUS = sorted(os.sched_getaffinity(0))


def lines(shell, *arguments, **options):
    return sorted(shell.output(MPIRUN, *arguments, **options).splitlines())


def write(shell, name, text):
    (shell.directory / name).write_bytes(text.encode())
    return name


@pytest.mark.parametrize(
    "script",
    [
        "mpirun -n 2 --map-by core --rank-by slot PROGRAM",
        "mpirun -n 2 --use-hwthread-cpus --stdin none --display-map PROGRAM",
        "mpirun -n 2 --timestamp-output --merge-stderr-to-stdout PROGRAM",
        "mpirun -n 2 --cpu-set 0,1 PROGRAM",
        "mpirun --npersocket 2 PROGRAM",
        "echo '-n 2 PROGRAM' > job; mpirun --app job",
        "echo '-n 2 PROGRAM' > job; mpirun -configfile job",
        "printf 'rank 0=localhost slot=0\\nrank 1=localhost slot=1\\n' > seats; mpirun --rankfile seats PROGRAM",
        "echo localhost > hosts; mpirun -genvall -iface lo -launcher fork -f hosts -n 2 PROGRAM",
        pytest.param(
            "mpirun -genvnone -bind-to user:0,1 -n 2 PROGRAM",
            marks=pytest.mark.unsanitized("the ranks would not be told to overlook PMIx's leaks"),
        ),
    ],
)
def test_an_everyday_line_starts_one_job_of_two_ranks(shell, script):
    script = script.replace("mpirun", str(MPIRUN)).replace("PROGRAM", PROGRAM)
    output = shell.output("sh", "-ec", script, env={"HWLOC_SYNTHETIC": "package:1 core:2 pu:1"})
    assert re.fullmatch(r"(\[.*\] )?sum 1\n", output)


@pytest.mark.parametrize(
    ("options", "cpus"),
    [
        ("-n 4 --map-by package --bind-to core --rank-by slot", "0-1 4-5 2-3 6-7"),
        ("-n 4 --map-by package --bind-to core --rank-by core", "0-1 2-3 4-5 6-7"),
        ("-n 4 --map-by package --rank-by fill", "0-3 0-3 4-7 4-7"),
        ("-n 4 --bind-to core --rank-by socket", "0-1 4-5 2-3 6-7"),
        ("--map-by ppr:2:package --rank-by span", "0-3 4-7 0-3 4-7"),
        ("--use-hwthread-cpus", "0 1 2 3 4 5 6 7"),
        ("--use-hwthread-cpus --cpus-per-proc 4", "0-3 4-7"),
        ("--cpus-per-rank 2", "0-3 4-7"),
        ("--npersocket 2", "0-3 0-3 4-7 4-7"),
        ("--npersocket 2 --map-by socket:PE=1", "0-1 2-3 4-5 6-7"),
        ("--pernode", "0-7"),
        ("-perhost 2", "0-3 4-7"),
        ("-n 2 --bysocket --bind-to-core", "0-1 4-5"),
        ("-n 2 --bycore", "0-1 2-3"),
        ("-n 3 --bind-to-socket", "0-3 4-7 0-3"),
        ("-n 2 --bind-to-none", "0-7 0-7"),
        ("--cpu-set 1,3", "2-3,6-7 2-3,6-7"),
        ("--cpu-set 1-3 --bind-to core", "2-3 4-5 6-7"),
        ("--cpu-set 1,3 --use-hwthread-cpus", "1,3 1,3"),
        ("--cpu-list 3,0 --bind-to cpu-list:ordered", "6-7 0-1"),
        ("--map-by pe-list=2,1:ordered", "4-5 2-3"),
        ("-n 3 -bind-to user:0+2,7", "0,2 7 0,2"),
        ("-n 3 -bind-to core:2", "0-3 4-7 0-3"),
        ("-n 2 -bind-to hwthread -map-by core:2", "0 4"),
        ("-n 2 -bind-to rr", "0 1"),
        ("-n 2 --mca hwloc_base_binding_policy none", "0-7 0-7"),
        ("-n 2 --bind-to core --mca hwloc_base_binding_policy none", "0-1 2-3"),
        ("-n 2 --prtemca rmaps_default_mapping_policy core", "0-1 2-3"),
        ("-n 2 --mca rmaps_base_mapping_policy ppr:2:core --map-by package", "0-3 4-7"),
        ("-n 2 --gprtemca hwloc_default_binding_policy core --gpu-support false --do-not-resolve", "0-1 2-3"),
        ("-rf seats", "6-7 0-3 0-7 2-5"),
        ("-n 2 --map-by rankfile:file=seats", "6-7 0-3"),
    ],
)
def test_ranks_are_placed_as_the_options_say(shell, options, cpus):
    write(
        shell,
        "seats",
        "rank 1=+n0 slot=0:*\nrank 0=localhost slot=1:1\nrank 2=localhost\nrank 3=localhost slot=0:1;1:0\n",
    )
    result = shell.run(MPIRUN, "--display-map", *options.split(), "true", env=TOPOLOGY)
    assert result.returncode == 0, result.stderr
    assert re.findall(r"rank \d runs true on CPUs (\S+) of host", result.stderr) == cpus.split()


def test_listed_cpus_are_the_ranks_affinity(shell):
    show = "echo $COHORT_RANK $(grep Cpus_allowed_list /proc/self/status)"
    shown = lines(shell, "-n", 2, "-bind-to", f"user:{CPUS[-1]},{CPUS[0]}", "sh", "-c", show)
    assert shown == [f"0 Cpus_allowed_list: {CPUS[-1]}", f"1 Cpus_allowed_list: {CPUS[0]}"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--cpu-set 4", "there is no core 4 in host"),
        ("-bind-to user:8", "there is no CPU 8 in host"),
        ("-n 5 --nooversubscribe", "5 ranks do not fit 4 slots"),
        ("-n 3 -H localhost:2 --map-by :NOOVERSUBSCRIBE", "3 ranks do not fit 2 slots"),
        ("--npersocket 2 --bycore", "the mapping is both ppr:2:package and 'core'"),
        ("--nolocal -H localhost", "--nolocal leaves no host"),
        ("-n 2 --stdin 2", "the input is for rank 2, but the job has ranks 0-1"),
        ("-n 2 -rankmap 0", "the job has 2 ranks, but its rank file or sequence of hosts places only 1"),
        ("-rankmap 0,1", "rank 1 is placed on host number 1, but the job has hosts 0-0"),
        ("--app /dev/null", "so the command line must give none"),
        ("--app /dev/zero", "the application file '/dev/zero' is larger than the limit of 16 MiB"),
        ("--rankfile /dev/zero", "the rank file '/dev/zero' is larger than the limit of 16 MiB"),
        ("--xterm 0", "--xterm is not supported; start the debugger as the program"),
        ("-membind interleave:0", "start the program through numactl"),
        ("--output xml", "--output is 'xml', but must be tag"),
        ("-umask 8", "-umask is '8', but must be an octal number"),
    ],
)
def test_what_cannot_be_done_gets_one_line_and_starts_nothing(shell, options, message):
    result = shell.run(MPIRUN, *options.split(), "echo", env=TOPOLOGY)
    [line] = result.stderr.splitlines()
    assert message in line
    assert (result.returncode, result.stdout) == (2, "")


def test_options_for_the_insides_of_other_mpis_share_one_notice(shell):
    options = ["--prefix", "/opt", "-demux", "poll", "--pmixmca", "gds", "hash", "-v", "-n", 1, "echo", "ran"]
    result = shell.run(MPIRUN, *options)
    notice = "ignoring options for other MPIs: --prefix, -demux, --pmixmca 'gds', -v; cohort-info lists"
    assert (result.stdout, result.stderr) == ("ran\n", f"cohort: {notice} Cohort's settings\n")
    assert shell.run(MPIRUN, "--quiet", *options).stderr == ""


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ("-genvall", "a b"),
        ("-genvnone", "- -"),
        ("-genvnone -envall", "a b"),
        ("-envnone -x B", "- b"),
        ("-genvlist A,C", "a -"),
        ("-genvlist A -envlist B", "- b"),
        ("-genvexcl A", "- b"),
        ("--unset-env B --set-env A=c", "c -"),
        ("--unset-env A*", "- b"),
        ("-genvlist B*", "- b"),
        ("-genvnone --mca mca_base_env_list A=c;B", "c b"),
        ("--prepend-env A 1 --append-env B[,] 2", "1:a b,2"),
    ],
)
def test_a_rank_inherits_the_variables_that_the_options_choose(shell, options, values):
    show = ["sh", "-c", "echo ${A--} ${B--}"]
    assert lines(shell, "-n", 1, *options.split(), *show, env={"A": "a", "B": "b"}) == [values]


def test_an_interface_and_a_universe_size_become_settings(shell):
    show = ["printenv", "COHORT_INTERFACE", "MPIEXEC_UNIVERSE_SIZE"]
    assert lines(shell, "-n", 1, "-iface", "lo", "-usize", 9, *show) == ["9", "lo"]


def test_a_programs_own_directory_path_and_umask_come_before_the_shared_ones(shell):
    for folder in "shared", "own":
        (shell.directory / folder).mkdir()
        write(shell, f"{folder}/true", f"#!/bin/sh\necho {folder} $(basename $PWD) $(umask)")
        (shell.directory / folder / "true").chmod(0o755)
    options = "-gwdir shared -gpath shared -gumask 077 true : -wdir own --path own -umask 027 true"
    assert lines(shell, *options.split()) == ["own own 0027", "shared shared 0077"]


@pytest.mark.parametrize(
    ("option", "readers"), [("--stdin none", []), ("--stdin 2", [2]), ("--stdin all", [0, 1, 2]), ("-s 0,2", [0, 2])]
)
def test_the_chosen_ranks_read_all_the_input(shell, option, readers):
    counts = lines(shell, "-n", 3, "-l", *option.split(), "wc", "-c", input="x" * 300_000)
    assert counts == [f"[{rank}] {300_000 * (rank in readers)}" for rank in range(3)]


def test_a_reader_that_leaves_takes_no_input_from_the_others(shell):
    options = ["--stdin", "all", "true", ":", "wc", "-c"]
    assert lines(shell, *options, input="x" * 300_000) == ["300000"]


@pytest.mark.parametrize("option", ["--merge-stderr-to-stdout", "--output=merge"])
def test_merged_errors_keep_their_order(shell, option):
    result = shell.run(MPIRUN, "-n", 1, option, *BOTH_STREAMS)
    assert (result.stdout, result.stderr) == ("out\nerr\nend\n", "")


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ("--timestamp-output", r"\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}\] "),
        ("--output tag,timestamp", r"\[[-\d :.]{23}\] \[1,0\]<stdout>: "),
        ("-prepend-pattern %r@%h%%", f"0@{re.escape(os.uname().nodename)}%"),
    ],
)
def test_each_line_starts_as_the_options_say(shell, options, start):
    output = shell.output(MPIRUN, "-n", 1, *options.split(), *BOTH_STREAMS)
    assert re.fullmatch(f"{start}out\n{start}end\n", output)


@pytest.mark.parametrize(
    ("directive", "stem", "is_shown"),
    [("dir=logs", "logs/rank", True), ("file=logs/run", "logs/run", True), ("dir=logs:nocopy", "logs/rank", False)],
)
def test_output_goes_to_files_and_is_shown_too_unless_told_otherwise(shell, directive, stem, is_shown):
    result = shell.run(MPIRUN, "-n", 1, "--output", directive, *BOTH_STREAMS)
    written = tuple((shell.directory / f"{stem}.0.{kind}").read_text() for kind in ("out", "err"))
    assert written == ("out\nend\n", "err\n")
    assert (result.stdout, result.stderr) == (written if is_shown else ("", ""))


def test_lines_are_tagged_in_a_file_that_ranks_share_and_not_in_a_ranks_own(shell):
    assert lines(shell, "-n", 2, "-l", "-outfile-pattern", "all", "-errfile-pattern", "own.%r", *BOTH_STREAMS) == []
    assert sorted((shell.directory / "all").read_text().splitlines()) == ["[0] end", "[0] out", "[1] end", "[1] out"]
    assert (shell.directory / "own.1").read_text() == "err\n"


def test_every_ranks_exit_status_can_be_listed(shell):
    script = f"{SCRIPTED} init finalize; exit $((COHORT_RANK / 2 * 3))"
    result = shell.run(MPIRUN, "-n", 3, "-print-all-exitcodes", "sh", "-c", script)
    assert result.stderr.splitlines()[-2:] == ["cohort: ranks 0-1: exit status 0", "cohort: rank 2: exit status 3"]
    assert result.returncode == 3


def test_the_command_lines_options_hold_for_every_program_of_an_application_file(shell):
    write(shell, "job", "\ufeff# Two models\r\n-genv B b\r\n-n 2 \\\r\n  printenv A B\r\n\r\n-x 'A=x y' printenv A\r\n")
    output = lines(shell, "-x", "A=a", "--app", "job", "-l")
    assert output == ["[0] a", "[0] b", "[1] a", "[1] b", "[2] x y"]


def test_the_fork_launcher_runs_every_hosts_ranks_here(shell):
    assert lines(shell, "-launcher", "fork", "-hosts", "a.invalid:2,b.invalid", *SHOW_RANK) == ["0", "1", "2"]
    assert lines(shell, "-launcher", "fork", "-hosts", "a.invalid,b.invalid", "-ppn", 2, *SHOW_RANK) == list("0123")


@pytest.mark.parametrize(
    ("variable", "value", "file"),
    [
        ("PBS_NODEFILE", "nodes", "localhost\nlocalhost\nlocalhost\n"),
        ("PBS_NODEFILE", "nodes", "alias.invalid\n" * 3),
        ("LSB_MCPU_HOSTS", "localhost 3 ", ""),
        ("PE_HOSTFILE", "nodes", "localhost 2 all.q@localhost UNDEFINED\nlocalhost 1 long.q@localhost <NULL>\n"),
    ],
)
def test_an_allocation_gives_the_hosts_except_to_a_ranks_own_mpirun(shell, variable, value, file):
    write(shell, "nodes", file)
    environment = {variable: value, "HWLOC_SYNTHETIC": "core:2 pu:1"}
    assert lines(shell, *SHOW_RANK, env=environment) == ["0", "1", "2"]
    assert lines(shell, "-n", 1, MPIRUN, *SHOW_RANK, env=environment) == ["0", "1"]
    result = shell.run(MPIRUN, "--display", "allocation", "true", env=environment)
    assert result.stderr == "cohort: host localhost has 3 slots\n"


def test_an_allocation_whose_file_is_out_of_sight_leaves_the_job_here(shell):
    result = shell.run(MPIRUN, "-n", 1, *SHOW_RANK, env={"PBS_NODEFILE": "absent"})
    assert (result.returncode, result.stdout) == (0, "0\n")
    assert "PBS_NODEFILE names 'absent', which does not exist" in result.stderr
