"""Running out of descriptors, processes or memory, at whatever point, ends the job with the name of the limit."""

import itertools
import os

import pytest
from launching import BUILD, MPIRUN, scripted

pytestmark = pytest.mark.unsanitized("sanitizers need descriptors, threads and memory themselves")

WORK = "init sum finalize"


def raise_until_it_works(shell, limits, command_for, complaint_for):
    for limit in limits:
        result = shell.run(*command_for(limit))
        assert shell.survivors() == []
        if result.returncode == 0:
            assert (result.stdout, result.stderr) == ("sum 1\n", "")
            assert limit != limits[0], "nothing ran out"
            return
        assert result.returncode < 128, result.stderr
        assert complaint_for(limit) in result.stderr
    pytest.fail("the highest limit was too low")


def test_ranks_that_run_out_of_descriptors_name_the_limit(shell):
    raise_until_it_works(
        shell,
        [0, *range(5, 30)],
        lambda spare: [MPIRUN, *scripted(f"2 use_up_files={spare} {WORK}")],
        lambda _: "Too many open files (ulimit -n is 64)",
    )


def test_a_job_that_runs_out_of_processes_names_the_limit(shell):
    # Root has no such limit, and in a namespace of its own a user's other processes do not count.
    as_user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.getuid() == 0 else []
    alone = [*as_user, "unshare", "--map-current-user", "env", "--chdir=/"]
    if shell.run(*alone, MPIRUN, "true").returncode != 0:
        pytest.skip("an ordinary user cannot run this build in a namespace")
    raise_until_it_works(
        shell,
        range(1, 30),
        lambda processes: [*alone, "prlimit", f"--nproc={processes}", MPIRUN, *scripted(f"2 {WORK}")],
        lambda processes: f"too many processes and threads, or too little memory (ulimit -u is {processes}",
    )


@pytest.mark.parametrize("limited", ["mpirun", "ranks"])
def test_a_job_that_runs_out_of_address_space_names_the_limit(shell, limited):
    def command(mebibytes):
        limit = ["prlimit", f"--as={mebibytes << 20}", f"--stack={64 << 20}"]  # Each thread then takes 64 MiB.
        option, ranks, *program = scripted(f"2 {WORK}")
        return (
            [*limit, MPIRUN, option, ranks, *program]
            if limited == "mpirun"
            else [MPIRUN, option, ranks, *limit, *program]
        )

    raise_until_it_works(shell, range(64, 1024, 64), command, lambda mebibytes: f"ulimit -v is {mebibytes << 10}")


@pytest.mark.parametrize("actions", ["use_up_memory init", "use_up_memory session", "init use_up_memory meet=2"])
def test_ranks_with_no_memory_at_all_say_so(shell, actions):
    result = shell.run(MPIRUN, *scripted(f"2 {actions}"))
    assert result.stderr.splitlines()[0].endswith("out of memory (MPI_ERR_NO_MEM)")
    assert 0 < result.returncode < 128


@pytest.mark.parametrize(
    ("call", "ranks", "transport"), [("reduce_scatter", 5, "shm"), ("sendrecv", 3, "shm"), ("late_message", 2, "ofi")]
)
def test_no_failed_allocation_leaves_a_message_in_flight_to_freed_memory(shell, call, ranks, transport):
    environment = {
        "COHORT_TRANSPORT": transport,
        "COHORT_INTERFACE": "lo",
        "COHORT_OVERSUBSCRIBED": "off",
        "COHORT_TUNE_COLL_RING_BYTES": "1G",
    }
    for failing in itertools.count(1):
        program = [BUILD / "mpi_tests/launcher/failing_allocation", call, failing]
        result = shell.run(MPIRUN, "-n", ranks, *program, env=environment)
        if result.stdout == "spared\n":
            break
        assert result.returncode == 0 or result.stderr.endswith("(MPI_ERR_NO_MEM)\n"), (failing, result.stderr)
    assert result.returncode == 0
    assert failing > 1 or call == "late_message"
