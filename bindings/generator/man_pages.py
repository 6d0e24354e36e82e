"""Writes a man page for each function. Usage: man_pages.py VERSION FOLDER [HAND-WRITTEN-PAGE]...

A page is written whole under each of its names, since links do not survive every way of installing and packing it.
"""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import descriptions
import fortran
import table
from descriptions import ARGUMENT, MPI_NAME, Description
from fortran_arguments import ADDRESS, Procedure, procedures
from table import Function

DATE = "2027-01-01"  # Not the day of the build, which would then not be reproducible.
WIDTH = 71  # What man's indent leaves of 80 columns.
CALLBACKS = {callback.name: callback for callback in table.callbacks()}
MACROS = {"toint": "c2f", "fromint": "f2c"}  # The other names that mpi.h has for the conversions of handles.


def roff(text: str) -> str:
    """A line of prose, with MPI's names in bold and arguments in italics."""
    text = re.sub(r"(?<!\w)-", r"\\-", text.replace("\\", r"\e"))
    text = re.sub(rf"{MPI_NAME}|\bCOHORT_\w+", r"\\fB\g<0>\\fR", text)
    text = re.sub(r"`(.*?)`", r"\\fB\1\\fR", re.sub(ARGUMENT, r"\\fI\1\\fR", text))
    return r"\&" * text.startswith((".", "'")) + text


def wrapped(statement: str, indent: int = 0, continuation: str = "") -> str:
    """Breaks code after a comma or a double colon, or after the parenthesis if the first argument does not fit."""
    unbroken = re.sub(r"(?<!,)(?<!::) ", "\0", statement)
    width = WIDTH - len(continuation)
    if indent + len(unbroken.split(" ")[0]) > width:
        unbroken = unbroken.replace("(", "( ", 1)
    lines = textwrap.wrap(
        unbroken,
        width,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + 8),
        break_long_words=False,
    )
    return f"{continuation}\n".join(lines).replace("\0", " ")


def code(title: str, preamble: str, forms: Iterable[str], name: str) -> Iterator[str]:
    text = "\n\n".join([preamble, *forms]).replace("'", r"\(aq")
    yield from (f".SS {title}", ".nf", re.sub(rf"\b{name}(_c)?(?=\()", r"\\fB\g<0>\\fR", text), ".fi")


def c_forms(functions: list[Function]) -> Iterator[str]:
    yield from (wrapped(f"{function.prototype()};") for function in functions)
    types = dict.fromkeys(parameter.base_type for function in functions for parameter in function.parameters)
    yield from (wrapped(f"typedef {CALLBACKS[name].prototype()};") for name in types if name in CALLBACKS)


def fortran_form(name: str, each: Procedure) -> str:
    # TARGET and the directive on a declaration's second line are for the compiler, and ask nothing of a caller.
    lines = [fortran.declaration(each, dummy).splitlines()[0].replace(", target", "") for dummy in each.dummies]
    if each.has_ierror:
        lines.append("integer, optional, intent(out) :: ierror" if each.f08 else "integer :: ierror")
    kind = {"double": "double precision function", "MPI_Aint": f"{ADDRESS} function"}.get(each.function.returns)
    keywords = [dummy.keyword for dummy in each.dummies] + ["ierror"] * each.has_ierror
    statements = ["! With large counts:"] * each.function.name.endswith("_c")
    statements += [wrapped(f"{kind or 'subroutine'} {name}({', '.join(keywords)})", 0, " &")]
    for attributes, alike in groupby((line.split(" :: ") for line in lines), key=lambda parts: parts[0]):
        statements.append(wrapped(f"{attributes} :: {', '.join(parts[1] for parts in alike)}", 4, " &"))
    return "\n".join(statements)


def by_page(named: Iterable[tuple[str, Procedure]]) -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for name, each in named:
        forms.setdefault(name.removesuffix("_c"), []).append(fortran_form(name, each))
    return forms


def result(function: Function) -> str | None:
    if function.returns != "int" or function.name.endswith("_toint"):
        return None
    if function.name.startswith("MPI_T_"):
        return "MPI_SUCCESS, or the code of an error. No error handler is called."
    if function.name.startswith("MPI_File_") and not function.name.endswith("_create_errhandler"):
        default = "which for files returns the code unless the program has set another"
    else:
        default = "which by default ends the job"
    ierror = "" if function.variadic else " Fortran gets it in *ierror*."
    return (
        f"MPI_SUCCESS, or the code of an error.{ierror} An error first goes to an error handler, {default}. "
        "MPI_Error_string says what was wrong."
    )


class Manual:
    def __init__(self, version: str) -> None:
        self.version = version
        self.pages = descriptions.pages()
        self.descriptions = descriptions.descriptions(descriptions.FILE.read_text())
        self.mpi = by_page(
            (each.function.name, each) for each in procedures(f08=False) if each.function.name in self.pages
        )
        self.f08 = by_page((name, each) for name, _, each in fortran.f08_specifics() if name.startswith("MPI"))

    def names(self, name: str) -> list[str]:
        prefix, _, suffix = name.rpartition("_")
        return [each.name for each in self.pages[name]] + ([f"{prefix}_{MACROS[suffix]}"] if suffix in MACROS else [])

    def synopsis(self, name: str) -> Iterator[str]:
        macros = [f"#define {macro} {name}" for macro in self.names(name)[len(self.pages[name]) :]]
        extension = "_ext" * self.pages[name][0].is_extension
        suffix = extension.replace("_", "-")
        yield from code("C", f"#include <mpi{suffix}.h>", [*c_forms(self.pages[name]), *macros], name)
        if name in self.f08:
            yield from code("Fortran 2008", f"use mpi_f08{extension}", self.f08[name], name)
        if name in self.mpi:
            yield from code("Fortran", f"use mpi{extension}  ! or include 'mpif{suffix}.h'", self.mpi[name], name)

    def related(self, name: str, words: Description) -> list[str]:
        """The function's other forms, and those that its words mention."""
        text = " ".join([*words.paragraphs, *words.choices, *(meaning for _, meaning in words.arguments)])
        forms = {other for other, described in self.descriptions.items() if described.base == words.base}
        return sorted((forms | set(re.findall(MPI_NAME, text)) & self.pages.keys()) - {name})

    def page(self, name: str) -> Iterator[str]:
        function, words = self.pages[name][0], self.descriptions[name]
        yield f'.TH {name} 3 {DATE} "Cohort {self.version}" "Cohort Manual"'
        yield from (".nh", ".ad l", ".SH NAME", rf"{', '.join(self.names(name))} \- {words.summary}")
        yield from (".SH SYNOPSIS", *self.synopsis(name))
        paragraphs = list(words.paragraphs)
        if function.anytime and not name.startswith(("MPI_T_", "MPI_Init", "MPI_Session_init")):
            paragraphs.append("It may be called before MPI is initialized, and after it is finalized.")
        yield from (".SH DESCRIPTION", "\n.PP\n".join(map(roff, paragraphs)))
        if words.arguments:
            yield ".SH ARGUMENTS"
        for parameter, meaning in words.arguments:
            yield from (".TP", rf"\fI{parameter.name}\fR ({parameter.direction})", roff(meaning))
        if returned := result(function):
            yield from (".SH RETURN VALUE", roff(returned))
        if words.choices:
            yield from (".SH IN COHORT", "\n.PP\n".join(map(roff, words.choices)))
        references = [rf"\fB{other}\fR(3)" for other in self.related(name, words)]
        references += [rf"Cohort's \fIdocs/{words.docs_page}\fR"] * bool(words.docs_page)
        if references:
            yield from (".SH SEE ALSO", ",\n".join(references))


def main(version: str, output: str, *hand_written: str) -> None:
    manual, folder = Manual(version), Path(output)
    texts = ["\n".join(manual.page(name)) + "\n" for name in manual.pages]
    texts += [Path(page).read_text() for page in hand_written]
    shutil.rmtree(folder, ignore_errors=True)  # A page must not outlive its function.
    folder.mkdir()
    for text in texts:
        names = text.partition(".SH NAME\n")[2].partition(r" \- ")[0]
        for name in re.findall(MPI_NAME, names):
            (folder / f"{name}.3").write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
