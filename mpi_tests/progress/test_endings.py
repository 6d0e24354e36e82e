"""The progress thread changes nothing about how a job ends, and its counter shows whether it has worked."""

import re
import subprocess
import sys

import pytest
from launching import BUILD, MPIRUN, SOURCE, TIME_LIMIT, Shell

PROGRAM = BUILD / "mpi_tests/progress/progress_tests"
LAUNCHERS = {"shm": [MPIRUN, "-n", 2], "ofi": [sys.executable, SOURCE / "mpi_tests/hosts/cluster.py", "ofi", 2]}
SKIPPED = 77

# For each job, the program's arguments and its settings.
JOBS = {
    "deadlock": (["[deadlock]"], {}),
    "slow": (["[slow]"], {}),
    "exit": (["[exit]"], {}),
    "counters": (["[work]"], {"COHORT_TUNE_PRINT_COUNTERS": "1"}),
    "counters when off": (["[off]"], {"COHORT_TUNE_PRINT_COUNTERS": "1", "COHORT_ASYNC_PROGRESS": "off"}),
}


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """They mostly sleep, so they all run at once."""
    shell = Shell(tmp_path_factory.mktemp("jobs"))
    yield {
        (name, transport): shell.start(*launcher, PROGRAM, *arguments, env=settings, stderr=subprocess.STDOUT)
        for name, (arguments, settings) in JOBS.items()
        for transport, launcher in LAUNCHERS.items()
    }
    shell.kill_survivors()


@pytest.fixture(params=LAUNCHERS)
def output_of(request, jobs):
    """Gives the output of a job that must end with a certain status."""

    def output(name, status):
        job = jobs[name, request.param]
        text = job.communicate(timeout=TIME_LIMIT)[0].decode()
        if job.returncode == SKIPPED:
            pytest.skip(text)
        assert job.returncode == status, text
        return text

    return output


def wakeups_in(output):
    return [int(count) for count in re.findall(r"progress_thread_wakeups\D+(\d+)", output)]


def test_a_deadlock_is_reported_after_the_thread_has_worked(output_of):
    assert "deadlock: ranks 0-1 can never go on" in output_of("deadlock", 123)


def test_a_rank_that_is_away_is_not_taken_for_deadlocked_when_its_thread_sleeps(output_of):
    assert "deadlock" not in output_of("slow", 0)


def test_exit_does_not_wait_for_the_thread_to_run_out_of_work(output_of):
    assert "exited with status 3 without finalizing MPI" in output_of("exit", 3)


def test_each_rank_counts_the_wakeups_of_its_thread(output_of):
    assert [count > 0 for count in wakeups_in(output_of("counters", 0))] == [True, True]


def test_no_wakeup_is_counted_with_the_thread_turned_off(output_of):
    assert wakeups_in(output_of("counters when off", 0)) == [0, 0]
