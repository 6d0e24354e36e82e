"""Ranks that cannot look into each other, and other limits that a system may set."""

import pytest
from launching import BUILD, MPIRUN, actors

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


def test_a_rank_under_another_user_id_says_so(shell, unshare):
    ranks, count, *program = actors("2 init finalize")
    result = shell.run(MPIRUN, ranks, count, "unshare", "--map-user=4242", *program)
    assert result.returncode != 0
    assert "runs as user 4242, but mpirun as user" in result.stderr


def test_a_low_limit_on_file_sizes_is_named(shell):
    result = shell.run("prlimit", "--fsize=500000", MPIRUN, *actors("2 init finalize"))
    assert result.returncode != 0
    assert "the limit on a file's size (ulimit -f) is 500000" in result.stderr
