#!/usr/bin/env python3
"""Prints docs/unsupported.md, the list of the functions that have no body in src/api."""

import re
import textwrap
from collections.abc import Iterator

import table
from entry_points import unsupported

# A function is listed under the first heading whose pattern matches the rest of its name.
CHAPTERS = {
    "Dynamic processes": r"Comm_(accept|connect|get_parent|join|spawn)|(Open|Close)_port",
    "Others": r"",
}

INTRODUCTION = """\
# Unsupported functions

<!-- Written by: bindings/generator/unsupported.py > docs/unsupported.md -->

Cohort implements {working} of the {total} functions of the MPI 5.0 standard ABI. A program that uses one of the
{missing} below fares as follows:

| Language | What happens |
|---|---|
| C and C++ | It links, since the library exports every function. The call fails |
| Fortran, with any binding | It does not link, even if the call never runs: `undefined reference to mpi_open_port_` |
| Java | It does not compile: package `mpi` has no such class or method |
| [Python](python.md) | The call raises `MPI.Exception` |

A call that fails says so on standard error the first time, and raises `MPI_ERR_UNSUPPORTED_OPERATION`, which by default
ends the job. In Fortran, naming such a function after `ONLY`, or passing it an argument by keyword, already fails to
compile."""


def paragraphs() -> Iterator[str]:
    names = [function.name for function in unsupported()]
    total = len(table.functions())
    yield INTRODUCTION.format(total=total, working=total - len(names), missing=len(names))
    for heading, pattern in CHAPTERS.items():
        if listed := [name for name in names if re.match(f"MPI_({pattern})", name)]:
            yield f"## {heading}"
            yield textwrap.fill(", ".join(f"`{name}`" for name in listed), width=120)
            names = [name for name in names if name not in listed]


if __name__ == "__main__":
    print(*paragraphs(), sep="\n\n")
