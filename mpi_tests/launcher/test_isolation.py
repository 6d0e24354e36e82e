"""Ranks that cannot look into each other, and other limits that a system may set."""

import signal
import subprocess
import time
from pathlib import Path

import pytest
from launching import BUILD, MPIRUN, SCRIPTED, TIME_LIMIT, read_until, scripted

DELIVERY = [BUILD / "mpi_tests/p2p/p2p_tests", "-#", "[#delivery_test]"]
SHARED_WINDOW = [BUILD / "mpi_tests/rma/window_as_first_call", "world"]


@pytest.fixture
def unshare(shell):
    words = ["unshare", "--map-current-user"]
    if shell.run(*words, "true").returncode != 0:
        pytest.skip("user namespaces are not allowed")
    return words


@pytest.mark.parametrize("program", [DELIVERY, SHARED_WINDOW], ids=["messages", "window"])
@pytest.mark.parametrize("apart", ["each user", "each process", "all from /proc"])
def test_ranks_share_memory_where_proc_is_closed_to_them(shell, unshare, apart, program):
    own_processes = [*unshare, "--pid", "--fork"]
    around_job, around_rank = {
        "each user": ([], unshare),
        "each process": ([], own_processes),
        "all from /proc": (own_processes, []),
    }[apart]
    shell.output(*around_job, MPIRUN, "-n", 2, *around_rank, *program)


def start_pair(shell, around_rank, receiver, **options):
    """Rank 0 makes its first contact with rank 1 when its input ends."""
    sender = ["-n", 1, *around_rank, SCRIPTED, "init", "read", "send=1", "finalize"]
    job = shell.start(
        MPIRUN, *sender, ":", "-n", 1, *around_rank, SCRIPTED, *receiver.split(), stdin=subprocess.PIPE, **options
    )
    read_until(job.stderr, b"ready\n")
    return job


def expect_failure(job, reason):
    errors = job.communicate(timeout=TIME_LIMIT)[1].decode()
    assert f"rank 0 cannot reach rank 1 through shared memory: {reason}" in errors
    assert job.returncode != 0


def test_a_live_rank_whose_memory_cannot_be_attached_does_not_pass_for_one_that_has_exited(shell):
    expect_failure(start_pair(shell, [], "init close_shared_memory ready receive=0 finalize"), "it ")


def test_waiting_for_a_descriptor_has_a_time_limit(shell, unshare):
    job = start_pair(shell, unshare, f"init ready raise={signal.SIGSTOP:d}", env={"COHORT_NETWORK_TIMEOUT": "1"})
    deadline = time.monotonic() + TIME_LIMIT
    while not any(") T " in Path(f"/proc/{process}/stat").read_text() for process in shell.survivors()):
        assert time.monotonic() < deadline
    expect_failure(job, "it has not handed over its memory for 1 s (COHORT_NETWORK_TIMEOUT)")


def test_a_rank_under_another_user_id_says_so(shell, unshare):
    ranks, count, *program = scripted("2 init finalize")
    result = shell.run(MPIRUN, ranks, count, "unshare", "--map-user=4242", *program)
    assert result.returncode != 0
    assert "runs as user 4242, but mpirun as user" in result.stderr


def test_a_low_limit_on_file_sizes_is_named(shell):
    result = shell.run("prlimit", "--fsize=500000", MPIRUN, *scripted("2 init finalize"))
    assert result.returncode != 0
    assert "the limit on a file's size (ulimit -f) is 500000" in result.stderr
