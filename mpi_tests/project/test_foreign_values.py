"""What bindings/api says of other MPIs' ABIs agrees with their installed headers and libraries."""

import re

import foreign_table
import pytest
from families import FAMILIES
from project import BUILD, run

pytestmark = pytest.mark.parametrize("family", FAMILIES)

# All but functions, other names for the same constant, and the layout of a status, which foreign.F90 checks.
CONSTANTS = [
    name
    for name, constant in foreign_table.STANDARD.items()
    if "function" not in constant.type and not constant.value.startswith("MPI_") and not name.startswith("MPI_F_")
]


def c_values(family, folder):
    """By name, a number, or the symbol whose address the constant is."""
    uses = "".join(f'@ "{name}" {name}\n' for name in CONSTANTS)
    source = f"#define OMPI_OMIT_MPI1_COMPAT_DECLS 0\n#include <mpi.h>\n{uses}"
    header, *expansions = run("cc", "-E", "-P", f"-I{family.prefix}/include", "-", input=source).stdout.split("\n@ ")
    values, statements = {}, ""
    for name, text in zip(CONSTANTS, (line.split(" ", 1)[1].strip() for line in expansions), strict=True):
        if symbol := re.search(r"&\((\w+)\)", text):
            values[name] = symbol[1]
        elif text != name or re.search(rf"^(?!.*extern).*\b{name}\b", header, re.MULTILINE):  # A macro or an enum.
            statements += f'__builtin_printf("{name} %ld\\n", (long)({text}));\n'
    program = f"#define NULL 0\n{header}\nint main(void) {{\n{statements}}}\n"
    run("cc", "-w", "-x", "c", "-", "-o", folder / "values", input=program)
    return values | {name: int(number) for name, number in map(str.split, run(folder / "values").stdout.splitlines())}


def number(text):
    """Handles that are ints are written without their sign."""
    if text.isidentifier():
        return text
    value = int(text, 0)
    return value - (1 << 32) if text.startswith("0x") and value >> 31 == 1 else value


def wrong(abi, theirs, language):
    """Those of their constants that the table does not list with that value, or leaves at another of the standard's."""

    def listed(name):
        texts = [getattr(value, language) for value in abi.values if value.name == name]
        return [number(text) for text in texts or [foreign_table.STANDARD[name].value]]

    return {name: (value, listed(name)) for name, value in theirs.items() if value not in listed(name)}


def test_the_constants_of_c(family, tmp_path):
    theirs = c_values(family, tmp_path)
    assert len(theirs) > 250
    assert wrong(foreign_table.read(family.key), theirs, "c") == {}


def test_the_constants_of_fortran(family):
    text = "".join(path.read_text() for path in family.prefix.glob("include/mpif*.h"))
    pairs = re.findall(r"(?i)parameter *\( *(\w+) *= *(-?\d+)", text)
    # A Fortran string comes with its length, so the constants for those do not matter.
    theirs = {name: int(value) for name, value in pairs if name in CONSTANTS and not name.startswith("MPI_MAX_")}
    assert len(theirs) > 200
    assert wrong(foreign_table.read(family.key), theirs, "fortran") == {}


@pytest.mark.unsanitized("AddressSanitizer pads each object")
def test_the_objects_that_programs_copy_have_the_same_sizes(family):
    def sizes(*libraries):
        lines = run("nm", "--dynamic", "--print-size", "--defined-only", *libraries).stdout
        return {name: int(size, 16) for size, name in re.findall(r"^\w+ (\w+) [BDR] (\w+)$", lines, re.MULTILINE)}

    ours = sizes(BUILD / f"bindings/foreign/libmpi_for_{family.key}.so")
    theirs = sizes(family.prefix / "lib/libmpi.so")
    shared = [name for name in ours if name in theirs]
    assert "MPI_F_STATUS_IGNORE" in shared
    assert {name: ours[name] for name in shared} == {name: theirs[name] for name in shared}
