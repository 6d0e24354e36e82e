"""Runs the scenarios of survivors.cpp."""

import re

from cluster import BUILD

SURVIVORS = BUILD / "mpi_tests/faults/survivors"
TOLERANT = ["--with-ft", "ulfm", "--timeout", 90]
# Those in which one rank is killed, and the others finish.
SCENARIOS = [
    "named-calls",
    "wildcards",
    "half-done",
    "last-words",
    "revocation",
    "revoked-send",
    "agreement",
    "collectives",
    "constructors",
    "half-duplicated",
    "created-windows",
    "allocated-windows",
    "open-epochs",
    "dynamic-window",
    "files",
    "finalizing",
    "killed",
    "session",
]


def failed_ranks(errors):
    """mpirun must have said nothing else."""
    lines = [re.fullmatch(r"cohort: ranks? (.*?) ha(?:s|ve) failed: .*", line) for line in errors.splitlines()]
    assert all(lines), errors
    ranges = [re.findall(r"(\d+)(?:-(\d+))?", line[1]) for line in lines]
    return sorted(rank for each in ranges for first, last in each for rank in range(int(first), int(last or first) + 1))


def assert_survival(result, ranks, victims):
    assert (result.returncode, result.stdout) == (0, "survived\n" * (ranks - len(victims))), result.stderr
    assert failed_ranks(result.stderr) == victims
