"""With checks, each misuse ends the job with the ranks and lines of both sides. A correct program says nothing."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from cluster import BUILD, MPIRUN, TIME_LIMIT, Cluster, Unavailable

MISUSE = BUILD / "mpi_tests/check/misuse"
SOURCE = Path(__file__).with_name("misuse.cpp").read_text().splitlines()
FAILED_CHECK, DEADLOCK = 122, 123
CHECK = {"COHORT_CHECK": "on"}

ON_WORLD = "on MPI_COMM_WORLD differ:"
STRUCT = "a derived datatype of 8 bytes"
REPORTS = {
    "other_collective": f"rank 2: check: the collectives {ON_WORLD} rank 1 calls MPI_Bcast at <bcast>, "
    "but rank 2 calls MPI_Barrier at <barrier>",
    "other_order": f"rank 2: check: the collectives {ON_WORLD} rank 1 calls MPI_Ibarrier at <ibarrier>, "
    "but rank 2 calls MPI_Barrier at <early barrier>",
    "missing_collective": f"rank 2: check: the collectives {ON_WORLD} rank 1 calls MPI_Reduce at <reduce>, "
    "but rank 2 calls MPI_Finalize at <finalize>",
    "other_root": f"rank 2: check: the roots of a collective {ON_WORLD} rank 1 calls MPI_Bcast at <root> with root 0, "
    "but rank 2 calls MPI_Bcast at <root> with root 1",
    "other_operation": f"rank 2: check: the operations of a collective {ON_WORLD} rank 1 calls MPI_Iallreduce at <op> "
    "with MPI_SUM, but rank 2 calls MPI_Iallreduce at <op> with MPI_MAX",
    "other_type_in_collective": f"rank 2: check: the types or counts of a collective {ON_WORLD} rank 1 calls "
    "MPI_Allreduce at <allreduce> with 2 of MPI_INT, but rank 2 calls MPI_Allreduce at <allreduce> with 2 of MPI_FLOAT",
    "other_count_in_block": f"rank 0: check: the types or counts of a collective {ON_WORLD} rank 2 calls MPI_Gatherv_c "
    "at <gatherv> and sends 1 of MPI_INT to rank 0, but rank 0 calls MPI_Gatherv_c at <gatherv> and expects 2 of "
    "MPI_INT",
    "other_operation_between_groups": "rank 2: check: the operations of a collective on inter differ: rank 1 calls "
    "MPI_Allreduce at <between> with MPI_SUM, but rank 2 calls MPI_Allreduce at <between> with MPI_MAX",
    "changed_contribution": "rank 1: check: the buffer of MPI_Iallreduce at <iallreduce> was changed before MPI_Wait "
    "at <wait> completed it",
    "overlap_within_call": "rank 0: check: the two buffers of MPI_Sendrecv at <sendrecv> overlap",
    "only_probed": "rank 2: check: the message of MPI_Mprobe at <mprobe> has never been received",
    "other_type": "rank 1: check: the types of a message with tag 5 differ: rank 0 sends 3 of MPI_INT in MPI_Send at "
    "<send>, but rank 1 receives 4 of MPI_FLOAT in MPI_Recv at <receive>",
    "other_order_of_types": f"rank 1: check: the types of a message with tag 5 differ: rank 0 sends 2 of {STRUCT} in "
    f"MPI_Bsend at <bsend>, but rank 1 receives 2 of {STRUCT} in MPI_Irecv at <irecv>",
    "other_type_when_posted": "rank 1: check: the types of a message with tag 5 differ: rank 0 sends 3 of MPI_INT in "
    "MPI_Ssend at <ssend>, but rank 1 receives 3 of MPI_UNSIGNED in MPI_Irecv at <posted>",
    "changed_buffer": "rank 0: check: the buffer of MPI_Start at <start> was changed before MPI_Waitany at <waitany> "
    "completed it",
    "overlapping_receives": "rank 0: check: the buffer of MPI_Recv at <second> overlaps that of MPI_Irecv at <first>, "
    "which has not been completed",
    "early_ready_send": "rank 1: check: rank 0 has sent a message with tag 5 in MPI_Rsend at <rsend>, but rank 1 has "
    "posted no receive for it",
    "never_received": "rank 2: check: rank 2 finalizes without having received the 3 of MPI_INT that rank 0 has sent "
    "it with tag 5 in MPI_Bsend at <lost>",
    "never_completed": "rank 1: check: the request of MPI_Irecv at <forgotten> has never been completed",
}


def with_named_lines(text):
    return re.sub(r"\S*misuse\.cpp:(\d+)", lambda match: SOURCE[int(match[1]) - 1].rpartition("// ")[2], text)


def run(*command, env=CHECK):
    result = subprocess.run(
        list(map(str, command)), env=os.environ | env, capture_output=True, text=True, timeout=TIME_LIMIT
    )
    return result.returncode, with_named_lines(result.stderr)


@pytest.mark.parametrize("scenario", REPORTS)
def test_a_misuse_is_reported_with_both_sides(scenario):
    assert run(MPIRUN, "-n", 3, MISUSE, scenario) == (FAILED_CHECK, f"cohort: {REPORTS[scenario]}\n")


def test_a_program_that_relies_on_buffering_is_stuck_only_when_it_is_checked():
    assert run(MPIRUN, "-n", 3, MISUSE, "relies_on_buffering", env={}) == (0, "")
    status, report = run(MPIRUN, "-n", 3, MISUSE, "relies_on_buffering")
    assert status == DEADLOCK
    assert "relies on buffering" in report
    assert "ranks 0-1: in MPI_Send at <unsafe>" in report
    assert "rank 2: in MPI_Finalize at <finalize>" in report


@pytest.mark.unsanitized("Clang and its sanitizers do not give a variable's place from the top of its frame")
def test_a_buffer_that_overruns_a_local_variable_is_reported():
    report = "the buffer of MPI_Gather at <gather> is 3 of MPI_INT, or 12 bytes, but it has only 8 of the variable sums"
    assert run(MPIRUN, "-n", 3, MISUSE, "short_variable") == (FAILED_CHECK, f"cohort: rank 0: check: {report}\n")


def test_leaked_handles_are_only_listed():
    listed = "cohort: ranks 0-2: check: 3 handles from MPI_Comm_dup at <dup> were never freed\n"
    assert run(MPIRUN, "-n", 3, MISUSE, "leaks") == (0, listed)


@pytest.mark.parametrize(("ranks", "scenario"), [(1, "correct"), (3, "correct"), (1, "survives_exception")])
def test_a_correct_program_gets_no_report(ranks, scenario):
    assert run(MPIRUN, "-n", ranks, MISUSE, scenario) == (0, "")


def test_variables_that_share_their_memory_get_no_report():
    assert run(MPIRUN, "-n", 1, MISUSE.with_name("shared_slots")) == (0, "")


@pytest.mark.parametrize("scenario", ["other_root", "other_type", "never_received"])
def test_a_misuse_is_reported_across_hosts(scenario):
    try:
        with Cluster(3) as hosts:
            result = hosts.run(*hosts.mpirun(3), MISUSE, scenario, env=CHECK)
    except Unavailable as reason:
        pytest.skip(str(reason))
    assert (result.returncode, with_named_lines(result.stderr)) == (FAILED_CHECK, f"cohort: {REPORTS[scenario]}\n")
