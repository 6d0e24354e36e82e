"""The profiles of programs whose waits and traffic are known."""

import os
import re
from pathlib import Path

import pytest
from families import FAMILIES
from launching import BUILD, MPIRUN, SOURCE
from profiles import HERE, KNOWN, LATENESS, MILLISECOND, assert_fits_a_screen, is_about, place, profile_of


def assert_waited(profile, site, late_rank, cause, waiting_ranks):
    wait = profile.longest_wait(site)
    waiting = [rank for first, last in wait["waiting_ranks"] for rank in range(first, last + 1)]
    assert (wait["late_rank"], wait["cause"], waiting) == (late_rank, cause, waiting_ranks)
    assert is_about(wait["time"], LATENESS * len(waiting))
    assert wait["time"] <= site["waiting"] <= site["time"]


def test_a_receive_waits_for_a_late_sender(shell):
    profile = profile_of(shell, "-n", 2, KNOWN, "late-sender")
    where = place("early receive")
    assert_waited(profile, profile.site("MPI_Recv", where), 1, "late_sender", [0])
    assert is_about(profile["ranks"][0]["in_mpi"], LATENESS)
    assert is_about(profile["ranks"][1]["outside_mpi"], LATENESS)
    assert_fits_a_screen(profile.screen)
    assert re.search(
        rf"rank 1 kept others waiting .*\n.* rank 0 waited for it to send, in MPI_Recv at {where}\n", profile.screen
    )

    [receive], [send] = profile.calls(where), profile.calls(place("late send"))
    assert (receive["pid"], receive["args"]["waited_for"], send["pid"]) == (0, 1, 1)
    assert receive["ts"] < send["ts"] < receive["ts"] + receive["dur"]
    assert is_about(receive["dur"] * 1000, LATENESS)


def test_a_long_send_waits_for_a_late_receiver(shell):
    profile = profile_of(shell, "-n", 2, KNOWN, "late-receiver")
    assert_waited(profile, profile.site("MPI_Send", place("early send")), 1, "late_receiver", [0])
    assert "late_receives" in profile.findings()


@pytest.mark.parametrize("oversubscribed", ["on", "off"])
def test_a_collective_waits_for_its_late_member_and_not_for_those_between(shell, oversubscribed):
    profile = profile_of(shell, "-n", 5, KNOWN, "late-members", env={"COHORT_OVERSUBSCRIBED": oversubscribed})
    for name, late in ("allreduce", 3), ("barrier", 1), ("bcast", 2):
        site = profile.site(f"MPI_{name.title()}", place(name))
        assert site["calls"] == 5
        assert_waited(profile, site, late, "late_member", [rank for rank in range(5) if rank != late])


def test_repeated_long_collectives_wait_for_their_late_member(shell):
    profile = profile_of(shell, "-n", 4, KNOWN, "late-again-and-again")
    assert_waited(profile, profile.site("MPI_Allreduce", place("long allreduce")), 2, "late_member", [0, 1, 3])


def test_a_short_send_that_finds_no_room_waits_for_its_receiver(shell):
    profile = profile_of(shell, "-n", 2, KNOWN, "flood")
    assert_waited(profile, profile.site("MPI_Send", place("flood")), 1, "late_receiver", [0])


def test_messages_and_bytes_are_exact(shell):
    profile = profile_of(shell, "-n", 3, KNOWN, "traffic")
    sent = [row[:4] for row in profile["traffic"] if row[2]]
    assert sent == [[0, 1, 11, 71000], [1, 2, 21, 72000], [2, 0, 31, 73000]]
    assert profile["message_sizes"] == [
        {"least": 64, "most": 127, "messages": 60, "bytes": 6000},
        {"least": 65536, "most": 131071, "messages": 3, "bytes": 210000},
    ]
    site = profile.site("MPI_Isend", place("short sends"))
    assert (site["calls"], site["bytes_sent"]) == (60, 6000)
    assert "Messages: 63 (211 KiB) point to point" in profile.screen
    assert "by size: 95% under 256 B, 5% from 64 KiB\n" in profile.screen


def test_reads_and_writes_are_exact(shell):
    profile = profile_of(shell, "-n", 2, KNOWN, "files")
    for rank in profile["ranks"]:
        assert [rank[kind][figure] for kind in ("writes", "reads") for figure in ("operations", "bytes")] == [
            3,
            12288,
            1,
            1000,
        ]
    assert profile.site("MPI_File_write_at", place("write"))["calls"] == 6
    assert re.search("Files: 2 reads of 1.95 KiB in all took .*; 6 writes of 24.0 KiB", profile.screen)


def test_pcontrol_leaves_out_calls_messages_and_time(shell):
    profile = profile_of(shell, "-n", 2, KNOWN, "paused")
    assert profile.site("MPI_Sendrecv_replace", place("paused"))["calls"] == len(profile.calls(place("paused"))) == 6
    assert [row[2] for row in profile["traffic"]] == [3, 3]
    for rank in profile["ranks"]:
        assert rank["end"] - rank["start"] - rank["recorded"] >= 500 * MILLISECOND


def test_a_full_trace_keeps_the_longest_calls_and_says_what_it_dropped(shell):
    profile = profile_of(shell, "-n", 2, KNOWN, "many-calls", env={"COHORT_PROFILE_EVENTS": "1K"})
    assert profile.site("MPI_Sendrecv_replace", place("many"))["calls"] == 120_000
    trace = profile["trace"]
    assert len(profile.calls()) == trace["events"] <= 1024
    assert trace["events"] + trace["dropped_events"] == sum(site["calls"] for site in profile["sites"])
    assert len(profile.calls(place("early receive"))) == 1
    assert f"dropped {trace['dropped_events']:,}" in profile.screen
    assert profile.trace()["otherData"] == trace


def test_ranks_on_one_cpu_are_pointed_out(shell):
    cpu = min(os.sched_getaffinity(0))
    screen = shell.run("taskset", "-c", cpu, MPIRUN, "--profile", "-n", 2, KNOWN, "traffic").stderr
    assert "Shared cores: ranks 0-1 had 1 CPU among them" in screen


def test_the_example_is_unbalanced(shell):
    shell.output(BUILD / "bin/mpicc", "-g", SOURCE / "examples/unbalanced.c", "-o", "unbalanced")
    profile = profile_of(shell, "-n", 4, "./unbalanced")
    assert "imbalance" in profile.findings()
    assert max(profile["ranks"], key=lambda rank: rank["waited_for"])["rank"] == 3
    places = set(re.findall(r"unbalanced\.c:\d+", (SOURCE / "docs/analysis.md").read_text()))
    assert places
    assert places <= {Path(site["place"]).name for site in profile["sites"]}


@pytest.mark.skipif(not (BUILD / "bin/mpifort").exists(), reason="the Fortran binding is not built")
def test_a_fortran_program_gets_its_own_lines(shell):
    shell.output(BUILD / "bin/mpifort", "-g", HERE / "lines.f90", "-o", "lines")
    profile = profile_of(shell, "-n", 2, "./lines")
    for name in "barrier", "allreduce":
        assert profile.site(f"MPI_{name.title()}", place(name, "lines.f90"))["calls"] == 2


@pytest.mark.parametrize("optimization", ["-O0", pytest.param("-O2", marks=pytest.mark.slow)])
def test_a_cpp_program_gets_its_own_lines_and_not_the_headers(shell, optimization):
    source = SOURCE / "examples/heat.cpp"
    shell.output(BUILD / "bin/mpicxx", "-std=c++20", "-g", optimization, source, "-o", "heat")
    profile = profile_of(shell, "-n", 2, "./heat")
    [line] = [number for number, text in enumerate(source.read_text().splitlines(), 1) if "wait_all" in text]
    assert profile.site("MPI_Wait", f"heat.cpp:{line}")["calls"] == 400
    assert {Path(site["place"]).name.partition(":")[0] for site in profile["sites"]} == {"heat.cpp"}


def test_a_program_gets_its_own_lines_through_a_wrapper_whose_frame_shrinks(shell):
    profile = profile_of(shell, "-n", 2, KNOWN, "shrinking-wrapper")
    for name in "large frame", "small frame":
        assert profile.site("MPI_Exscan", place(name))["calls"] == 2


@pytest.mark.unsanitized("another MPI's compiler does not link the sanitizers' runtime")
@pytest.mark.parametrize("family", FAMILIES)
def test_a_binary_for_another_mpi_gets_its_own_lines(shell, family):
    program = family.compile("mpicc", HERE / "known.c", shell.directory / "foreign", "-g")
    profile = profile_of(shell, "-n", 2, program, "late-sender")
    assert_waited(profile, profile.site("MPI_Recv", place("early receive")), 1, "late_sender", [0])
