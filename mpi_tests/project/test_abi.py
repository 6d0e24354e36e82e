"""A binary built for MPICH 5's standard ABI runs on Cohort, and one built for Cohort runs on MPICH."""

import pytest
import table
from project import BIN, CHECKOUT, HERE, LIBRARY, run

MPICH = (CHECKOUT / "external/mpich").resolve()
MPICH_WRAPPER = MPICH / "bin/mpicc_abi"
EXPECTED = "size 2, sum 2, source 0, tag 7, count 3, MPI_ERR_RANK"

pytestmark = pytest.mark.skipif(
    not MPICH_WRAPPER.exists(), reason="conda-forge's MPICH 5 is not in external/mpich; tools/setup test installs it"
)


def compile_with(wrapper, source, executable):
    # conda-forge's wrapper would look for conda-forge's compiler. The new tags let LD_LIBRARY_PATH beat the run path.
    run(wrapper, source, "-o", executable, "-Wl,--enable-new-dtags", environment={"MPICH_CC": "cc"})
    return executable


def output_on(launcher, library_folder, program):
    return run(launcher, "-n", "2", "env", f"LD_LIBRARY_PATH={library_folder}", program).stdout.splitlines()


@pytest.mark.unsanitized("MPICH's wrapper does not link the sanitizers' runtime")
def test_a_binary_built_with_mpich_runs_on_cohort(tmp_path):
    program = compile_with(MPICH_WRAPPER, HERE / "abi.c", tmp_path / "program")
    result, library, *_ = output_on(BIN / "mpirun", LIBRARY.parent, program)
    assert result == EXPECTED
    assert library.startswith("Cohort")


@pytest.mark.unsanitized("MPICH 5.0.2 reads past one of its buffers as it starts")
def test_a_binary_built_with_cohort_runs_on_mpich(tmp_path):
    program = compile_with(BIN / "mpicc", HERE / "abi.c", tmp_path / "program")
    result, library, *_ = output_on(MPICH / "bin/mpiexec", MPICH / "lib", program)
    assert result == EXPECTED
    assert library.startswith("MPICH")


def test_every_constant_has_the_same_value_in_both_headers(tmp_path):
    names = [constant.name for constant in table.constants()]
    statements = "".join(f'printf("{name} %ld\\n", (long)({name}));\n' for name in names)
    source = tmp_path / "constants.c"
    source.write_text(f"#include <mpi.h>\n#include <stdio.h>\nint main(void) {{\n{statements}}}\n")
    ours = run(compile_with(BIN / "mpicc", source, tmp_path / "ours")).stdout.splitlines()
    their_library = {"LD_LIBRARY_PATH": str(MPICH / "lib")}  # Their wrapper sets no run path.
    theirs = run(
        compile_with(MPICH_WRAPPER, source, tmp_path / "theirs"), environment=their_library
    ).stdout.splitlines()
    assert len(ours) == len(names)
    assert ours == theirs


def test_every_function_has_the_same_type_in_both_headers(tmp_path):
    """C rejects a second declaration that differs from the first."""
    ours_alone = ("MPI_Psend_init_c", "MPI_Precv_init_c")  # The API table says why.
    functions = [function for function in table.functions() if function.name not in ours_alone]
    source = tmp_path / "functions.c"
    uses = "".join(f"(void){function.name};\n" for function in functions)
    declarations = "".join(f"{function.prototype()};\n" for function in functions)
    source.write_text(f"#include <mpi.h>\nint main(void) {{\n{uses}}}\n{declarations}")
    compile_with(MPICH_WRAPPER, source, tmp_path / "program")
