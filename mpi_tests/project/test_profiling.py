"""A tool that wraps every function sees each of the program's calls once, and none of the library's own."""

import pytest
import table
from project import BIN, HERE, LIBRARY, run


def wrapper(function):
    arguments = ", ".join(parameter.name for parameter in function.parameters)
    return f'{function.prototype()} {{ puts("seen {function.name}"); return P{function.name}({arguments}); }}\n'


@pytest.fixture(scope="module")
def tool(tmp_path_factory):
    source = tmp_path_factory.mktemp("profiling") / "tool.c"
    source.write_text("#include <mpi.h>\n#include <stdio.h>\n" + "".join(map(wrapper, table.functions())))
    library = source.with_name("libtool.so")
    run(BIN / "mpicc", "-shared", "-fPIC", "-Wno-deprecated-declarations", source, "-o", library)
    return library


@pytest.mark.parametrize("way", ["linked", "preloaded"])
def test_a_tool_sees_exactly_the_calls_of_the_program(tool, way, tmp_path):
    program = tmp_path / "program"
    run(BIN / "mpicc", HERE / "profiled.c", *([tool] if way == "linked" else []), "-o", program)
    # A sanitizer's symbolizer would inherit the tool, and could not load it.
    preload = ["env", f"LD_PRELOAD={tool}", "ASAN_OPTIONS=symbolize=0"] if way == "preloaded" else []
    run(BIN / "mpirun", "-n", "3", *preload, program, cwd=tmp_path)

    logs = [log.read_text().splitlines() for log in tmp_path.glob("*.log")]
    assert len(logs) == 3
    for lines in logs:
        calls = [line.removeprefix("call ") for line in lines if line.startswith("call ")]
        assert calls[-1] == "MPI_Finalize"
        assert lines == [f"{event} {name}" for name in calls for event in ("call", "seen")]


@pytest.mark.unsanitized("AddressSanitizer has functions note their own addresses")
def test_the_library_has_no_reference_that_a_tool_could_intercept():
    relocations = run("readelf", "--relocs", "--wide", LIBRARY).stdout
    assert "PMIx_Init" in relocations
    assert "MPI_" not in relocations
