#!/usr/bin/env python3
"""What programs and scripts can depend on, as lines of text. The folder interface/ has the record of them.

Run this to add what is new in the build to the record. It never takes a line away.
"""

import re
import tempfile
from pathlib import Path

from project import BIN, BUILD, HERE, LIBRARY, run

RECORD = HERE / "interface"


def symbols(library):
    """The library's name, and each export. Programs copy variables, so the size of one counts."""
    yield re.search(r"soname: \[(.*)\]", run("readelf", "--dynamic", library).stdout)[1]
    for line in run("nm", "--dynamic", "--defined-only", "--format=posix", library).stdout.splitlines():
        name, kind, _, *size = line.split()
        yield name if kind in "TW" else f"{name}, {int(size[0], 16)} bytes"


def c_constants():
    """As a compiler sees them in mpi.h, with the layout of its types."""
    header = run(BIN / "mpicc", "-E", "-dD", "-P", "-x", "c", "-", input="#include <mpi.h>").stdout
    # Other macros are names for functions, addresses in the Fortran library, or empty.
    names = re.findall(r"^#define (MPIX?_[A-Z0-9_]+) (?!\(&|$)", header, re.MULTILINE)
    names += re.findall(r"^ +(MPIX?_[A-Z0-9_]+) = ", header, re.MULTILINE)
    names += [f"sizeof(MPI_{name})" for name in ("Aint", "Count", "Offset", "Status", "Comm")]
    names += [f"offsetof(MPI_Status, MPI_{name})" for name in ("SOURCE", "TAG", "ERROR")]
    statements = "".join(f'printf("{name} = %ld\\n", (long)({name}));\n' for name in names)
    source = f"#include <mpi.h>\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {{\n{statements}}}\n"
    with tempfile.TemporaryDirectory() as folder:
        run(BIN / "mpicc", "-x", "c", "-", "-o", Path(folder, "constants"), input=source)
        return run(Path(folder, "constants")).stdout.splitlines()


def fortran_constants():
    lists = re.findall(r"^ +parameter \((.*)\)", (BUILD / "bindings/fortran/mpif.h").read_text(), re.MULTILINE)
    return ", ".join(lists).split(", ")


def settings():
    """Without the tunables, which may change in any release."""
    table = run(BIN / "cohort-info", "--markdown").stdout.replace("`", "").partition("\n## Tunables\n")[0]
    for name, default, values in re.findall(r"^\| (COHORT_\w+) \| (.*?) \| (.*?) \|", table, re.MULTILINE):
        yield f"{name}, by default {default}, takes {values}"


PARTS = {
    "c_symbols": lambda: symbols(LIBRARY),
    "c_constants": c_constants,
    "fortran_symbols": lambda: symbols(BUILD / "bindings/fortran/libmpifort_abi.so"),
    "fortran_constants": fortran_constants,
    "settings": settings,
}


def is_built(part):
    return not part.startswith("fortran") or (BIN / "mpifort").exists()


def recorded(part):
    return set((RECORD / f"{part}.txt").read_text().splitlines())


if __name__ == "__main__":
    for part in filter(is_built, PARTS):
        lines = recorded(part) | set(PARTS[part]())
        (RECORD / f"{part}.txt").write_text("".join(f"{line}\n" for line in sorted(lines)))
