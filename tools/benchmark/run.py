#!/usr/bin/env python3
"""Compares Cohort with the other MPIs that are installed (tools/setup peers). Run it on an otherwise idle machine."""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import report
from cells import ALL, GROUPS, QUIET, WAKEUPS, WITHOUT_THREAD, Cell, Method, against_intolerant, select
from implementations import (
    COHORT,
    NAMES,
    Implementation,
    cohort,
    installed_peers,
    with_and_without_fault_tolerance,
    without_progress_thread,
)
from results import Results
from sampling import Sampler

CHECKOUT = Path(__file__).resolve().parents[2]
ISOLATED = "--in-own-namespace"


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Example: %(prog)s shm/roundtrip:8 shm/fresh --only cohort,ucx"
    )
    add = parser.add_argument
    groups = f"GROUP[/KIND[:SIZE]][@RANKS]; the groups are {', '.join(GROUPS)} (default: the first four)"
    add("cells", nargs="*", metavar="CELLS", help=groups)
    add("--list", action="store_true", help="list the cells, and measure nothing")
    add("--only", metavar="NAME,...", help=f"out of {', '.join(NAMES)} (default: all that are installed)")
    add("--with-ft", action="store_true", help="compare Cohort with fault tolerance to Cohort without")
    add("--quick", action="store_true", help="fewer and shorter rounds")
    add(
        "--rounds", type=int, metavar="N", help="launches of each implementation (default: 6; half where they are slow)"
    )
    add("--seconds", type=float, metavar="S", help="spent on a cell in each round (default: 0.06)")
    add("--far-above", type=float, default=0.3, metavar="US", help="the bare round trip of far cores (default: 0.3)")
    add("--build", type=Path, default=CHECKOUT / "build", metavar="DIR", help="Cohort's build (default: build)")
    add("--peers", type=Path, default=CHECKOUT / "external", metavar="DIR", help="the peers (default: external)")
    add("--disk", type=Path, metavar="DIR", help="for the files of the group disk (default: in the build)")
    add("--output", type=Path, metavar="DIR", help="for the result files (default: benchmark, in the build)")
    add(ISOLATED, action="store_true", help=argparse.SUPPRESS)
    return parser


def choose_implementations(options: argparse.Namespace, cells: list[Cell]) -> list[Implementation]:
    """Each MPI brings its variant along, if that takes part in one of the cells."""
    wanted = options.only.split(",") if options.only else []
    found = installed_peers(options.peers)
    if COHORT in wanted or not wanted:
        if not (options.build / "bin/mpirun").exists():
            raise ValueError(f"there is no build of Cohort in {options.build}; tools/setup makes one")
        own = cohort(options.build.resolve())
        tolerant = with_and_without_fault_tolerance(own)
        found = [*(tolerant if options.with_ft else [own, without_progress_thread(own)]), *found]
    names = [implementation.library for implementation in found]
    for name in wanted + [cell.binary_for for cell in cells if cell.binary_for]:
        if name not in names:
            raise ValueError(f"'{name}' is not installed; tools/setup peers installs {', '.join(NAMES[1:])}")
    chosen = [each for each in found if each.library in (wanted or names)]
    return [each for each in chosen if any(map(each.takes_part_in, cells))]


def slow_build_warning(build: Path) -> str:
    """Empty for a build that is fit to be measured."""
    settings = build / "meson-info/intro-buildoptions.json"
    values = {each["name"]: each["value"] for each in json.loads(settings.read_text())} if settings.exists() else {}
    flaws = {
        "without optimisation": values.get("optimization") in ("0", "g", "1"),
        "with assertions": values.get("assertions", False),
    }
    found = " and ".join(flaw for flaw, is_present in flaws.items() if is_present)
    return found and f"Warning: Cohort was built {found}, so its figures mean little."


def restart_in_own_namespace() -> None:
    """With loopback as the only network, no implementation probes interfaces or sends anything off the machine."""
    unshare = ["unshare", "--net", "--uts", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*unshare, "true"]).returncode != 0:
        sys.exit("The benchmark needs a network namespace, which this user may not make. Run it as root.")
    os.execvp(unshare[0], [*unshare, sys.executable, *sys.argv, ISOLATED])


def rounds_for(cell: Cell, name: str, rounds: int) -> int:
    if cell.method in (Method.INSTRUCTIONS, Method.MEMORY) or cell == WAKEUPS or cell.kind == "write_memory":
        return 1  # These do not depend on timing.
    if cell.group == "progress" and name not in (COHORT, WITHOUT_THREAD):
        return 1 if cell == QUIET else (rounds + 2) // 3  # These are slow, and no target rests on a peer's figure.
    return rounds if cell.ranks == 2 or cell.method is Method.FAULT else (rounds + 1) // 2


def run_round(
    title: str,
    cells: list[Cell],
    implementations: list[Implementation],
    sampler: Sampler,
    is_due: Callable[[Cell, str], bool],
) -> None:
    """Gives each implementation a turn at each kind of job, so that changes in the machine's speed affect all alike."""
    jobs: dict[tuple[str, int, bool, str, Method], list[Cell]] = {}
    for cell in cells:
        jobs.setdefault((cell.group, cell.ranks, cell.tcp, cell.binary_for, cell.method), []).append(cell)
    for (group, ranks, *_), job in jobs.items():
        for each in implementations:
            due = [cell for cell in job if each.takes_part_in(cell) and is_due(cell, each.name)]
            if due := [cell for cell in due if each.name not in sampler.results.failures[cell]]:
                show_progress(f"{title}: {group} on {ranks} ranks, {each.name}")
                sampler.sample(each, due)


def show_progress(text: str) -> None:
    print(f"\r\033[K{text}" if sys.stderr.isatty() else text and text + "\n", end="", file=sys.stderr, flush=True)


def measure(cells: list[Cell], implementations: list[Implementation], sampler: Sampler, rounds: int) -> None:
    for implementation in implementations:
        show_progress(f"Building for {implementation.name}")
        for cell in filter(implementation.takes_part_in, cells):
            sampler.program(implementation, cell)

    def is_due_in(index: int, cell: Cell, name: str) -> bool:
        return index < rounds_for(cell, name, rounds)

    start = time.monotonic()
    for index in range(rounds):
        first = index % len(implementations)
        order = implementations[first:] + implementations[:first]
        run_round(f"Round {index + 1} of {rounds}", cells, order, sampler, partial(is_due_in, index))

    # An implementation that lacks samples with the cores near or far runs again, for up to a quarter of the time.
    deadline = time.monotonic() + (time.monotonic() - start) / 4
    is_lacking = sampler.results.lacks_placement
    while time.monotonic() < deadline and any(
        is_lacking(cell, each.name) and each.name not in sampler.results.failures[cell]
        for cell in cells
        for each in implementations
    ):
        run_round("Filling gaps", cells, implementations, sampler, is_lacking)
    show_progress("")


def main() -> int:
    options = parser().parse_args()
    try:
        cells = select(options.cells)
        cells = list(map(against_intolerant, cells)) if options.with_ft else cells
        if options.list:
            print(*(cell.name for cell in (cells if options.cells else ALL)), sep="\n")
            return 0
        implementations = choose_implementations(options, cells)
    except ValueError as error:
        parser().error(str(error))

    if not options.in_own_namespace:
        restart_in_own_namespace()
    socket.sethostname("localhost")  # Some launchers connect to the host's name.
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    programs = options.build.resolve() / "benchmark"
    output = options.output or programs
    for folder in programs, output:
        folder.mkdir(parents=True, exist_ok=True)
    results = Results(options.far_above)
    if any(each.name == COHORT for each in implementations):
        results.warning = slow_build_warning(options.build)
    if results.warning:
        print(results.warning, file=sys.stderr)
    seconds = options.seconds or (0.02 if options.quick else 0.06)
    sampler = Sampler(results, programs, seconds, options.disk, installed_peers(options.peers))
    measure(cells, implementations, sampler, options.rounds or (2 if options.quick else 6))

    for name, with_targets in ("results", True), ("performance", False):
        (output / f"{name}.md").write_text(report.table(cells, implementations, results, with_targets=with_targets))
        (output / f"{name}.svg").write_text(report.chart(cells, results, with_targets=with_targets))
    (output / "results.json").write_text(report.as_json(cells, implementations, results))
    print((output / "results.md").read_text())
    print(f"The table, the samples and a chart are in {output}/results.{{md,json,svg}}.")
    print("Beside them, performance.{md,svg} are the table and the chart without the targets.")
    return int(any(COHORT in results.failures[cell] for cell in cells))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
