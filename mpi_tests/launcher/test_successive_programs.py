"""Ranks that run several MPI programs, or programs that start MPI in different ways."""

import os
import shutil

import pytest
from launching import MPIRUN, SCRIPTED, scripted

CPU = min(os.sched_getaffinity(0))  # A singleton's universe is its CPUs.


def scripts(*parts):
    """mpirun's arguments for parts such as "2 psets; meet=2": so many ranks that run those programs in turn."""
    words = []
    for part in parts:
        ranks, programs = part.split(maxsplit=1)
        script = " && ".join(f'"$0" {actions}' for actions in programs.split(";"))
        words += [":", "-n", ranks, "sh", "-c", script, SCRIPTED]
    return words[1:]


@pytest.mark.racy
@pytest.mark.parametrize(
    "parts",
    [
        ["3 meet=3; meet=3; meet=3"],
        ["1 meet=2; meet=2", "1 meet=2 nap=300; meet=2"],
        ["1 init finalize; meet=2", "1 init finalize; nap=300 meet=2"],
        ["1 psets; meet=2", "1 nap=300 psets; meet=2"],
        ["1 meet=2; init finalize", "1 meet=2 nap=300; init finalize"],
        ["2 init finalize; init sum finalize", "2 init finalize nap=300; init sum finalize"],
        ["2 init finalize; init sum finalize", "1 init finalize nap=300; nap=300 init sum finalize"],
        ["1 psets; init sum finalize", *(f"1 psets nap=300; nap={nap} init sum finalize" for nap in (200, 600))],
    ],
    ids=" : ".join,
)
def test_each_program_connects_to_the_same_program_of_other_ranks_and_not_to_an_earlier_one(shell, parts):
    shell.output(MPIRUN, *scripts(*parts))


@pytest.mark.parametrize(("ahead", "behind"), [(1, 1), (2, 4)])
def test_ranks_may_run_different_numbers_of_programs(shell, ahead, behind):
    meet = f"meet={ahead + behind}"
    # The others start once the last programs of the first ranks have published their addresses.
    first = f'"$0" meet={ahead} && "$0" psets {meet} | {{ read line; touch started$PMIX_RANK; cat; }}'
    others = f'until [ $(ls | wc -l) = {ahead} ]; do sleep 0.05; done; "$0" {meet}'
    shell.output(MPIRUN, "-n", ahead, "sh", "-c", first, SCRIPTED, ":", "-n", behind, "sh", "-c", others, SCRIPTED)


def test_waiting_for_a_rank_that_runs_no_further_program_is_a_deadlock(shell):
    result = shell.run(MPIRUN, *scripts("1 meet=2; meet=2", "1 meet=2"))
    assert result.stderr.startswith("cohort: deadlock: rank 0 can never go on\n")


@pytest.mark.parametrize(
    "actions", ["init nested sum finalize", "init nested=1 sum finalize", "init sum finalize nested"]
)
def test_a_program_that_a_rank_runs_is_a_singleton(shell, actions):
    output = shell.output(
        MPIRUN, *scripted(f"2 {actions}"), env={"NESTED": f"taskset -c {CPU} {SCRIPTED} init place finalize"}
    )
    assert sorted(output.splitlines()) == ["rank 0 program 0 universe 1"] * 2 + ["sum 1"]


def test_a_program_that_a_rank_runs_in_the_background_is_a_singleton(shell):
    for name in "cue", "done":
        os.mkfifo(shell.directory / name)
    orphan = f"( (read go <cue; taskset -c {CPU} {SCRIPTED} init place finalize >done) & ); echo >cue; cat done"
    output = shell.output(MPIRUN, *scripted("1 init nested finalize", "1 init finalize"), env={"NESTED": orphan})
    assert output == "rank 0 program 0 universe 1\n"


def test_two_programs_side_by_side_as_one_rank_are_refused(shell):
    script = '"$0" session say hang | { read said; "$0" session; }'
    result = shell.run(MPIRUN, "-n", 1, "sh", "-c", script, SCRIPTED)
    assert result.stderr == (
        "cohort: rank 0: a second program, scripted, started MPI as this rank before the first had finalized; "
        "start it with an mpirun of its own\n"
    )
    assert result.returncode != 0
    assert shell.survivors() == []


@pytest.mark.unsanitized("LeakSanitizer does not work under a debugger")
@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_a_debugger_may_kill_the_program_and_run_it_again(shell):
    # PMIx takes a second to report the loss of the first run, and the second must then have time to hear of it.
    steps = ["set breakpoint pending on", "break PMPI_Barrier", "run", "kill", "shell sleep 2", "run", "continue"]
    gdb = ["gdb", "-nx", "-batch", *(word for step in steps for word in ("-ex", step)), "--args"]
    output = shell.output(MPIRUN, "-n", 2, *gdb, SCRIPTED, "init", "barrier", "nap=1000", "sum", "finalize")
    assert "sum 1\n" in output


@pytest.mark.parametrize(
    "parts", [("1 init", "1 nap=300 psets"), ("1 nap=300 init", "1 psets")], ids=["during", "before"]
)
def test_mpi_init_says_that_a_rank_has_used_only_sessions(shell, parts):
    result = shell.run(MPIRUN, *scripted(*parts))
    assert result.stderr == (
        "cohort: rank 0: MPI_Init: rank 1 has ended without calling MPI_Init, which needs every rank (MPI_ERR_OTHER)\n"
    )
    assert result.returncode != 0


def test_a_program_that_is_killed_while_it_connects_does_not_crash_mpirun(shell):
    """The server is stopped meanwhile, so that it answers a connection which has gone."""
    script = 'kill -STOP $PPID; timeout --foreground -s KILL 1 "$0" init; kill -CONT $PPID; "$0" init say finalize'
    result = shell.run(MPIRUN, "-n", 1, "sh", "-c", script, SCRIPTED, env={"MALLOC_PERTURB_": "153"})
    assert (result.returncode, result.stdout) == (0, "said\n")
