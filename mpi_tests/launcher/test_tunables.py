"""A tunable changes the protocol or the algorithm, as the counters show, and never a result."""

import re

import pytest
from launching import BUILD, MPIRUN, scripted


def counters_of_transfer(shell, kibibytes, **tunables):
    environment = {f"COHORT_TUNE_{name}": value for name, value in {"PRINT_COUNTERS": "1", **tunables}.items()}
    result = shell.run(MPIRUN, *scripted(f"2 init transfer={kibibytes} finalize"), env=environment)
    assert result.returncode == 0, result.stderr
    lines = sorted(result.stderr.splitlines())
    assert [line.split(":")[1] for line in lines] == [" rank 0", " rank 1"]
    return [{name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line)} for line in lines]


def test_the_counters_show_how_a_long_message_went(shell):
    sender, receiver = counters_of_transfer(shell, 1024)
    assert (sender["rendezvous_sends"], sender["bytes_by_put"], sender["connections"]) == (1, 0, 1)
    assert (receiver["rendezvous_sends"], receiver["bytes_by_put"]) == (0, 1 << 20)
    assert receiver["unexpected_messages"] >= 1
    assert receiver["unexpected_bytes"] == 0


def test_a_message_within_the_staged_limit_is_read_where_its_sender_has_put_it(shell):
    for kibibytes, path in (33, "bytes_by_get"), (256, "bytes_by_get"), (257, "bytes_by_put"):
        assert counters_of_transfer(shell, kibibytes)[1][path] == kibibytes << 10
    assert counters_of_transfer(shell, 64, STAGED_LIMIT="0")[1]["bytes_by_put"] == 64 << 10


def test_the_eager_limit_decides_between_the_protocols(shell):
    assert counters_of_transfer(shell, 16)[0]["rendezvous_sends"] == 0
    sender, receiver = counters_of_transfer(shell, 16, EAGER_LIMIT="8K", STAGED_LIMIT="0")
    assert (sender["rendezvous_sends"], receiver["bytes_by_packets"]) == (1, 16 << 10)


def test_a_value_out_of_range_is_refused(shell):
    result = shell.run(MPIRUN, "echo", "started", env={"COHORT_TUNE_EAGER_LIMIT": "33K"})
    assert result.stderr == "cohort: COHORT_TUNE_EAGER_LIMIT is '33K', but must be 4K to 32K\n"
    assert (result.returncode, result.stdout) == (2, "")


@pytest.mark.parametrize("transport", ["shm", "ofi"])
@pytest.mark.parametrize("end", [0, 1], ids=["least", "most"])
@pytest.mark.parametrize("chapter", ["p2p", "coll", "rma", "io"])
def test_results_are_right_at_both_ends_of_every_range(shell, chapter, end, transport):
    table = shell.output(BUILD / "bin/cohort-info", "--markdown")
    ranges = re.findall(r"^\| `(COHORT_TUNE_\w+)` \| `\w+` \| (\w+) to (\w+) \|", table, re.MULTILINE)
    assert len(ranges) == table.count("| `COHORT_TUNE_")
    environment = {name: ends[end] for name, *ends in ranges} | {
        "COHORT_TRANSPORT": transport,
        "COHORT_INTERFACE": "lo",
    }
    result = shell.run(MPIRUN, "-n", 5, BUILD / f"mpi_tests/{chapter}/{chapter}_tests", env=environment)
    assert result.returncode == 0, result.stdout + result.stderr
