"""What becomes of a spawned job's output, signals, status and processes."""

import os
import re
import shutil
import signal
import subprocess

import pytest
from launching import BUILD, FAMILY, MPIRUN, TIME_LIMIT, family, read_until

WORKER = "[ init check disconnect finalize ]"
LAUNCHERS = pytest.mark.parametrize("launcher", [[], [MPIRUN, "-n", 1]], ids=["singleton", "mpirun"])


def run(shell, actions, *options, ranks=1):
    result = shell.run(MPIRUN, "-n", ranks, *options, *family(actions))
    assert shell.survivors() == []
    return result


@LAUNCHERS
def test_children_share_memory_with_their_parent(shell, launcher):
    output = shell.output(*launcher, *family(f"init spawn=3 {WORKER} check disconnect finalize"))
    assert output == "4 of 4 here\n"


@LAUNCHERS
def test_children_start_with_the_roots_directory_and_variables_as_they_are_now(shell, launcher):
    (shell.directory / "sub/deeper").mkdir(parents=True)
    shutil.copy(FAMILY, shell.directory / "sub/worker")
    child = "[ init pwd variable=LATE disconnect finalize ]"
    actions = (
        f"init cd=sub set=LATE command=./worker spawn=1 {child} disconnect info=wdir:deeper spawn=1 {child} disconnect"
    )
    output = shell.output(*launcher, *family(f"{actions} finalize"), env={"LD_LIBRARY_PATH": str(BUILD / "src")})
    assert sorted(output.split()) == [f"{shell.directory}/sub", f"{shell.directory}/sub/deeper", "set", "set"]


def test_children_lack_what_the_root_has_unset(shell):
    actions = (
        "init unset=GONE set=XDG_CACHE_HOME spawn=1 [ init variable=GONE variable=XDG_CACHE_HOME finalize ] finalize"
    )
    assert shell.output(MPIRUN, "-n", 1, *family(actions), env={"GONE": "here"}) == "unset\nset\n"


def test_arguments_reach_the_children_as_they_are(shell):
    words = [":", "-n", "two words", "$HOME", ""]
    actions = ["init", "spawn=1", "[", "init", *(f"say={word}" for word in words), "finalize", "]", "finalize"]
    assert shell.output(MPIRUN, "-n", 1, FAMILY, *actions).splitlines() == words


@LAUNCHERS
def test_the_universe_can_be_set_and_is_the_childrens_too(shell, launcher):
    actions = family("init universe spawn=1 [ init universe finalize ] finalize")
    assert shell.output(*launcher, *actions, env={"MPIEXEC_UNIVERSE_SIZE": "77"}) == "universe 77\n" * 2
    result = shell.run(*launcher, *actions, env={"MPIEXEC_UNIVERSE_SIZE": "many"})
    assert "MPIEXEC_UNIVERSE_SIZE is 'many', but must be a number" in result.stderr


def test_an_mpirun_that_a_child_starts_has_no_parent(shell):
    script = f"{MPIRUN} -n 1 {FAMILY} init variable=MPIRUN_PARENT_PORT finalize; exec {FAMILY} init finalize"
    actions = ["init", "command=sh", "spawn=1", "[", "-c", script, "]", "finalize"]
    assert shell.output(MPIRUN, "-n", 1, FAMILY, *actions) == "unset\n"


def test_output_is_tagged_with_the_job(shell):
    actions = "init say=a spawn=2 [ init say=b spawn=1 [ init complain=c finalize ] finalize ] finalize"
    result = run(shell, actions, "-l")
    assert sorted(result.stdout.splitlines()) == ["[0] a", "[2,0] b", "[2,1] b"]
    assert result.stderr == "[2.1,0] c\n"
    assert "[2,1]<stdout>: b\n" in run(shell, actions, "--tag-output").stdout


def test_output_files_of_children_do_not_replace_their_parents(shell):
    (shell.directory / "sub").mkdir()
    actions = "init say=a cd=sub spawn=1 [ init say=b finalize ] finalize"
    assert run(shell, actions, "--output-filename", "logs").returncode == 0
    assert [(shell.directory / f"logs/rank.{name}.out").read_text() for name in ("0", "2.0")] == ["a\n", "b\n"]
    assert run(shell, actions, "-outfile-pattern", "all").returncode == 0
    assert (shell.directory / "all").read_text() == "a\nb\n"


@LAUNCHERS
@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        ("command=missing spawn=2 [ ]", "cannot run 'missing': it is neither in PATH nor in the working directory"),
        ("spawn=2 [ exit=3 ]", "before the end of MPI_Init: ranks 0-1: exited with status 3"),
        ("spawn=1 [ kill ]", "before the end of MPI_Init: rank 0: killed by SIGKILL"),
        ("spawn=2 [ ]", "the children have exited without calling MPI_Init"),
        ("info=timeout:1 spawn=2 [ hang ] info=timeout:0", "have not all called MPI_Init within 1 s"),
        ("info=wdir:/nowhere spawn=1 [ ] info=wdir:.", "cannot start in '/nowhere'"),
    ],
)
@pytest.mark.racy
def test_a_parent_goes_on_after_a_spawn_has_failed(shell, launcher, attempt, reason):
    actions = f"init return {attempt} command={FAMILY} spawn=1 {WORKER} check disconnect finalize"
    result = shell.run(*launcher, *family(actions))
    error, success = result.stdout.splitlines()
    assert reason in error
    assert "MPI_ERR_SPAWN" in error
    assert (success, result.stderr, result.returncode) == ("2 of 2 here", "", 0)
    shell.wait_until_gone(shell.survivors())


def test_other_hosts_need_a_launcher_and_the_error_says_which(shell):
    result = shell.run(MPIRUN, "-n", 1, *family("init info=host:elsewhere spawn=1 [ ]"), env={"PATH": "/nowhere"})
    assert "MPI_Comm_spawn: a job on several hosts needs PRRTE" in result.stderr


def test_a_singleton_says_which_mpirun_it_lacks(shell):
    (shell.directory / "lib").mkdir()
    shutil.copy(BUILD / "src/libmpi_abi.so.1", shell.directory / "lib")
    preloaded = {"LD_LIBRARY_PATH": str(shell.directory / "lib")}
    result = shell.run(*family("init spawn=1 [ ]"), env=preloaded)
    assert "mpirun, which starts the children: No such file or directory; install it there" in result.stderr


@pytest.mark.parametrize("parent", ["receive", "hang"])
@pytest.mark.parametrize(
    ("end", "status", "message"),
    [("abort=7", 7, "MPI_Abort was called with code 7"), ("kill", 137, "killed by SIGKILL")],
)
def test_the_failure_of_a_connected_child_ends_its_parents(shell, parent, end, status, message):
    result = run(shell, f"init spawn=1 [ init {end} ] {parent}", ranks=2)
    assert result.stderr.startswith(f"cohort: spawned job 2: rank 0: {message}")
    assert "rank 0 of another job, on host" in result.stderr
    assert result.returncode == status


@pytest.mark.racy
def test_the_failure_of_a_connected_parent_ends_its_descendants(shell):
    result = run(shell, "init spawn=2 [ init spawn=1 [ init touch=born hang ] hang ] await=born abort=5")
    assert (result.returncode, result.stderr) == (
        5,
        "cohort: rank 0: MPI_Abort was called with code 5 on MPI_COMM_WORLD\n",
    )


def test_children_end_with_a_singleton_that_is_killed(shell):
    result = shell.run(*family("init spawn=2 [ init hang ] kill"))
    assert result.stderr == "cohort: spawned job 2: killed, since its parent has ended without finalizing MPI\n"
    shell.wait_until_gone(shell.survivors())


def test_a_parent_outlives_the_crash_of_a_child_that_has_disconnected(shell):
    result = run(shell, "init spawn=2 [ init disconnect kill ] disconnect resources say=alive finalize")
    assert result.stdout.endswith("alive\n")
    assert result.stderr.startswith("cohort: spawned job 2: rank")
    assert result.returncode == 137


@pytest.mark.parametrize(("end", "status"), [("finalize", 0), ("abort=5", 5), ("kill", 137)])
def test_children_that_have_disconnected_outlive_their_parent(shell, end, status):
    child = "[ init disconnect resources world_barrier say=alive finalize ]"
    result = run(shell, f"init spawn=2 {child} disconnect {end}")
    assert (result.stdout.count("alive\n"), result.returncode) == (2, status)


def test_a_failure_is_reported_while_children_that_have_disconnected_run_on(shell):
    job = shell.start(MPIRUN, "-n", 1, *family("init spawn=1 [ init disconnect await=go finalize ] disconnect abort=5"))
    assert b"code 5" in read_until(job.stderr, b"waiting for the spawned jobs that have disconnected\n")
    (shell.directory / "go").touch()
    assert (job.communicate(timeout=TIME_LIMIT)[1], job.returncode) == (b"", 5)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGUSR1, 0), (signal.SIGTERM, 143)])
def test_children_get_the_signals_of_mpirun(shell, number, status):
    job = shell.start(
        MPIRUN, "-n", 1, *family("init spawn=2 [ init disconnect signal finalize ] disconnect signal finalize")
    )
    read_until(job.stderr, b"ready\n", 3)
    job.send_signal(number)
    assert (job.communicate(timeout=TIME_LIMIT)[0].decode(), job.returncode) == (f"signal {number:d}\n" * 3, status)


def test_nothing_outlives_mpirun_or_its_time_limit(shell):
    actions = "init spawn=2 [ init disconnect complain=ready hang ] disconnect hang"
    assert run(shell, actions, "--timeout", 2).returncode == 124
    job = shell.start(MPIRUN, "-n", 1, *family(actions))
    read_until(job.stderr, b"ready\n", 2)
    job.kill()
    job.communicate(timeout=TIME_LIMIT)
    shell.wait_until_gone(shell.survivors())


def test_waiting_for_a_slow_child_is_no_deadlock_but_for_a_finished_one_is(shell):
    result = run(shell, "init spawn=1 [ init nap=3000 send finalize ] receive say=received receive")
    assert (result.stdout, result.returncode) == ("received\n", 123)
    assert (
        "from rank 0 (of another job) with tag 0 on an intercommunicator, which has been finalized there"
        in result.stderr
    )


def test_a_singleton_waits_for_children_that_are_still_connected(shell):
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    assert (
        shell.run(
            *family("init spawn=2 [ init nap=300 disconnect touch=result finalize ] finalize"), **quietly
        ).returncode
        == 0
    )
    assert (shell.directory / "result").exists()
    assert shell.run(*family("init spawn=1 [ init nap=300 abort=7 ] finalize"), **quietly).returncode == 7
    assert shell.run(*family("init spawn=1 [ init receive ] finalize"), **quietly).returncode == 123


def with_few_files(*command):
    return ["sh", "-c", 'ulimit -n 80; exec "$@"', "sh", *command]


@LAUNCHERS
def test_children_that_have_exited_hold_no_descriptor_even_without_a_disconnect(shell, launcher):
    actions = f"init {'spawn=1 [ init send finalize ] receive ' * 100} finalize"
    assert shell.output(*with_few_files(*launcher, *family(actions))) == ""


def test_too_many_live_children_is_an_error_that_names_the_limit(shell):
    result = shell.run(*with_few_files(*family(f"init {'spawn=1 [ init hang ] ' * 100}")))
    assert re.search(r"MPI_Comm_spawn: .*ulimit -n is 80.*MPI_ERR_SPAWN", result.stderr)


def test_children_of_a_job_at_a_terminal_write_to_a_terminal(terminal):
    script = f"test -t 1 && exec {FAMILY} init say=terminal finalize"
    job, screen = terminal("-n", 1, FAMILY, "init", "command=sh", "spawn=1", "[", "-c", script, "]", "finalize")
    read_until(screen, b"terminal")
    assert job.wait(TIME_LIMIT) == 0


@LAUNCHERS
@pytest.mark.racy
def test_rounds_of_spawning_leave_nothing_behind(shell, launcher):
    rounds = os.environ.get("SPAWN_ROUNDS", 30)
    child = "[ init barrier disconnect finalize ]"
    actions = f"init repeat=1 {child} resources repeat={rounds} {child} resources finalize"
    before, after = shell.output(*launcher, *family(actions)).splitlines()
    assert after == before
