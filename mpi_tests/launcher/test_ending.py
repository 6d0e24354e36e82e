"""How a job ends: its status, its one message, and what is left."""

import os
import select
import signal
import subprocess
import time

import pytest
from launching import MPIRUN, SCRIPTED, TIME_LIMIT, python, read_until, scripted

GRACE_PERIOD = 30
STUBBORN = f"ignore={signal.SIGTERM:d} ignore={signal.SIGINT:d} ignore={signal.SIGHUP:d} daemon"


@pytest.mark.racy
def test_a_good_job_is_silent_and_returns_zero(shell):
    result = shell.run(MPIRUN, *scripted("5 init sum finalize"))
    assert (result.returncode, result.stdout, result.stderr) == (0, "sum 10\n", "")


@pytest.mark.racy
@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [
        (f"raise={signal.SIGKILL:d}", 137, "killed by SIGKILL (Killed)"),
        ("exit=3", 3, "exited with status 3 without finalizing MPI"),
        ("exit=0", 1, "exited with status 0 without finalizing MPI"),
        ("abort=42", 42, "MPI_Abort was called with code 42 on MPI_COMM_WORLD"),
        ("abort=256", 1, "MPI_Abort was called with code 256 on MPI_COMM_WORLD"),
    ],
)
def test_a_failing_rank_ends_the_job_with_its_status_and_one_line(shell, failure, status, message):
    result = shell.run(MPIRUN, *scripted("2 init barrier hang", f"1 init barrier {failure}"))
    assert (result.returncode, result.stderr) == (status, f"cohort: rank 2: {message}\n")
    assert shell.survivors() == []


def test_a_rank_that_fails_before_init_ends_the_job(shell):
    result = shell.run(MPIRUN, *scripted("1 init", "1 exit=4"))
    assert (result.returncode, result.stderr) == (4, "cohort: rank 1: exited with status 4\n")


@pytest.mark.racy
def test_the_same_error_on_all_ranks_is_printed_once(shell):
    result = shell.run(MPIRUN, *scripted("4 init barrier send=99"))
    [line] = result.stderr.splitlines()
    assert line.startswith("cohort: ranks 0-3: MPI_Send: ")
    assert line.endswith("(MPI_ERR_RANK)")
    assert result.returncode != 0


def test_the_initial_error_handler_can_be_chosen(shell):
    arguments = ["-initial-errhandler", "mpi_errors_return", *scripted("1 init send=99 finalize")]
    assert shell.output(MPIRUN, *arguments) == "MPI_ERR_RANK\n"


def test_a_bad_exit_after_finalizing_sets_the_status_and_kills_nobody(shell):
    outlives_it = f"{SCRIPTED} init finalize; sleep 1.2; echo still here"
    result = shell.run(MPIRUN, *scripted("1 init finalize exit=5"), ":", "sh", "-c", outlives_it)
    assert (result.returncode, result.stdout) == (5, "still here\n")
    assert result.stderr == "cohort: rank 0: exited with status 5\n"


@pytest.mark.racy
def test_a_rank_without_mpi_is_a_failure_when_another_waits_for_it(shell):
    result = shell.run(MPIRUN, *scripted("1 init finalize"), ":", "true")
    assert result.stderr == "cohort: rank 1: exited without initializing MPI, but rank 0 waits for it\n"
    assert result.returncode == 1


@pytest.mark.racy
def test_a_rank_without_mpi_is_no_failure_when_nobody_waits_for_it(shell):
    assert "mpi://WORLD=2" in shell.output(MPIRUN, *scripted("1 psets"), ":", "true")


@pytest.mark.racy
def test_all_output_comes_before_the_line_about_the_failure(shell):
    parts = scripted("2 init lines=3000 flush barrier hang", "1 init barrier lines=3000 abort=3")
    *output, last = shell.run(MPIRUN, *parts, stderr=subprocess.STDOUT).stdout.splitlines()
    assert len(output) == 9000
    assert last.startswith("cohort: rank 2: MPI_Abort")


@pytest.mark.parametrize("start", ["init say say", "say init say", "say flush init say"])
def test_lines_that_ranks_have_not_flushed_outlive_a_failure(shell, start):
    result = shell.run(MPIRUN, *scripted(f"1 {start} barrier hang", f"1 {start} barrier raise={signal.SIGKILL:d}"))
    assert (result.returncode, result.stdout) == (137, "said\n" * 4)


def test_the_line_about_the_failure_starts_on_a_line_of_its_own(shell):
    result = shell.run(MPIRUN, "-n", 1, "sh", "-c", "printf unfinished >&2; exit 3")
    assert result.stderr == "unfinished\ncohort: rank 0: exited with status 3\n"


@pytest.mark.racy
def test_no_descendant_survives_an_abort(shell):
    result = shell.run(MPIRUN, *scripted(f"2 {STUBBORN} init barrier hang", f"1 {STUBBORN} init barrier abort=9"))
    assert result.returncode == 9
    assert shell.survivors() == []


@pytest.mark.racy
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_no_descendant_survives_a_repeated_signal(shell, number):
    job = shell.start(MPIRUN, *scripted(f"2 {STUBBORN} init ready hang"))
    read_until(job.stderr, b"ready\n", 2)
    start = time.monotonic()
    while not select.select([job.stderr], [], [], 0.2)[0]:
        job.send_signal(number)
    assert job.communicate(timeout=TIME_LIMIT)[1] == f"cohort: the job was ended by {number.name}\n".encode()
    assert time.monotonic() - start < GRACE_PERIOD
    assert job.returncode == 128 + number
    assert shell.survivors() == []


def test_ranks_that_ignore_a_signal_are_killed_after_the_grace_period(shell):
    job = shell.start(MPIRUN, *scripted(f"2 {STUBBORN} init ready hang"))
    read_until(job.stderr, b"ready\n", 2)
    start = time.monotonic()
    job.terminate()
    assert job.wait(TIME_LIMIT) == 128 + signal.SIGTERM
    assert time.monotonic() - start >= GRACE_PERIOD
    assert shell.survivors() == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP], ids=lambda number: number.name)
def test_a_rank_may_finish_its_checkpoint_after_the_others_have_died_of_the_signal(shell, number):
    job = shell.start(MPIRUN, *scripted("1 init checkpoint=2", "1 init ready hang"))
    read_until(job.stderr, b"ready\n", 2)
    job.send_signal(number)
    assert job.communicate(timeout=TIME_LIMIT)[0] == b"saved\n"
    assert job.returncode == 128 + number


def test_a_program_may_finish_its_checkpoint_after_its_wrapper_script_has_died_of_the_signal(shell):
    job = shell.start(MPIRUN, "-n", 2, "sh", "-c", '"$0" init checkpoint=2; echo unreached', SCRIPTED)
    read_until(job.stderr, b"ready\n", 2)
    job.terminate()
    assert job.communicate(timeout=TIME_LIMIT)[0] == b"saved\n" * 2


def test_a_signal_to_the_whole_process_group_counts_once(shell):
    job = shell.start(MPIRUN, *scripted("2 init checkpoint=2"), start_new_session=True)
    read_until(job.stderr, b"ready\n", 2)
    os.killpg(job.pid, signal.SIGTERM)
    assert job.communicate(timeout=TIME_LIMIT)[0] == b"saved\n" * 2


@pytest.mark.parametrize(
    "failure",
    [
        "abort=3",
        f"raise={signal.SIGABRT:d}",
        pytest.param("crash", marks=pytest.mark.unsanitized("sanitizers turn SIGSEGV into an exit")),
    ],
)
def test_a_failure_cuts_the_grace_period_short(shell, failure):
    job = shell.start(MPIRUN, *scripted("1 init checkpoint=20", f"1 init checkpoint=0 {failure}"))
    read_until(job.stderr, b"ready\n", 2)
    job.terminate()
    assert job.communicate(timeout=TIME_LIMIT)[0] == b"saved\n"
    assert job.returncode == 128 + signal.SIGTERM


def test_a_failure_that_mpirun_sees_together_with_the_signal_cuts_it_short_too(shell):
    os.mkfifo(shell.directory / "cue")
    crashes_on_cue = ["sh", "-c", "echo $PPID $$; read cue < cue; kill -KILL $$"]
    job = shell.start(MPIRUN, *scripted("1 checkpoint=20"), ":", "-n", 1, *crashes_on_cue)
    read_until(job.stderr, b"ready\n")
    supervisor, rank = map(int, read_until(job.stdout, b"\n").split())
    os.kill(supervisor, signal.SIGSTOP)
    (shell.directory / "cue").write_text("\n")
    shell.wait_until_gone([rank])
    os.kill(supervisor, signal.SIGTERM)
    os.kill(supervisor, signal.SIGCONT)
    assert job.communicate(timeout=TIME_LIMIT)[0] == b""
    assert job.returncode == 128 + signal.SIGTERM


@pytest.mark.racy
def test_a_sigkill_of_mpirun_leaves_no_process_and_no_file(shell):
    job = shell.start(MPIRUN, *scripted(f"2 {STUBBORN} init sum ready hang"), env={"TMPDIR": str(shell.directory)})
    read_until(job.stderr, b"ready\n", 2)
    processes = shell.survivors()
    for process in processes:
        with open(f"/proc/{process}/maps") as maps:
            assert "/dev/shm" not in maps.read()
    job.kill()
    shell.wait_until_gone(processes)
    assert shell.survivors() == []
    assert list(shell.directory.iterdir()) == []


def test_the_ranks_die_even_if_both_of_mpiruns_processes_are_killed(shell):
    job = shell.start(MPIRUN, "-n", 2, "sh", "-c", "echo $PPID; exec sleep 1000")
    supervisor = int(read_until(job.stdout, b"\n", 2).split()[0])
    processes = shell.survivors()
    os.kill(supervisor, signal.SIGKILL)
    job.kill()
    shell.wait_until_gone(processes)
    assert shell.survivors() == []


def test_mpi_programs_behind_a_script_die_if_both_of_mpiruns_processes_are_killed(shell):
    job = shell.start(MPIRUN, "-n", 2, "sh", "-c", '"$0" init say hang & echo $PPID >&2; wait', SCRIPTED)
    supervisor = int(read_until(job.stderr, b"\n", 2).split()[0])
    read_until(job.stdout, b"said\n", 2)
    processes = shell.survivors()
    job.send_signal(signal.SIGSTOP)  # Neither may see the other die.
    os.kill(supervisor, signal.SIGKILL)
    job.kill()
    shell.wait_until_gone(processes)
    assert shell.survivors() == []


def test_a_program_that_has_finalized_may_outlive_a_good_job(shell):
    for name in ("cue", "status"):
        os.mkfifo(shell.directory / name)
    script = '{ "$0" init finalize say nap=2000 >cue; echo $? >status; } >/dev/null 2>&1 & read said <cue'
    shell.output(MPIRUN, "-n", 1, "sh", "-c", script, SCRIPTED)
    assert shell.output("cat", "status") == "0\n"


def test_ranks_get_signals_and_time_to_act_on_them(shell):
    program = python(
        "import signal\n"
        "numbers = {signal.SIGUSR2, signal.SIGTERM}\n"
        "signal.pthread_sigmask(signal.SIG_BLOCK, numbers)\n"
        "os.write(1, b'ready\\n')\n"
        "for _ in numbers: os.write(1, signal.sigwait(numbers).name.encode() + b'\\n')"
    )
    job = shell.start(MPIRUN, "-n", 2, *program)
    read_until(job.stdout, b"ready\n", 2)
    job.send_signal(signal.SIGUSR2)
    read_until(job.stdout, b"SIGUSR2\n", 2)
    job.terminate()
    assert job.communicate(timeout=TIME_LIMIT)[0] == b"SIGTERM\n" * 2


@pytest.mark.parametrize(("options", "environment"), [(["--timeout", 1], {}), ([], {"MPIEXEC_TIMEOUT": "1"})])
def test_a_time_limit_ends_the_job(shell, options, environment):
    result = shell.run(MPIRUN, *options, "-n", 2, "sleep", 1000, env=environment)
    assert result.returncode == 124
    assert result.stderr.endswith("cohort: the job was ended by its time limit of 1 s\n")
    assert shell.survivors() == []


def test_a_child_that_keeps_the_output_open_does_not_hold_up_a_good_job(shell):
    assert shell.output(MPIRUN, "-n", 1, "sh", "-c", "sleep 1000 & echo done") == "done\n"


def test_a_failure_spares_the_shells_own_children(shell):
    # bash starts the cat as a child of the very process that then becomes mpirun.
    result = shell.run("bash", "-c", '"$0" -n 1 false 2> >(cat)', MPIRUN)
    assert result.stdout == "cohort: rank 0: exited with status 1\n"


def test_of_two_failures_that_mpirun_sees_together_the_earlier_decides(shell):
    fails_after_input = ["sh", "-c", "echo $PPID $$; read cue < cue$PMIX_RANK; exit 1$PMIX_RANK"]
    for rank in range(2):
        os.mkfifo(shell.directory / f"cue{rank}")
    job = shell.start(MPIRUN, "-l", "-n", 2, *fails_after_input)
    ranks = [list(map(int, line.split()[1:])) for line in sorted(read_until(job.stdout, b"\n", 2).splitlines())]
    supervisor = ranks[0][0]
    os.kill(supervisor, signal.SIGSTOP)
    for rank in (1, 0):
        (shell.directory / f"cue{rank}").write_text("\n")
        shell.wait_until_gone([ranks[rank][1]])
    os.kill(supervisor, signal.SIGCONT)
    assert job.communicate(timeout=TIME_LIMIT)[1] == b"cohort: rank 1: exited with status 11\n"
    assert job.returncode == 11
