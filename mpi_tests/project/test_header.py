"""mpi.h compiles cleanly in the oldest and the newest dialects, under the warnings that careful programs turn on."""

import re
import shutil

import pytest
import table
from project import BUILD, run

WARNINGS = ["-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Wundef", "-Wconversion", "-Wcast-qual", "-Werror"]
LANGUAGES = {"c": ["-Wstrict-prototypes"], "c++": ["-Wold-style-cast"]}


def program():
    """Uses every constant, since a macro can only draw a warning where it is expanded."""
    uses = [f"    {{ {constant.type} value = {constant.name}; (void)value; }}\n" for constant in table.constants()]
    return "#include <mpi.h>\n#include <mpi.h>\nint main(void) {\n" + "".join(uses) + "    return 0;\n}\n"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("standard", ["c90", "c99", "c17", "c++11", "c++20"])
def test_the_header_draws_no_warning(compiler, standard):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    language = standard.rstrip("0123456789")
    options = [f"-std={standard}", *WARNINGS, *LANGUAGES[language], f"-I{BUILD}/include", "-fsyntax-only"]
    assert run(compiler, *options, "-x", language, "-", input=program()).stderr == ""


def test_the_conversions_outside_the_abi_have_profiling_names_too():
    header = (BUILD / "include/mpi.h").read_text()
    conversions = set(re.findall(r"\bMPI_\w+_(?:c|f|f08)2(?:c|f|f08)\b", header))
    assert len(conversions) == 2 * 11 + 6  # Both ways for each kind of handle, and among the three forms of a status.
    uses = "".join(f"    (void)P{name};\n" for name in conversions)
    source = f"#include <mpi.h>\nint main(void) {{\n{uses}}}\n"
    run("cc", f"-I{BUILD}/include", "-fsyntax-only", "-x", "c", "-", input=source)
