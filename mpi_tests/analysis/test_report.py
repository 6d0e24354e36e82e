"""What the report makes of made-up snapshots, whose figures are exact."""

import os
import re
import resource

import pytest
from launching import MPIRUN, SOURCE
from profiles import FILES, KNOWN, MILLISECOND, assert_fits_a_screen
from snapshots import HOSTILE, LATE_MEMBER, LATE_RECEIVER, NOBODY, SECOND, Rank, framed, hostile, report_on, solver


def in_mpi(time, module=b"solver", address=0x10):
    return [(b"MPI_Send", module, address, 1, time)]


def test_the_spread_of_times_names_its_ranks(shell):
    profile = report_on(
        shell, [Rank(rank, 3, sites=in_mpi(time * MILLISECOND)) for rank, time in enumerate([200, 600, 100])]
    )
    lines = [" ".join(line.split()) for line in profile.screen.splitlines()]
    assert "cohort: outside MPI 70% 700 ms 400 ms (rank 1) 900 ms (rank 2)" in lines
    assert "cohort: in MPI 30% 300 ms 100 ms (rank 2) 600 ms (rank 1)" in lines
    [site] = profile["sites"]
    assert (site["place"], site["calls"], site["most_rank"]) == ("solver+0x10", 3, 1)


def test_sites_of_one_function_and_place_are_merged(shell):
    sites = in_mpi(1, b"a/solver") + in_mpi(2, b"b/solver") + in_mpi(4, address=0x20)
    profile = report_on(shell, [Rank(0, 1, sites=sites)])
    assert [(site["place"], site["time"]) for site in profile["sites"]] == [("solver+0x20", 4), ("solver+0x10", 3)]


def test_places_are_addresses_without_libdw(shell):
    address = int(re.search(r"(\w+) T main$", shell.output("nm", KNOWN), re.MULTILINE)[1], 16) + 1
    ranks = [Rank(0, 1, sites=in_mpi(1, os.fsencode(KNOWN), address))]
    assert "known.c:" in report_on(shell, ranks)["sites"][0]["place"]
    (shell.directory / "libdw.so.1").touch()
    shell.environment["LD_LIBRARY_PATH"] = str(shell.directory)
    assert report_on(shell, ranks)["sites"][0]["place"] == f"known+{address:#x}"


def pair(first=(), second=()):
    return [Rank(0, 2, **dict(first)), Rank(1, 2, **dict(second))]


def waiting(time, cause):
    return {"sites": in_mpi(time), "waits": [(0, 1, cause, time)]}


@pytest.mark.parametrize(
    ("ranks", "findings"),
    [
        (pair(waiting(SECOND // 2, LATE_MEMBER)), {"imbalance"}),
        (pair(waiting(SECOND // 50, LATE_MEMBER)), set()),
        (pair({"sites": in_mpi(SECOND // 2)}), set()),
        (pair(waiting(SECOND // 5, LATE_RECEIVER)), {"late_receives"}),
        (pair(waiting(SECOND // 50, LATE_RECEIVER)), set()),
        (pair({"sizes": {8: 100_000}}), {"tiny_messages"}),
        (pair({"sizes": {8: 100_000}, "duration": 1000 * SECOND}), set()),
        (pair({"sizes": {8: 100_000, 4096: 100_000}}), set()),
        (pair({"cpus": 0b1}, {"cpus": 0b1}), {"shared_cores"}),
        (pair({"cpus": 0b1}, {"cpus": 0b1, "host": b"birch"}), set()),
        (pair({"cpus": 0b11}, {"cpus": 0b11}), set()),
        (pair({"cpus": 0b01}, {"cpus": 0b10}), set()),
    ],
)
def test_a_finding_is_made_only_where_the_data_shows_it(shell, ranks, findings):
    assert report_on(shell, ranks).findings() == findings


def test_what_is_missing_is_said(shell):
    ranks = [Rank(0, 8, uncounted=7), bytes(Rank(1, 8))[:-1], b"", Rank(3, 8, is_cut_short=True), Rank(4, 8)]
    profile = report_on(shell, ranks)
    assert profile["missing_ranks"] == [[1, 2], [5, 7]]
    for text in "No profile from ranks 1-2, 5-7: 1 damaged record", "before MPI_Finalize: rank 3.", "full: 7 calls":
        assert text in profile.screen


def test_clocks_are_aligned_by_samples_with_their_drift_or_else_by_real_time(shell):
    def rank(number, host, start, call_at, **clock):
        call = {"sites": in_mpi(1000), "events": [(call_at, 1000, 0, NOBODY)]}
        return Rank(number, 4, host=host, start=start * SECOND, duration=10 * SECOND, **call, **clock)

    fast = (900 * SECOND, 100 * SECOND, 910 * SECOND + 2 * MILLISECOND, 110 * SECOND)
    ranks = [
        rank(0, b"ash", 100, 5 * SECOND, to_real_time=5000 * SECOND),
        rank(1, b"birch", 900, 5 * SECOND + MILLISECOND, clock_samples=fast),
        rank(2, b"birch", 901, 4 * SECOND + MILLISECOND),
        rank(3, b"cedar", 40, 5 * SECOND, to_real_time=5060 * SECOND),
    ]
    profile = report_on(shell, ranks)
    assert [rank["clock"] for rank in profile["ranks"]] == ["same", "sampled", "sampled", "real_time"]
    assert [call["ts"] for call in profile.calls()] == pytest.approx([5e6] * 4, abs=0.01)


def test_the_fullest_report_fits_a_screen(shell):
    size = 100_000
    sites = [(b"MPI_Neighbor_alltoallw_init_c", b"long" * 50, address, 1 << 40, SECOND) for address in range(40)]
    full = {
        "program": b"p" * 63,
        "host": b"h" * 255,
        "cpus": 1,
        "is_cut_short": True,
        "sizes": {8: 1 << 40, 1 << 30: 1 << 20},
        "files": (1 << 40,) * 6,
        "dropped": 1 << 40,
        "uncounted": 1 << 40,
        "sites": sites,
        "waits": [(site, size - late, LATE_RECEIVER, SECOND) for site in range(3) for late in range(1, 6)],
    }
    ranks = [Rank(rank, size, **full) for rank in range(size - 1000, size - 10, 2)]
    profile = report_on(shell, [*ranks, Rank(size - 1, size, duration=100 * SECOND)])
    assert len(profile.findings()) == 4
    assert_fits_a_screen(profile.screen)


def test_names_stay_text_on_the_terminal_and_in_the_json(shell):
    profile = report_on(shell, hostile())
    assert_fits_a_screen(profile.screen)
    assert profile.screen.replace("\n", "").isprintable()
    assert r"\x1b[2J\xc2\x9b\xff\xe2\x80\xae" in profile.screen
    name = HOSTILE.decode(errors="replace")
    assert profile["ranks"][0]["host"] == name
    assert profile.calls()[0]["args"]["place"] == f"{name}+0x10"


def test_a_failed_write_leaves_the_earlier_file_as_it_was(shell):
    earlier = report_on(shell, solver(4, 2, late=1)).directory
    trace = (earlier / "trace.json").read_text()
    result = shell.run(
        *[MPIRUN, "--report-profile"],
        input=framed(solver(4, 1000, late=1)),
        text=False,
        env={"COHORT_PROFILE_DIR": "out"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
    )
    assert result.returncode == 1
    assert b"cannot write 'out/trace.json': File too large" in result.stderr
    assert (sorted(os.listdir(earlier)), (earlier / "trace.json").read_text()) == (FILES, trace)


def test_profile_json_keeps_the_members_of_its_first_version_and_the_manual_has_all(shell):
    files = {"operations", "bytes", "time"}
    first_version = {
        "findings": "kind text",
        "ranks": "rank host program cpus clock start end cut_short recorded outside_mpi in_mpi waiting waited_for "
        "reads writes uncounted dropped_events",
        "sites": "function place calls time waiting longest bytes_sent most_time most_rank",
        "waits": "late_rank site cause calls time waiting_ranks",
        "message_sizes": "least most messages bytes",
    }
    profile = report_on(shell, solver(4, 20, late=1))
    assert (profile["format"], profile["version"]) == ("cohort-profile", 1)
    assert {"programs", "size", "hosts", "duration", "missing_ranks", "caveats", "traffic"} <= profile.keys()
    assert {"events", "dropped_events", "longest_dropped", "note"} <= profile["trace"].keys()
    assert files <= profile["ranks"][0]["reads"].keys()
    written = {*profile, *profile["trace"], *files}
    for array, members in first_version.items():
        assert set(members.split()) <= profile[array][0].keys()
        written |= profile[array][0].keys()
    manual = (SOURCE / "docs/analysis.md").read_text()
    assert [name for name in written if f"`{name}`" not in manual] == []
