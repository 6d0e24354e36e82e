"""MPI_Abort and fatal errors at every stage of a program, and the settings that help to debug them."""

import os
import platform
import re
import shutil
import signal
import socket
import subprocess

import pytest
from launching import MPIRUN, SCRIPTED, TIME_LIMIT, read_until, scripted, with_named_lines

ABORTED = "MPI_Abort was called with code 5 on MPI_COMM_WORLD"


@pytest.mark.parametrize("before", ["", "init finalize", "session"])
def test_abort_ends_the_job_at_any_time(shell, before):
    result = shell.run(MPIRUN, *scripted(f"1 {before} abort=5", f"2 {before} hang"))
    assert (result.returncode, result.stderr) == (5, f"cohort: rank 0: {ABORTED}\n")
    assert shell.survivors() == []


@pytest.mark.parametrize("before", [[], ["init"], ["init", "finalize"], ["session"]])
def test_abort_ends_a_singleton_at_any_time(shell, before):
    result = shell.run(SCRIPTED, *before, "abort=5", "ready")
    assert (result.returncode, result.stderr) == (5, f"cohort: {ABORTED}\n")


@pytest.mark.parametrize(("code", "status"), [(0, 1), (512, 1), (-1, 255), (300, 44)])
def test_the_status_of_an_abort_never_reads_as_success(shell, code, status):
    assert shell.run(SCRIPTED, "init", f"abort={code}").returncode == status


@pytest.mark.parametrize(
    ("action", "place"), [("abort_self", "MPI_COMM_SELF"), ("abort_intercommunicator", "the intercommunicator")]
)
def test_aborting_any_communicator_ends_the_whole_job(shell, action, place):
    others = "abort_intercommunicator" if action == "abort_intercommunicator" else ""
    result = shell.run(MPIRUN, *scripted(f"1 init {action}=5", f"2 init {others} hang"))
    assert (result.returncode, result.stderr) == (5, f"cohort: rank 0: MPI_Abort was called with code 5 on {place}\n")


@pytest.mark.racy
def test_abort_flushes_what_the_program_has_written(shell):
    result = shell.run(MPIRUN, *scripted("1 init write abort=5", "1 init hang"))
    assert sorted(result.stdout.split()) == ["iostream", "stdio"]
    assert (shell.directory / "file").read_text() == "file"


@pytest.mark.racy
@pytest.mark.parametrize("launcher", [[], [MPIRUN, "-n", 1]], ids=["singleton", "mpirun"])
@pytest.mark.parametrize(
    "action", ["abort_in_two_threads", "abort_within_abort", "abort_beside_reader", "abort_beside_writer"]
)
def test_an_abort_beside_another_or_beside_a_blocked_thread_prints_one_message(shell, launcher, action):
    result = shell.run(*launcher, SCRIPTED, "init", f"{action}=5")
    assert result.returncode == 5
    assert result.stderr.splitlines()[0].endswith(ABORTED)
    assert result.stderr.count("MPI_Abort") == 1


@pytest.mark.parametrize("launcher", [[], [MPIRUN, "-n", 1]], ids=["singleton", "mpirun"])
@pytest.mark.parametrize(
    ("action", "message"), [("abort=5", ABORTED), ("send=99", "MPI_Send: out of memory (MPI_ERR_NO_MEM)")]
)
@pytest.mark.unsanitized("sanitizers need memory themselves")
def test_the_final_message_needs_no_memory(shell, launcher, action, message):
    result = shell.run(*launcher, SCRIPTED, "init", "use_up_memory", action)
    assert result.stderr.splitlines()[0].endswith(message)
    assert 0 < result.returncode < 128


@pytest.mark.parametrize(
    ("before", "complaint"),
    [("", "called before MPI_Init or MPI_Session_init"), ("init finalize", "called after MPI_Finalize")],
)
def test_a_call_at_the_wrong_time_says_so(shell, before, complaint):
    result = shell.run(MPIRUN, *scripted(f"1 {before} barrier"))
    assert result.stderr == f"cohort: rank 0: MPI_Barrier: {complaint} (MPI_ERR_OTHER)\n"
    assert result.returncode != 0


@pytest.mark.parametrize("variable", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
@pytest.mark.parametrize("start", ["init", "session"])
def test_under_a_launcher_without_pmix_the_program_says_how_to_start_it(shell, variable, start):
    result = shell.run(SCRIPTED, start, "ready", env={variable: "4"})
    [line] = result.stderr.splitlines()
    assert f"one of 4 ranks ({variable} is set) by a launcher that offers neither PMIx nor PMI_FD; start it" in line
    assert result.returncode != 0
    assert shell.output(SCRIPTED, "init", "sum", "finalize", env={variable: "1"}) == "sum 0\n"


@pytest.mark.racy
def test_a_rank_that_leaves_abruptly_after_finalizing_has_finalized(shell):
    result = shell.run(MPIRUN, *scripted("1 init sum finalize", "2 init sum finalize _exit=0"))
    assert (result.returncode, result.stdout, result.stderr) == (0, "sum 3\n", "")


def test_a_rank_that_leaves_abruptly_with_a_session_open_has_not_finalized(shell):
    result = shell.run(MPIRUN, *scripted("1 init finalize session _exit=0"))
    assert (result.returncode, result.stderr) == (1, "cohort: rank 0: exited with status 0 without finalizing MPI\n")


@pytest.mark.parametrize(
    ("action", "status", "frame"),
    [
        ("abort=5", 5, r"abort_world\(int\) at <abort>"),
        ("crash", 128 + signal.SIGSEGV, r"crash\(int\) at <crash>"),
        ("overflow", 128 + signal.SIGSEGV, r"descend\(int\) at <"),
    ],
)
@pytest.mark.parametrize("start", ["init", "signal_stack=32 init"])
def test_a_backtrace_has_function_file_and_line(shell, start, action, status, frame):
    settings = {"COHORT_BACKTRACE": "on", "ASAN_OPTIONS": "handle_segv=0"}  # Cohort leaves another's handler in place.
    result = shell.run(MPIRUN, *scripted("1 init hang", f"1 {start} {action}"), env=settings)
    assert result.stderr.startswith("cohort: rank 1: backtrace:\n")
    assert re.search(rf"^cohort:   #\d .*{frame}", with_named_lines(result.stderr), re.MULTILINE)
    assert result.returncode == status


def waiting_process(job, reason):
    line = read_until(job.stderr, b"\n").decode()
    host = re.escape(socket.gethostname())
    expected = rf"cohort: rank 1: {reason}; process (\d+) on host {host} waits for a debugger: gdb -p \1\n"
    found = re.fullmatch(expected, line)
    assert found, line
    return int(found[1])


@pytest.mark.parametrize(("action", "reason"), [("abort=5", ABORTED), (f"raise={signal.SIGABRT:d}", "Aborted")])
def test_a_frozen_rank_says_how_to_attach_and_is_no_deadlock(shell, action, reason):
    parts = scripted("1 init receive=1", f"1 init {action}")
    job = shell.start(MPIRUN, *parts, env={"COHORT_ABORT_DELAY": "forever"})
    assert waiting_process(job, reason) in shell.survivors()
    with pytest.raises(subprocess.TimeoutExpired):
        job.wait(3)
    job.terminate()
    assert job.wait(TIME_LIMIT) == 128 + signal.SIGTERM


def test_after_its_delay_the_abort_goes_ahead(shell):
    job = shell.start(MPIRUN, *scripted("1 init hang", "1 init abort=5"), env={"COHORT_ABORT_DELAY": "1"})
    waiting_process(job, ABORTED)
    assert job.communicate(timeout=TIME_LIMIT)[1] == f"cohort: rank 1: {ABORTED}\n".encode()
    assert job.returncode == 5


def test_a_debugger_can_break_on_an_abort_and_read_its_message(shell):
    if not shutil.which("gdb"):
        pytest.skip("gdb is not installed")
    first_argument = {"x86_64": "$rdi", "aarch64": "$x0"}[platform.machine()]
    commands = ["set breakpoint pending on", "break cohort_on_abort", "run", f"x/s {first_argument}"]
    options = [word for command in commands for word in ("-ex", command)]
    output = shell.run("gdb", "-nx", "-batch", "--readnever", *options, "--args", SCRIPTED, "init", "abort=5").stdout
    assert f'"{ABORTED}"' in output


def test_the_start_up_report_has_settings_bindings_and_addresses(shell):
    cpu = min(os.sched_getaffinity(0))
    environment = {"COHORT_STARTUP_REPORT": "on"}
    result = shell.run("taskset", "-c", cpu, MPIRUN, *scripted("2 init finalize psets"), env=environment)
    assert result.stderr.count("cohort: COHORT_STARTUP_REPORT=on (changed)\n") == 1
    assert result.stderr.count("cohort: COHORT_SINGLE_COPY=on\n") == 1
    line = rf"^cohort: rank (\d): process (\d+) on host \S+, CPUs {cpu}; shared memory at /proc/\2/fd/\d+$"
    assert sorted(rank for rank, _ in re.findall(line, result.stderr, re.MULTILINE)) == ["0", "1"]
