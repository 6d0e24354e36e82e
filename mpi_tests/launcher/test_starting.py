"""What the ranks start with: their arguments, environment, directory, descriptors and CPUs."""

import ast
import os
import resource
import socket
import subprocess

import pytest
from launching import BUILD, MPIRUN, SCRIPTED, TIME_LIMIT, python, scripted

CPUS = sorted(os.sched_getaffinity(0))


def sorted_lines(shell, *arguments, **options):
    return sorted(shell.output(MPIRUN, *arguments, **options).splitlines())


def test_arguments_after_the_program_arrive_unchanged(shell):
    arguments = ["-n", "3", "--help", "", "two words", "$HOME", "*", "a:b", "--", "'\"\\", "line\nbreak", "é"]
    assert ast.literal_eval(shell.output(MPIRUN, "-n", 1, *python("print(sys.argv[1:])"), *arguments)) == arguments


def test_several_programs_share_one_world(shell):
    parts = scripted("1 init place finalize", "2 init place finalize")
    assert sorted_lines(shell, "--host", "localhost:8", *parts) == [
        "rank 0 program 0 universe 8",
        "rank 1 program 1 universe 8",
        "rank 2 program 1 universe 8",
    ]


@pytest.mark.parametrize(("options", "universe"), [("-n 3 -H localhost:2", 3), ("-n 1 -H localhost:8 -ppn 4", 4)])
def test_the_universe_is_the_slots_that_were_given_and_at_least_the_job(shell, options, universe):
    lines = sorted_lines(shell, *options.split(), SCRIPTED, "init", "place", "finalize")
    assert lines[0] == f"rank 0 program 0 universe {universe}"


def test_without_slots_the_universe_is_the_usable_cores(shell):
    cores = len(sorted_lines(shell, SCRIPTED, "say"))
    assert sorted_lines(shell, *scripted("1 init place finalize")) == [f"rank 0 program 0 universe {cores}"]
    alone = shell.output(SCRIPTED, "init", "place", "finalize")
    assert alone == f"rank 0 program 0 universe {len(os.sched_getaffinity(0))}\n"


def test_a_rank_lists_the_process_sets_that_it_belongs_to(shell):
    ocean = ["--pset", "ocean", "--pset", "earth", *scripted("2 psets")]
    air = ["--pset", "air", "--pset", "earth", *scripted("1 psets")]
    assert [line for line in sorted_lines(shell, "-l", *ocean, ":", *air) if "://" not in line] == [
        *["[0] earth=3", "[0] ocean=2", "[1] earth=3", "[1] ocean=2"],
        *["[2] air=1", "[2] earth=3"],
    ]


def test_variables_reach_one_program_or_all(shell):
    show = ["sh", "-c", "echo $PMIX_RANK $A,$B,$C,$D"]
    first = ["-genv", "A", "all", "-x", "B=x=y", "-x", "D", *show]
    second = ["-env", "C", "two words", "-env", "A", "own", *show]
    lines = sorted_lines(shell, *first, ":", *second, env={"D": "inherited"})
    assert lines == ["0 all,x=y,,inherited", "1 own,,two words,inherited"]


def test_ranks_do_not_see_how_mpirun_set_up_hwloc(shell):
    assert "HWLOC" not in shell.output(MPIRUN, "-n", 1, "env")


def test_a_program_is_found_in_its_working_directory(shell):
    work = shell.directory / "work here"
    work.mkdir()
    (work / "where").write_text("#!/bin/sh\npwd -P; printenv PWD\n")
    (work / "where").chmod(0o755)
    for name in ("where", "./where", "work here/where"):
        assert shell.output(MPIRUN, "-n", 1, "-wdir", "work here", name) == f"{work.resolve()}\n" * 2


def test_ranks_inherit_the_shells_descriptors_and_none_of_mpiruns(shell):
    program = python("print(*[number for number in range(99) if os.path.exists(f'/proc/self/fd/{number}')])")
    assert shell.output("sh", "-c", '"$@" 7</dev/null', "sh", MPIRUN, "-n", 3, *program) == "0 1 2 7\n" * 3


def test_ranks_get_the_shells_signal_state(shell):
    show = ["grep", "^Sig[BI]", "/proc/self/status"]
    assert shell.output(MPIRUN, "-n", 1, *show) == shell.output(*show)


def test_512_ranks_start_under_the_usual_limit_on_open_files(shell):
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2048:
        pytest.skip("the hard limit on open files is too low")
    parts = [*scripted("511 init sum finalize"), ":", "sh", "-c", '"$0" init sum finalize; ulimit -n', SCRIPTED]
    output = shell.output("sh", "-c", 'ulimit -Sn 1024; exec "$@"', "sh", MPIRUN, *parts)
    assert sorted(output.splitlines()) == ["1024", f"sum {sum(range(512))}"]


def test_a_low_hard_limit_on_open_files_is_explained(shell):
    result = shell.run("sh", "-c", 'ulimit -n 100; exec "$0" -n 50 true', MPIRUN)
    assert result.stderr.endswith("open files, but the hard limit (ulimit -Hn) is 100\n")
    assert result.returncode == 2


@pytest.mark.racy
def test_jobs_run_side_by_side(shell):
    jobs = {ranks: shell.start(MPIRUN, *scripted(f"{ranks} init sum finalize")) for ranks in range(1, 7)}
    for ranks, job in jobs.items():
        assert job.communicate(timeout=TIME_LIMIT) == (b"sum %d\n" % sum(range(ranks)), b"")


def test_a_rank_can_start_a_job_of_its_own(shell):
    script = '"$0" -n 3 "$1" init sum finalize && "$1" init sum finalize'
    assert sorted_lines(shell, "-n", 2, "sh", "-c", script, MPIRUN, SCRIPTED) == ["sum 1", "sum 3", "sum 3"]


def test_a_job_needs_only_loopback_and_no_host_name_that_resolves(shell):
    isolated = ["unshare", "--map-root-user", "--net", "--uts", "sh", "-c"]
    set_up = "ip link set lo up && hostname nowhere.invalid"
    if shell.run(*isolated, set_up).returncode != 0:
        pytest.skip("this system allows no network namespaces")
    job = [MPIRUN, "--host", "nowhere", *scripted("3 init sum finalize")]
    assert shell.output(*isolated, set_up + ' && exec "$@"', "sh", *job) == "sum 3\n"


@pytest.mark.parametrize(
    ("options", "ranks"),
    [
        (["-np", 3, "--oversubscribe", "--allow-run-as-root"], 3),
        (["-ppn", 3], 3),
        (["--map-by", "ppr:5:node"], 5),
        (["--host", f"localhost:2,127.0.0.1,{socket.gethostname()}"], 4),
        (["-n", 5, "-H", "localhost"], 5),
        (["--hostfile", "hosts"], 6),
        (["-f", "hosts", "-ppn", 2], 2),
    ],
)
def test_hosts_that_are_all_this_machine_stay_here_and_give_the_rank_count(shell, options, ranks):
    (shell.directory / "hosts").write_bytes(b"\xef\xbb\xbflocalhost slots=4 # here\r\n\r\nlocalhost:2\r\n")
    assert shell.output(BUILD / "bin/mpiexec", *options, "echo", "up") == "up\n" * ranks


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
@pytest.mark.parametrize(
    ("options", "shares"),
    [
        (["-n", 1], [CPUS[:2]]),
        (["-n", 2], [CPUS[:1], CPUS[1:2]]),
        (["-n", 3], [CPUS[:2]] * 3),
        (["-n", 2, "--bind-to", "none"], [CPUS[:2]] * 2),
        (["-n", 3, "--bind-to", "hwthread"], [CPUS[:1], CPUS[:1], CPUS[1:2]]),
    ],
)
def test_ranks_share_the_allowed_cpus_while_they_fit(shell, options, shares):
    if "CPU quota         1\n" in shell.output(BUILD / "bin/cohort-info"):
        pytest.skip("needs two CPUs")
    program = python("print(sorted(os.sched_getaffinity(0)))")
    lines = sorted_lines(shell, *options, *program, preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:2]))
    assert sorted(map(ast.literal_eval, lines)) == shares


def test_bindings_are_reported(shell):
    options = ["--report-bindings", "--map-by", "ppr:1:socket", "--bind-to", "core"]
    result = shell.run(MPIRUN, *options, "true", env={"HWLOC_SYNTHETIC": "package:2 core:4 pu:2"})
    assert result.stderr == "cohort: rank 0 is bound to CPUs 0-1\ncohort: rank 1 is bound to CPUs 8-9\n"


def test_mca_options_get_one_notice(shell):
    result = shell.run(MPIRUN, "--mca", "btl", "self", "-mca", "pml", "ob1", "-n", 2, "true")
    notice = "ignoring options for other MPIs: --mca 'btl', -mca 'pml'; cohort-info lists Cohort's settings"
    assert result.stderr == f"cohort: {notice}\n"
    assert result.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "there is no program to run"),
        (["--frobnicate", "true"], 2, "unknown option '--frobnicate'"),
        (["-n", -1, "true"], 2, "-n is '-1', but must be a number from 1 to"),
        (["-n", 10**12, "true"], 2, "-n is '1000000000000', but must be a number from 1 to"),
        (["-n", 10**6, "true"], 2, "1000000 ranks are too many for one machine"),
        (["-initial-errhandler", "ignore", "true"], 2, "is 'ignore', but must be mpi_errors_are_fatal, "),
        (["-wdir", "absent", "true"], 2, "cannot start in 'absent'"),
        (["-f", "absent", "true"], 2, "cannot read the host file 'absent': No such file"),
        (["-f", ".", "true"], 2, "cannot read the host file '.': Is a directory"),
        (["-f", "/dev/zero", "true"], 2, "the host file '/dev/zero' is larger than the limit of 16 MiB"),
        (["-f", "notes", "true"], 2, "notes:2: cannot read 'hosts'"),
        (["-outfile-pattern", "absent/%r", "true"], 1, "cannot write to 'absent/0': No such file"),
        (["echo", ":", "-n", 8, "absent"], 127, "cannot run 'absent': it is neither in PATH nor"),
        (["-n", 8, "./absent"], 127, "cannot run './absent': No such file"),
        (["-n", 8, "./notes"], 126, "cannot run './notes': Permission denied"),
        (["-n", 8, "./script"], 127, "its interpreter is missing"),
    ],
)
def test_a_mistake_gets_one_line_and_starts_nothing(shell, arguments, status, message):
    (shell.directory / "notes").write_text("localhost\nmore hosts\n")
    (shell.directory / "script").write_text("#!/absent\n")
    (shell.directory / "script").chmod(0o755)
    result = shell.run(MPIRUN, *arguments)
    [line] = result.stderr.splitlines()
    assert line.startswith("cohort: ")
    assert message in line
    assert (result.returncode, result.stdout) == (status, "")


def test_help_fits_a_screen(shell):
    lines = shell.output(MPIRUN, "--help", stderr=subprocess.STDOUT).splitlines()
    assert lines[0].startswith("Usage: mpirun")
    assert len(lines) <= 23
    assert max(map(len, lines)) < 80


@pytest.mark.parametrize(("ranks", "is_short"), [(2, False), (3, True)])
def test_too_few_cores_for_pe_are_named(shell, ranks, is_short):
    topology = {"HWLOC_SYNTHETIC": "core:4 pu:1"}
    result = shell.run(MPIRUN, "-n", ranks, "--map-by", "slot:PE=2", "true", env=topology)
    warning = "cohort: there are too few cores for 3 ranks with PE=2 on CPUs 0-3, so ranks share them\n"
    assert (result.returncode, result.stderr) == (0, warning if is_short else "")
