"""The benchmark compares like with like, survives a cell that fails, and notices wrong data. No test judges a speed."""

import json
import re
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from cells import SHARED_MEMORY, select
from implementations import cohort, without_progress_thread
from project import BIN, BUILD, CHECKOUT, HERE, run
from report import as_json, chart, is_met, table
from results import Results, Sample
from run import slow_build_warning
from sampling import Sampler

NEAR, FAR = (0.15, 0.16), (0.55, 0.5)
CELL = SHARED_MEMORY[0]


def results_of(**implementations):
    """Each argument maps the probes before and after a batch to its time."""
    results = Results(far_above=0.3)
    for name, batches in implementations.items():
        results.add(CELL, name, [Sample(value, *probes) for probes, value in batches.items()] * 3)
    return results


def test_a_ratio_is_the_geometric_mean_against_the_fastest_peer_of_each_placement():
    results = results_of(cohort={NEAR: 1, FAR: 8}, ucx={NEAR: 2, FAR: 9}, intel={NEAR: 3, FAR: 1})
    comparison = results.compare(CELL)
    assert (comparison.ratio, comparison.against, comparison.complete) == (pytest.approx(2), "ucx/intel", True)


def test_near_is_never_compared_with_far():
    assert results_of(cohort={NEAR: 1}, ucx={FAR: 4}).compare(CELL) is None


def test_a_ratio_is_marked_and_meets_no_target_when_a_peer_lacks_a_placement():
    results = results_of(cohort={NEAR: 1, FAR: 2}, ucx={NEAR: 1}, intel={NEAR: 4, FAR: 8})
    comparison = results.compare(CELL)
    assert comparison.ratio < CELL.target
    assert (comparison.complete, is_met(CELL, results)) == (False, None)


def test_the_form_for_the_docs_has_the_same_figures_and_no_targets():
    results = results_of(cohort={NEAR: 3}, ucx={NEAR: 2})
    implementations = [SimpleNamespace(name=name, version="1") for name in ("cohort", "ucx")]
    full, plain = (table([CELL], implementations, results, with_targets=choice) for choice in (True, False))
    assert re.search(r"\| 1\.50 +\| ucx +\| 0\.8 MISSED \|$", full, re.MULTILINE)
    assert re.search(r"\| 1\.50 +\| ucx +\|$", plain, re.MULTILINE)
    assert "Targets: 0 met, 1 missed" in full
    assert not re.search("target|missed", plain + chart([CELL], results, with_targets=False), re.IGNORECASE)


@pytest.mark.parametrize(
    ("options", "flaw"),
    [
        ({"optimization": "3"}, None),
        ({"optimization": "3", "assertions": False}, None),
        ({"optimization": "3", "assertions": True}, "built with assertions,"),
        ({"optimization": "0", "assertions": False}, "built without optimisation,"),
        ({"optimization": "g", "assertions": True}, "built without optimisation and with assertions,"),
    ],
)
def test_every_form_of_the_results_warns_of_a_slow_build(tmp_path, options, flaw):
    (tmp_path / "meson-info").mkdir()
    entries = [{"name": name, "value": value} for name, value in options.items()]
    (tmp_path / "meson-info/intro-buildoptions.json").write_text(json.dumps(entries))
    results = results_of(cohort={NEAR: 3}, ucx={NEAR: 2})
    results.warning = slow_build_warning(tmp_path)
    forms = [as_json([CELL], [], results)]
    for choice in True, False:
        forms += [table([CELL], [], results, with_targets=choice), chart([CELL], results, with_targets=choice)]
    for form in forms:
        assert flaw in form if flaw else "Warning" not in form


def test_the_round_trip_after_a_second_thread_is_compared_with_cohorts_own_without_one():
    before, after = select(["threads/afterthread"])
    results = Results(far_above=0.3)
    results.add(before, "cohort", [Sample(2, *NEAR)] * 3)
    results.add(after, "cohort", [Sample(2.4, *NEAR)] * 3)
    comparison = results.compare(after)
    assert (comparison.ratio, comparison.against) == (pytest.approx(1.2), "cohort roundtrip")
    assert is_met(after, results) is False


@pytest.mark.parametrize(
    ("pattern", "figure", "row"),
    [
        ("progress/sender_away", -3, r"µs more +\| -3\.00 .* ≤ 100 met"),
        ("progress/sender_away", 101, "≤ 100 MISSED"),
        ("progress/tcp_sender_away", 101, "≤ 1000 met"),
        ("progress/sender_overlap", 89, "≥ 90 MISSED"),
        ("progress/sender_overlap", 90, "≥ 90 met"),
        ("progress/wakeups", 0, "≤ 0 met"),
        ("progress/wakeups", 1, "≤ 0 MISSED"),
    ],
)
def test_a_difference_or_a_count_meets_its_target_by_itself_and_has_no_ratio(pattern, figure, row):
    (cell,) = select([pattern])
    results = Results(far_above=0.3)
    results.add(cell, "cohort", [Sample(figure)])
    results.add(cell, "ucx", [Sample(0)])
    assert results.compare(cell) is None
    assert re.search(row, table([cell], [SimpleNamespace(name="cohort", version="1")], results, with_targets=True))


def test_cohort_without_its_thread_is_the_baseline_of_some_cells_and_the_peer_of_none():
    quiet, total = select(["progress/quiet", "progress/sender_total"])
    results = Results(far_above=0.3)
    for cell in quiet, total:
        for name, figure in {"cohort": 2004, "cohort-off": 2000, "ucx": 4008}.items():
            results.add(cell, name, [Sample(figure)])
    text = table([quiet, total], [], results, with_targets=True)
    assert re.search(r"\| 1\.0020 +\| cohort-off +\| 1\.001 MISSED", text)
    assert re.search(r"\| 0\.50 +\| ucx ", text)


def test_a_variant_has_its_setting_on_each_transport_and_runs_only_the_cells_about_progress():
    variant = without_progress_thread(cohort(BUILD))
    assert not variant.takes_part_in(CELL)
    for cell in select(["progress"]):
        assert variant.launch(cell, [])[1]["COHORT_ASYNC_PROGRESS"] == "off"


@pytest.mark.parametrize("probes", [(0.15, 0.55), (0.55, 0.15), (0.28, 0.32), (0.5, 0.9), (40, 40)])
def test_a_batch_is_discarded_when_the_cores_moved_or_were_shared(probes):
    results = results_of(cohort={probes: 1})
    assert (results.figures(CELL, "cohort"), results.discarded) == ({}, 3)


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["shm/bcast"], ["shm/bcast:8", "shm/bcast:1M"]),
        (["shm/fresh:1024", "shm/fresh:48K"], ["shm/fresh:1K", "shm/fresh:48K"]),
        (["threads/afterthread"], ["threads/roundtrip:8", "threads/afterthread:8"]),
        (["threads/afterthread:1K"], ["threads/roundtrip:1K", "threads/afterthread:1K"]),
        (["memory@320"], ["memory/pss@32", "memory/pss@320"]),
    ],
)
def test_patterns_select_cells(patterns, names):
    assert [cell.name for cell in select(patterns)] == names


def test_an_unknown_cell_is_named():
    refusal = run(sys.executable, CHECKOUT / "tools/benchmark/run.py", "shm/warp", status=2)
    assert "no cell matches 'shm/warp'" in refusal.stderr


def test_cells_that_move_wrong_data_fail_and_the_others_are_measured(tmp_path, monkeypatch):
    faulty_send = tmp_path / "faulty_send.so"
    run(BIN / "mpicc", "-shared", "-fPIC", HERE / "short_send.c", "-o", faulty_send)
    (BUILD / "benchmark").mkdir(exist_ok=True)
    sampler = Sampler(Results(far_above=0.3), BUILD / "benchmark", seconds_per_cell=0.001)
    implementation = cohort(BUILD)
    cells = select(["shm/roundtrip:8", "shm/barrier", "shm/fresh:1001", "shm/dup"])
    sampler.program(implementation, cells[0])

    monkeypatch.setenv("LD_PRELOAD", str(faulty_send))
    sampler.sample(implementation, cells)
    outcomes = [sampler.results.failures[cell].get("cohort", "") for cell in cells]
    assert ["wrong data" in outcome for outcome in outcomes] == [True, False, True, False]
    assert ["cohort" in sampler.results.values[cell] for cell in cells] == [False, True, False, True]


def cells_of_a_short_run(output, *patterns):
    if run("unshare", "--net", "--uts", "--map-root-user", "true", status=None).returncode != 0:
        pytest.skip("this user may not make a network namespace")
    options = ["--only", "cohort", "--rounds", "1", "--seconds", "0.001", "--build", BUILD, "--output", output]
    run(sys.executable, CHECKOUT / "tools/benchmark/run.py", *patterns, *options)
    cells = json.loads((output / "results.json").read_text())["cells"]
    assert all("cohort" in cell["samples"] and not cell["failures"] for cell in cells.values())
    return cells


def test_cohort_runs_every_usual_cell(tmp_path):
    cells = cells_of_a_short_run(tmp_path)
    assert {name.partition("/")[0] for name in cells} == {"shm", "oversubscribed", "tcp", "start"}
    assert len(cells) == 35
    for name in "results.svg", "performance.svg":
        assert {text.text for text in ElementTree.parse(tmp_path / name).getroot()} >= cells.keys()
    assert "| Target" in (tmp_path / "results.md").read_text()
    for_the_docs = (tmp_path / "performance.md").read_text()
    assert "Target" not in for_the_docs
    assert slow_build_warning(BUILD) in for_the_docs


def test_cohort_runs_the_cells_about_progress_with_its_thread_and_without(tmp_path):
    cells = cells_of_a_short_run(tmp_path, "progress")
    assert len(cells) == 18
    assert all(cell["samples"].keys() == {"cohort", "cohort-off"} for cell in cells.values())


def test_cohort_runs_the_cells_about_faults_and_others_with_and_without_tolerance(tmp_path):
    cells = cells_of_a_short_run(tmp_path, "faults", "start@2", "--with-ft")
    assert [sorted(cell["samples"]) for cell in cells.values()] == [["cohort"], ["cohort"], ["cohort", "cohort-plain"]]


def test_cohort_runs_the_cells_with_threads(tmp_path):
    cells = cells_of_a_short_run(tmp_path, "threads")
    assert list(cells) == ["threads/threads", "threads/roundtrip:8", "threads/afterthread:8"]


@pytest.mark.unsanitized("the peer's binary does not link the sanitizers' runtime")
@pytest.mark.skipif(not (CHECKOUT / "external/openmpi").exists(), reason="tools/setup test installs Open MPI")
def test_cohort_runs_a_peers_binary(tmp_path):
    assert list(cells_of_a_short_run(tmp_path, "foreign/openmpi_roundtrip")) == ["foreign/openmpi_roundtrip:8"]


def test_cohort_runs_the_cells_of_first_calls_and_of_allocated_memory(tmp_path):
    cells = cells_of_a_short_run(tmp_path, "first@3", "alloc")
    assert [name.partition("/")[0] for name in cells] == 12 * ["first"] + 4 * ["alloc"]


def test_cohort_runs_the_cells_about_files(tmp_path):
    sized = {cell.kind for cell in select(["disk"]) if (cell.size or 0) > 1024}
    cells = cells_of_a_short_run(tmp_path, *(f"disk/{kind}:1M" for kind in sized), "disk/open", "tmpfs/shared_write")
    assert len(cells) == 32
