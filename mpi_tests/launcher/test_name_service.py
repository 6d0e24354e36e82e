"""Names that one job publishes and another looks up."""

import os
import signal
import subprocess

import pytest
from launching import MPIRUN, SCRIPTED, TIME_LIMIT, read_until, scripted

NOBODY = 65534


def start_publisher(shell, actions):
    """It goes on from "read" when its input ends."""
    publisher = shell.start(SCRIPTED, *actions.split(), stdin=subprocess.PIPE)
    read_until(publisher.stderr, b"ready\n")
    return publisher


def end(publisher):
    publisher.communicate(timeout=TIME_LIMIT)
    assert publisher.returncode == 0


def expect_error(shell, actions, error_class, reason):
    result = shell.run(SCRIPTED, *actions.split())
    assert result.returncode != 0
    assert error_class in result.stderr
    assert reason in result.stderr


def expect_no_name(shell, before=""):
    expect_error(shell, f"init {before} look_up", "MPI_ERR_NAME", "no process of this user on host")


def test_another_job_finds_a_name_even_while_its_publisher_is_stopped(shell):
    publisher = start_publisher(shell, "init publish=7 ready read finalize")
    publisher.send_signal(signal.SIGSTOP)
    assert shell.output(MPIRUN, *scripted("2 init look_up finalize")) == "7\n7\n"
    expect_error(shell, "init publish=8", "MPI_ERR_SERVICE", f"process {publisher.pid} has published the name")
    publisher.send_signal(signal.SIGCONT)
    end(publisher)


def test_a_name_goes_when_its_publisher_finalizes(shell):
    publisher = start_publisher(shell, "init publish=7 finalize ready read")
    expect_no_name(shell)
    end(publisher)


def test_a_name_goes_when_its_publisher_is_killed_though_a_forked_child_lives(shell):
    publisher = start_publisher(shell, "init publish=7 fork_reader ready read")
    assert shell.output(SCRIPTED, "init", "look_up", "finalize") == "7\n"
    publisher.kill()
    publisher.wait(TIME_LIMIT)
    expect_no_name(shell)
    assert shell.output(SCRIPTED, "init", "publish=8", "look_up", "finalize") == "8\n"
    publisher.communicate(timeout=TIME_LIMIT)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run a process as another user")
@pytest.mark.parametrize(("owner", "other"), [(0, NOBODY), (NOBODY, 0)])
def test_each_user_has_names_of_their_own(shell, owner, other):
    publisher = start_publisher(shell, f"init user={owner} publish=7 ready read finalize")
    expect_no_name(shell, f"user={other}")
    assert shell.output(SCRIPTED, "init", f"user={other}", "publish=8", "look_up", "finalize") == "8\n"
    assert shell.output(SCRIPTED, "init", f"user={owner}", "look_up", "finalize") == "7\n"
    end(publisher)


def test_a_process_that_others_cannot_inspect_is_told_so(shell):
    expect_error(shell, "init undumpable publish=7", "MPI_ERR_SERVICE", "not dumpable")


def test_one_of_many_ranks_gets_a_name_that_all_publish_at_once(shell):
    job = scripted("48 init barrier publish=7 barrier look_up barrier finalize")
    assert shell.output(MPIRUN, *job, env={"COHORT_INITIAL_ERRHANDLER": "mpi_errors_return"}) == "7\n" * 48
