"""On several hosts, mpirun says of a job that hangs what it says on one."""

import time

import pytest
from cluster import LONG_WAITS, MPIRUN, finish
from hangs import DEADLOCKS, DEADLOCKS_IN_COLLECTIVES, SLOW, STALL, lines_of, report_in
from launching import read_until

USUAL = ["cycle", "cycle_beside_busy_rank", "cycle_on_two_threads", "finalized_session", "message_to_exited_rank"]
USUAL += ["slow_wildcard", "slow_peer_of_second_thread", "slow_in_second_session"]
# Collectives use flags only within a host.
OTHERS = sorted((DEADLOCKS | SLOW).keys() - {*USUAL, "absent_from_flags"})
BATCHES = [pytest.param(OTHERS[start::5], id=f"others-{start}", marks=pytest.mark.slow) for start in range(5)]


def start(hosts, ranks, scenario):
    placement = ["--host", "birch:2,cedar:2,ash:2", "--map-by", "node", "-n", ranks]
    return hosts.start(MPIRUN, *placement, "-wdir", hosts.folder, "env", "DAWDLE_SECONDS=9", LONG_WAITS, scenario)


@pytest.mark.parametrize("scenarios", [pytest.param(USUAL, id="usual"), *BATCHES])
def test_deadlocks_are_reported_as_on_one_host_and_slow_jobs_left_alone(hosts, scenarios):
    """The scenarios mostly sleep, so several run at once."""
    jobs = {name: start(hosts, SLOW.get(name) or DEADLOCKS[name][0], name) for name in scenarios}
    for name, job in jobs.items():
        result = finish(job)
        expected = (0, []) if name in SLOW else (123, lines_of(DEADLOCKS[name][1]))
        if name.endswith("lock_never_released"):  # A lock on another host is asked for with a message.
            expected[1].append("  waits for a message from rank 0 in a one-sided operation on a window")
        assert (result.returncode, report_in(result.stderr.encode())) == expected, name


@pytest.mark.slow
@pytest.mark.parametrize("scenario", DEADLOCKS_IN_COLLECTIVES)
def test_a_deadlock_in_a_collective_is_reported_as_on_one_host(hosts, scenario):
    ranks, calls = DEADLOCKS_IN_COLLECTIVES[scenario]
    result = finish(start(hosts, ranks, scenario))
    report = [line for line in report_in(result.stderr.encode()) if not line.startswith(" ")]
    assert (result.returncode, report) == (123, ["deadlock: ranks 0-1 can never go on", *calls])


@pytest.mark.slow
def test_ranks_are_described_once_beside_a_quiet_thread_and_never_beside_one_that_computes(hosts):
    computing = start(hosts, 2, "cycle_beside_computing_thread")
    sleeping = start(hosts, 2, "cycle_beside_sleeping_thread")
    assert report_in(read_until(sleeping.stderr, b"may yet call MPI\n")) == lines_of(STALL)
    time.sleep(5)
    (hosts.folder / "go").touch()
    assert [(result.returncode, result.stderr) for result in map(finish, (computing, sleeping))] == [(0, "")] * 2
