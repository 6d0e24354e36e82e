#!/usr/bin/env python3
"""Prints docs/unsupported.md, the list of the functions that have no body in src/api."""

import re
import textwrap
from collections.abc import Iterator

import table
from entry_points import unsupported

# A function is listed under the first heading whose pattern matches the rest of its name.
CHAPTERS = {
    "MPI-IO": r"File_|Register_datarep",
    "The tool information interface": r"T_",
    "Dynamic processes": r"Comm_(accept|connect|get_parent|join|spawn)|(Open|Close)_port|(Lookup|Publish|Unpublish)_",
    "Others": r"",
}

INTRODUCTION = """\
# Unsupported functions

<!-- Written by: bindings/generator/unsupported.py > docs/unsupported.md -->

Cohort exports all {total} functions of the MPI 5.0 standard ABI, so every program links, and implements {working}.
Each of the {missing} below says so on standard error when it is first called, and raises
`MPI_ERR_UNSUPPORTED_OPERATION`. The `MPI_T` calls have no error handler, and return `MPI_T_ERR_NOT_SUPPORTED`."""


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
