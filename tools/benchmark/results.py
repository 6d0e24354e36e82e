"""From samples to ratios, comparing only samples that were taken with the cores in the same places."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import geometric_mean, median

from cells import WITHOUT_THREAD, Cell
from implementations import COHORT

NEAR, FAR, ANYWHERE = PLACEMENTS = "near", "far", "any"

FEWEST_BATCHES = 3  # A placement that an implementation met less often than this has no figure.
STEADY_WITHIN = 1.5  # The factor by which the probes before and after a batch may differ.
DISTURBED_ABOVE = 3.0  # Microseconds. No hardware is so slow: the ranks were taking turns on one core.


@dataclass(frozen=True)
class Sample:
    value: float
    before: float = 0  # The bare round trip before and after it, in microseconds, or 0 where there is no probe.
    after: float = 0


@dataclass(frozen=True)
class Comparison:
    ratio: float
    against: str
    complete: bool  # Whether every implementation that counts had a figure in every placement that the run met.


class Results:
    def __init__(self, far_above: float) -> None:
        self.far_above = far_above
        self.values: dict[Cell, dict[str, dict[str, list[float]]]] = defaultdict(dict)  # By name, then placement.
        self.failures: dict[Cell, dict[str, str]] = defaultdict(dict)
        self.probes: dict[str, list[float]] = defaultdict(list)
        self.discarded = 0
        self.warning = ""  # Why Cohort's figures are not to be trusted, if they are not.

    def placement(self, sample: Sample) -> str | None:
        """Where the cores were, or None if they moved or were disturbed."""
        low, high = sorted((sample.before, sample.after))
        if high == 0:
            return ANYWHERE
        if high > min(low * STEADY_WITHIN, DISTURBED_ABOVE) or low <= self.far_above < high:
            return None
        return FAR if low > self.far_above else NEAR

    def add(self, cell: Cell, name: str, samples: list[Sample]) -> None:
        values = self.values[cell].setdefault(name, {})
        for sample in samples:
            if (placement := self.placement(sample)) is None:
                self.discarded += 1
                continue
            values.setdefault(placement, []).append(sample.value)
            if placement != ANYWHERE:
                self.probes[placement].append(sample.before)

    def floor(self) -> dict[str, float]:
        """The bare round trip in each placement that the run met."""
        met = [placement for placement in PLACEMENTS if len(self.probes[placement]) >= FEWEST_BATCHES]
        return {placement: median(self.probes[placement]) for placement in met}

    def figures(self, cell: Cell, name: str) -> dict[str, float]:
        """The median in each placement."""
        values = self.values[cell].get(name, {})
        less = self.figures(cell.baseline, name) if cell.bound and isinstance(cell.baseline, Cell) else {}
        return {
            placement: median(values[placement]) - less.get(placement, 0)
            for placement in PLACEMENTS
            if len(values.get(placement, ())) >= (1 if placement == ANYWHERE else FEWEST_BATCHES)
        }

    def lacks_placement(self, cell: Cell, name: str) -> bool:
        """Whether `name` ran `cell`, but not yet in every placement that the run met."""
        figures = self.figures(cell, name)
        if name not in self.values[cell] or ANYWHERE in figures:
            return False
        return not figures or figures.keys() < self.floor().keys()

    def best_peers(self, cell: Cell) -> dict[str, tuple[float, str]]:
        """The lowest figure of a peer in each placement, and whose it is."""
        best: dict[str, tuple[float, str]] = {}
        for name in self.values[cell].keys() - {COHORT, WITHOUT_THREAD}:
            for placement, figure in self.figures(cell, name).items():
                best[placement] = min(best.get(placement, (figure, name)), (figure, name))
        return best

    def baselines(self, cell: Cell) -> dict[str, tuple[float, str]]:
        if cell.bound:
            return {}
        if cell.baseline is None:
            return self.best_peers(cell)
        if isinstance(cell.baseline, str):
            named = self.figures(cell, cell.baseline)
            return {placement: (figure, cell.baseline) for placement, figure in named.items()}
        if isinstance(cell.baseline, Cell):
            own = self.figures(cell.baseline, COHORT)
            other = f"@{cell.baseline.ranks}" if cell.baseline.kind == cell.kind else f" {cell.baseline.kind}"
            return {placement: (figure, COHORT + other) for placement, figure in own.items()}
        return {ANYWHERE: (cell.baseline, str(cell.baseline))}

    def compare(self, cell: Cell) -> Comparison | None:
        """Cohort's ratio: the geometric mean over the placements in which there is something to compare."""
        own, baselines = self.figures(cell, COHORT), self.baselines(cell)
        placements = [placement for placement in own if placement in baselines]
        if not placements:
            return None
        compared = [COHORT, cell.baseline] if isinstance(cell.baseline, str) else list(self.values[cell])
        return Comparison(
            ratio=geometric_mean(own[placement] / baselines[placement][0] for placement in placements),
            against="/".join(dict.fromkeys(baselines[placement][1] for placement in placements)),
            complete=not any(self.lacks_placement(cell, name) for name in compared),
        )
