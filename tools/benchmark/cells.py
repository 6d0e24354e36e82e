"""What the benchmark measures, and Cohort's target in each cell."""

import re
from dataclasses import dataclass, replace
from enum import Enum

KIB = 1024
MIB = 1024 * KIB
WITHOUT_THREAD = "cohort-off"  # The implementation that is Cohort with COHORT_ASYNC_PROGRESS=off.
INTOLERANT = "cohort-plain"  # Cohort without fault tolerance, where the cells are measured with it.
FILE_SYSTEMS = ("tmpfs", "disk")  # The groups of the cells about MPI-IO.


class Method(Enum):
    """How a cell is measured."""

    BATCHES = "batches"  # Steps that measure.cpp times in batches, or trials that time themselves there.
    WALL_CLOCK = "wall clock"  # A whole job of job.cpp, from launch to exit.
    MEMORY = "memory"
    INSTRUCTIONS = "instructions"
    FAULT = "fault"  # A job of faults.cpp, which times itself.


UNITS = {
    Method.BATCHES: "µs",
    Method.WALL_CLOCK: "ms",
    Method.MEMORY: "MiB",
    Method.INSTRUCTIONS: "instr",
    Method.FAULT: "ms",
}


class Bound(Enum):
    """How a target bounds Cohort's figure itself. That is for differences and counts, where a ratio means nothing."""

    AT_MOST = "≤"
    AT_LEAST = "≥"


@dataclass(frozen=True)
class Cell:
    """Without a `bound`, the target bounds Cohort's figure divided by the best peer's, or by `baseline` if given.

    With both a `bound` and a `baseline`, the figure is what the cell takes more than that.
    """

    group: str
    kind: str
    size: int | None
    target: float | None
    ranks: int = 2
    tcp: bool = False
    method: Method = Method.BATCHES
    baseline: "Cell | str | float | None" = None  # Cohort's in another cell, one implementation's, or a fixed number.
    cohort_only: bool = False
    bound: Bound | None = None
    unit: str = ""  # Where it is not the method's.
    binary_for: str = ""  # The peer whose build of the program Cohort runs. Its name is a prefix of the kind.
    option: str = ""  # Of Cohort's mpirun, without its dashes. It is a prefix of the kind.

    @property
    def name(self) -> str:
        size = "" if self.size is None else f":{size_text(self.size)}"
        return f"{self.group}/{self.kind}{size}" + ("" if self.ranks == 2 else f"@{self.ranks}")

    @property
    def operation(self) -> str:
        """What the programs call the kind. A prefix only tells apart transports, binaries or options."""
        return self.kind.removeprefix(f"{self.binary_for or self.option or 'tcp'}_")

    @property
    def argument(self) -> str:
        return f"{self.operation}:{self.size or 0}"

    @property
    def uses_files(self) -> bool:
        return self.group in FILE_SYSTEMS

    @property
    def thread_multiple(self) -> bool:
        return self.group == "threads"

    @property
    def spawns_partner(self) -> bool:
        """Whether only its first rank is launched."""
        return self.kind == "child_roundtrip"

    @property
    def mode(self) -> str:
        """The first argument of measure.cpp."""
        if self.spawns_partner:
            return "child"
        return "first" if self.group == "first" else "multiple" if self.thread_multiple else "single"

    @property
    def needs_own_job(self) -> bool:
        """One cell's threads may change how the library locks, and its buffers would hide the next cell's."""
        return self.mode != "single" or self.kind == "write_memory" or bool(self.option)


def size_text(size: int) -> str:
    for suffix, unit in ("M", MIB), ("K", KIB):
        if size and size % unit == 0:
            return f"{size // unit}{suffix}"
    return str(size)


SHARED_MEMORY = [
    Cell("shm", "roundtrip", 8, 0.8),
    Cell("shm", "roundtrip", KIB, 0.7),
    Cell("shm", "roundtrip", 4 * MIB, 0.8),
    Cell("shm", "fresh", KIB, 0.7),
    Cell("shm", "fresh", 16 * KIB, 0.9),
    Cell("shm", "fresh", 256 * KIB, 0.8),
    Cell("shm", "fresh", 4 * MIB, 0.6),
    Cell("shm", "burst64", None, 0.45),
    Cell("shm", "deep4096", None, 0.6),
    Cell("shm", "vector", None, 0.7),
    Cell("shm", "barrier", None, 0.7),
    Cell("shm", "allreduce", 8, 0.7),
    Cell("shm", "allreduce", 64 * KIB, 0.6),
    Cell("shm", "allreduce", 4 * MIB, 0.5),
    Cell("shm", "iallreduce", 8, 0.4),
    Cell("shm", "bcast", 8, 0.8),
    Cell("shm", "bcast", MIB, 0.5),
    Cell("shm", "alltoall", KIB, 0.75),
    Cell("shm", "dup", None, 0.15),
    Cell("shm", "split", None, 0.15),
    Cell("shm", "splittype", None, 0.15),
    Cell("shm", "winshared", 4 * KIB, 0.1),
    Cell("shm", "fetchop", None, 0.3),
    Cell("shm", "fromgroup", None, 0.15),  # Last, because it ends a job of Open MPI with UCX.
]

OVERSUBSCRIBED = [
    Cell("oversubscribed", "barrier", None, 0.4, ranks=32),
    Cell("oversubscribed", "allreduce", 8, 0.4, ranks=32),
    Cell("oversubscribed", "ring", 8, 0.8, ranks=32),
    Cell("oversubscribed", "alltoall", KIB, 0.4, ranks=32),
    Cell("oversubscribed", "split4", None, 0.15, ranks=32),
]

TCP = [
    Cell("tcp", "roundtrip", 8, 1.0, tcp=True),
    Cell("tcp", "burst64", None, 0.35, tcp=True),
    Cell("tcp", "fresh", 256 * KIB, 0.95, tcp=True),
    Cell("tcp", "fresh", 4 * MIB, 0.95, tcp=True),
]

START = [
    Cell("start", "start", None, 0.2, method=Method.WALL_CLOCK),
    Cell("start", "start", None, 0.12, ranks=32, method=Method.WALL_CLOCK),
]

# The sweeps look for cliffs between the cells above.
SIZES = [
    Cell("sizes", kind, size, 1.0)
    for kind in ("roundtrip", "fresh", "allreduce", "bcast", "alltoall")
    for size in (0, *(2**power for power in range(3, 27)))
]

LONG_COLLECTIVES = [
    Cell("ranks", kind, size, 0.7, ranks=ranks)
    for ranks in (3, 5, 8, 17, 32)
    for kind in ("allreduce", "bcast")
    for size in (64 * KIB, MIB, 4 * MIB)
]
SHORT_COLLECTIVES = [
    replace(cell, group="ranks", ranks=ranks, target=1.0)
    for ranks in (3, 5, 8, 17)
    for cell in (*OVERSUBSCRIBED, Cell("", "bcast", 8, None))
]
RANKS = SHORT_COLLECTIVES + LONG_COLLECTIVES

FIRST_CALLS = [
    *(replace(cell, group="first", target=target) for cell, target in zip(OVERSUBSCRIBED, (0.6, 0.6, 0.8, 0.8, 0.2))),
    *(replace(cell, group="first", target=1.0) for cell in RANKS),
]

SHAREABLE = [Cell("alloc", "allocated_fresh", size, 0.6) for size in (64 * KIB, 256 * KIB, MIB, 4 * MIB)]

MEMORY_AT_32 = Cell("memory", "pss", None, 0.45, ranks=32, method=Method.MEMORY)
SPLIT_AT_32 = Cell("scale", "startsplit", None, None, ranks=32, method=Method.WALL_CLOCK, cohort_only=True)
WITH_ONE_THREAD = Cell("threads", "roundtrip", 8, None, cohort_only=True)
SEND = Cell("instructions", "send", None, 1.0, method=Method.INSTRUCTIONS, baseline=80)
RECEIVE = replace(SEND, kind="recv", baseline=100)
EXTRAS = [
    SEND,
    RECEIVE,
    Cell("threads", "threads", None, 1.0),
    WITH_ONE_THREAD,
    replace(WITH_ONE_THREAD, kind="afterthread", target=1.1, baseline=WITH_ONE_THREAD),
    MEMORY_AT_32,
    replace(MEMORY_AT_32, ranks=320, target=1.5, baseline=MEMORY_AT_32, cohort_only=True),
    SPLIT_AT_32,
    replace(SPLIT_AT_32, ranks=512, target=25, baseline=SPLIT_AT_32),
]

THROUGH_C = {
    kind: Cell("cpp", f"c_{kind}", None, None, ranks=1, method=Method.INSTRUCTIONS, cohort_only=True)
    for kind in ("message", "requests", "sum", "lambda")
}
CPP = [cell for kind, c in THROUGH_C.items() for cell in (c, replace(c, kind=kind, target=1.02, baseline=c))]

AWAY = [
    Cell("progress", prefix + kind, size, microseconds, tcp=bool(prefix), bound=Bound.AT_MOST, unit="µs more")
    for prefix, microseconds in (("", 100), ("tcp_", 1000))
    for kind, size in (("target_away", 8), ("sender_away", MIB), ("receiver_away", MIB))
]
OVERLAPPED = {"sender": 4 * MIB, "receiver": 4 * MIB, "iallreduce": MIB}
WAKEUPS = Cell("progress", "wakeups", None, 0, bound=Bound.AT_MOST, unit="switches")
QUIET = Cell("progress", "quiet", None, 1.001, baseline=WITHOUT_THREAD, unit="ms")
PROGRESS = [
    *AWAY,
    *(
        Cell("progress", f"{side}_overlap", size, 90, bound=Bound.AT_LEAST, unit="% hidden")
        for side, size in OVERLAPPED.items()
    ),
    *(Cell("progress", f"{side}_total", size, None) for side, size in OVERLAPPED.items()),
    WAKEUPS,
    QUIET,
    *(
        Cell("progress", "halo", size, 1.0, ranks=ranks, baseline=WITHOUT_THREAD)
        for ranks in (2, 8)
        for size in (KIB, 256 * KIB)
    ),
]

FILE_ACCESSES = [
    *(Cell("", kind, 64 * MIB, 1.0, unit="ms") for kind in ("write", "read")),
    *(
        Cell("", f"{kind}_overhead", 64 * MIB, 1.1, cohort_only=True, bound=Bound.AT_MOST, unit="times")
        for kind in ("write", "read")
    ),
    *(
        Cell("", f"{pattern}_{access}", 64 * MIB, target, unit="ms")
        for pattern, target in (("subarray", 0.7), ("interleaved", 0.7), ("gaps", 0.5))
        for access in ("write", "rewrite", "read")
    ),
    Cell("", "open", None, 0.5),
    Cell("", "shared_write", 100, 0.5),
    Cell("", "write_memory", 1024 * MIB, 64, bound=Bound.AT_MOST, unit="MiB more"),
]
FILES = [
    replace(cell, group=group, ranks=ranks) for group in FILE_SYSTEMS for ranks in (2, 8) for cell in FILE_ACCESSES
]

WITHIN_JOB = Cell("dynamic", "roundtrip", 8, None, cohort_only=True)
DYNAMIC = [
    Cell("dynamic", "spawn", None, 0.3, ranks=1, unit="ms"),
    WITHIN_JOB,
    replace(WITHIN_JOB, kind="child_roundtrip", target=1.1, baseline=WITHIN_JOB),
]

# The counts' targets allow 25 instructions for translation.
FOREIGN = [
    replace(cell, group="foreign", kind=f"{peer}_{cell.kind}", binary_for=peer)
    for peer in ("mpich5", "openmpi")
    for cell in (
        replace(SEND, target=1.25, baseline=SEND, cohort_only=True),
        replace(RECEIVE, target=1.2, baseline=RECEIVE, cohort_only=True),
        *(Cell("", kind, 8, 1.0) for kind in ("roundtrip", "allreduce")),
    )
]

# A step of "self" is two calls, each of which a profile may delay by 60 ns.
TO_SELF = Cell("analysis", "self", 8, None, ranks=1, cohort_only=True)
ANALYSIS = [
    TO_SELF,
    replace(
        TO_SELF,
        kind="profile_self",
        option="profile",
        target=0.12,
        baseline=TO_SELF,
        bound=Bound.AT_MOST,
        unit="µs more",
    ),
    *(
        cell
        for plain in (Cell("analysis", kind, 8, None, cohort_only=True) for kind in ("roundtrip", "allreduce"))
        for cell in (
            plain,
            *(
                replace(plain, kind=f"{name}_{plain.kind}", option=name, baseline=plain)
                for name in ("profile", "check")
            ),
        )
    ),
]

FAULTS = [
    Cell("faults", "notice", None, 10, ranks=8, method=Method.FAULT, bound=Bound.AT_MOST),
    Cell("faults", "recovery", None, 0.2, ranks=8, method=Method.FAULT),
]

USUAL = SHARED_MEMORY + OVERSUBSCRIBED + TCP + START
ALL = USUAL + SIZES + RANKS + FIRST_CALLS + SHAREABLE + EXTRAS + CPP + PROGRESS + FILES + DYNAMIC + FOREIGN
ALL += ANALYSIS + FAULTS
GROUPS = list(dict.fromkeys(cell.group for cell in ALL))


def resized(cell: Cell, size: int) -> Cell:
    baseline = resized(cell.baseline, size) if isinstance(cell.baseline, Cell) else cell.baseline
    return replace(cell, size=size, target=None, baseline=baseline)


def against_intolerant(cell: Cell) -> Cell:
    """The cell that tells what fault tolerance costs in this one. A difference or a count keeps its own target."""
    return cell if cell.bound or cell in FAULTS else replace(cell, target=1.03, baseline=INTOLERANT)


def matching(pattern: str) -> list[Cell]:
    """The cells that GROUP[/KIND[:SIZE]][@RANKS] names. A size that the tables lack makes a cell with no target."""
    match = re.fullmatch(r"(\w+)(?:/(\w+)(?::(\d+)([KM]?))?)?(?:@(\d+))?", pattern)
    if not match or match[1] not in GROUPS:
        raise ValueError(f"'{pattern}' is not GROUP[/KIND[:SIZE]][@RANKS] with a group out of {', '.join(GROUPS)}")
    group, kind, digits, suffix, ranks = match.groups()
    cells = [cell for cell in ALL if cell.group == group and kind in (None, cell.kind)]
    cells = [cell for cell in cells if ranks in (None, str(cell.ranks))]
    if digits:
        size = int(digits) * {"": 1, "K": KIB, "M": MIB}[suffix]
        if size > 1024 * MIB:
            raise ValueError(f"the size in '{pattern}' is above the limit of 1024M")
        sized = [cell for cell in cells if cell.size is not None]
        cells = [cell for cell in sized if cell.size == size] or [resized(cell, size) for cell in sized]
    if not cells:
        raise ValueError(f"no cell matches '{pattern}'; --list shows them all")
    return cells


def select(patterns: list[str]) -> list[Cell]:
    """The cells that the patterns name, each after the one that it is compared with."""
    chosen = [cell for pattern in patterns for cell in matching(pattern)] or USUAL
    return list(dict.fromkeys(each for cell in chosen for each in (cell.baseline, cell) if isinstance(each, Cell)))
