"""Presents the results: as a table, as JSON and as a chart."""

import json
import math
import os
import platform
import re
from dataclasses import asdict
from html import escape
from pathlib import Path

from cells import UNITS, Bound, Cell
from implementations import COHORT, Implementation
from results import ANYWHERE, FAR, NEAR, Comparison, Results


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 or value == 0 else f"{value:#.3g}"


def figures_text(figures: dict[str, float]) -> str:
    if ANYWHERE in figures:
        return number(figures[ANYWHERE])
    return " / ".join(number(figures[placement]) if placement in figures else "?" for placement in (NEAR, FAR))


def ratio_text(cell: Cell, comparison: Comparison) -> str:
    decimals = 4 if cell.target and cell.target != round(cell.target, 2) else 2
    return f"{comparison.ratio:.{decimals}f}" + ("" if comparison.complete else "*")


def is_met(cell: Cell, results: Results) -> bool | None:
    """Undecided while a figure is lacking, which may be that of the fastest peer."""
    if cell.target is None:
        return None
    if cell.bound:
        if (figure := results.figures(cell, COHORT).get(ANYWHERE)) is None:
            return None
        return figure <= cell.target if cell.bound is Bound.AT_MOST else figure >= cell.target
    comparison = results.compare(cell)
    return comparison.ratio <= cell.target if comparison and comparison.complete else None


def target_text(cell: Cell) -> str:
    if cell.target is None:
        return ""
    return f"{cell.bound.value} {cell.target}" if cell.bound else str(float(cell.target))


def unit(cell: Cell) -> str:
    return cell.unit or UNITS[cell.method]


def table_row(cell: Cell, names: list[str], results: Results) -> list[str]:
    def entry(name: str) -> str:
        if name in results.values[cell]:
            return figures_text(results.figures(cell, name))
        return "failed" if name in results.failures[cell] else ""

    comparison = results.compare(cell)
    ratio = [ratio_text(cell, comparison), comparison.against] if comparison else ["", ""]
    verdict = {True: " met", False: " MISSED", None: ""}[is_met(cell, results)]
    return [cell.name, unit(cell), *map(entry, names), *ratio, target_text(cell) + verdict]


def table(cells: list[Cell], implementations: list[Implementation], results: Results, *, with_targets: bool) -> str:
    """Markdown that also reads well in a terminal."""
    names = [implementation.name for implementation in implementations]
    rows = [["Cell", "Unit", *names, "Ratio", "Against", "Target"], *(table_row(c, names, results) for c in cells)]
    if not with_targets:
        rows = [row[:-1] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]

    verdicts = [is_met(cell, results) for cell in cells if cell.target is not None]
    notes = [f"Machine: {machine()}.", *(f"{each.name}: {each.version}." for each in implementations)]
    if floor := results.floor():
        notes.append(f"Medians with the cores near / far. The floor, a bare round trip: {figures_text(floor)} µs.")
    if results.discarded:
        notes.append(f"Batches discarded because the cores moved or were busy: {results.discarded}.")
    if any(comparison and not comparison.complete for comparison in map(results.compare, cells)):
        notes.append("A ratio with * lacks a figure (?) and may be off; more --rounds would settle it.")
    notes += [f"{name} failed in {c.name}: {why}" for c in cells for name, why in results.failures[c].items()]
    if with_targets:
        met, missed, undecided = map(verdicts.count, (True, False, None))
        notes.append(f"Targets: {met} met, {missed} missed, {undecided} not compared.")
    warning = [f"**{results.warning}**", ""] if results.warning else []
    return "\n".join([*warning, *lines, "", *(f"- {note}" for note in notes)]) + "\n"


def as_json(cells: list[Cell], implementations: list[Implementation], results: Results) -> str:
    def describe(cell: Cell) -> dict[str, object]:
        comparison = results.compare(cell)
        return {
            "unit": unit(cell),
            "target": cell.target,
            "comparison": comparison and asdict(comparison),
            "medians": {name: results.figures(cell, name) for name in results.values[cell]},
            "failures": results.failures[cell],
            "samples": results.values[cell],
        }

    return json.dumps(
        {
            "machine": machine(),
            "warning": results.warning,
            "versions": {implementation.name: implementation.version for implementation in implementations},
            "floor": results.floor(),
            "discarded": results.discarded,
            "cells": {cell.name: describe(cell) for cell in cells},
        }
    )


def chart(cells: list[Cell], results: Results, *, with_targets: bool) -> str:
    """An SVG with a bar for each cell that is compared with the peers, on a logarithmic scale from parity."""
    width, row_height, top, parity, pixels_per_doubling = 860, 18, 64, 610, 64
    lowest, highest = -5, 3  # Powers of two. Longer bars are cut off.
    cells = [cell for cell in cells if cell.baseline is None and not (cell.cohort_only or cell.bound)]
    bottom = top + row_height * len(cells)

    def x(ratio: float) -> float:
        return round(parity + pixels_per_doubling * min(max(math.log2(ratio), lowest), highest), 1)

    def text(left: float, baseline: float, anchor: str, words: str) -> str:
        return f'<text x="{left}" y="{baseline}" text-anchor="{anchor}">{escape(words)}</text>'

    def line(left: float, start: float, end: float, color: str) -> str:
        return f'<path d="M{left} {start}V{end}" stroke="{color}" stroke-width="1.5"/>'

    legend = "A black mark is the target; an orange bar misses it. " if with_targets else ""
    shapes = [
        text(width / 2, 18, "middle", "Cohort's time divided by the fastest peer's (lower is better)"),
        text(width / 2, 34, "middle", results.warning or f"{legend}{machine()}."),
    ]
    for power in range(lowest, highest + 1):
        shapes.append(line(x(2**power), top - 4, bottom, "#ddd" if power else "#777"))
        shapes.append(text(x(2**power), top - 8, "middle", f"1/{2**-power}" if power < 0 else str(2**power)))
    for index, cell in enumerate(cells):
        y = top + row_height * index
        comparison = results.compare(cell)
        missing = "failed" if COHORT in results.failures[cell] else "none"
        shapes.append(text(12, y + 13, "start", cell.name))
        shapes.append(text(x(2**lowest) - 12, y + 13, "end", ratio_text(cell, comparison) if comparison else missing))
        if comparison:
            color = "#e08214" if with_targets and is_met(cell, results) is False else "#2c7fb8"
            shapes.append(f'<path d="M{parity} {y + 9}H{x(comparison.ratio)}" stroke="{color}" stroke-width="12"/>')
        if with_targets and cell.target:
            shapes.append(line(x(cell.target), y + 1, y + 17, "black"))

    size = f'width="{width}" height="{bottom + 12}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
