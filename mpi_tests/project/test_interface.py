"""Nothing that programs and scripts depend on disappears or changes: the build is compared with a record."""

import re
from pathlib import Path

import interface
import pytest
from project import BIN, CHECKOUT, run

COMMAND_LINES = sorted(line.split() for line in interface.recorded("commands"))
BINDING_OF = dict.fromkeys(["mpifort", "mpif90", "mpif77"], "libmpifort_abi.so") | {"mpijavac": "mpi.jar"}


@pytest.mark.parametrize("part", interface.PARTS)
def test_the_build_matches_the_record(part):
    if not interface.is_built(part):
        pytest.skip("the binding is not built")
    recorded, built = interface.recorded(part), set(interface.PARTS[part]())
    assert not recorded - built, "these have disappeared or changed, which breaks users' programs"
    assert not built - recorded, "these are new: run mpi_tests/project/interface.py to record them"


@pytest.mark.usefixtures("as_a_user")
@pytest.mark.parametrize("words", COMMAND_LINES, ids=" ".join)
def test_a_recorded_command_line_is_accepted(installed, words):
    command, *arguments = words
    if command in BINDING_OF and not (installed / "lib" / BINDING_OF[command]).exists():
        pytest.skip("the binding is not built")
    if command in ("mpirun", "mpiexec"):
        # It reads up to --version and starts nothing. An option that took more or fewer words would spoil that.
        Path("hosts").write_text("a\nb slots=4\nc:4\n")
        arguments.append("--version")
    assert run(installed / "bin" / command, *arguments).stdout


def test_every_command_and_every_option_of_mpirun_is_recorded():
    tables = [(CHECKOUT / f"tools/mpirun/{name}.cpp").read_text() for name in ("option_table", "foreign_options")]
    lists = re.findall(r'\{\{("[^}]*")\}, (?:flag|valued)', "".join(tables))
    options = set(re.findall(r'"(.*?)"', " ".join(lists)))
    advice = "add a line to mpi_tests/project/interface/commands.txt"
    assert options == {words[1].lstrip("-") for words in COMMAND_LINES if words[0] == "mpirun"}, advice
    assert {path.name for path in BIN.iterdir()} <= {words[0] for words in COMMAND_LINES}, advice
