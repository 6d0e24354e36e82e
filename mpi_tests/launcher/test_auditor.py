"""The library in LD_AUDIT does no harm to programs that load no other MPI."""

import pytest
from launching import MPIRUN, SCRIPTED

PROGRAM = """
#include <stdio.h>
#include <stdlib.h>
extern __thread char room[];
char* first(void);
char* second(void);
int main(int count, char** arguments) {
    const char* tunables = getenv("GLIBC_TUNABLES");
    printf("%s %d %s\\n", arguments[count - 1], USE, tunables ? tunables : "none");
}
"""


def program_with_libraries(shell, size, model, use):
    for name, variable in ("first", "room"), ("second", "more"):
        source = f"__thread char {variable}[{size}] = {{3}}; char* {name}(void) {{ return {variable}; }}"
        options = ["-shared", "-fPIC", f"-ftls-model={model}"]
        shell.output("cc", *options, "-xc", "-", "-o", f"lib{name}.so", input=source)
    libraries = ["-L.", "-lfirst", "-lsecond", "-Wl,-rpath,$ORIGIN"]
    shell.output("cc", f"-DUSE={use}", "-xc", "-", "-o", "program", *libraries, input=PROGRAM)
    return "./program"


@pytest.mark.parametrize("size", [700, 3000, 1_000_000])
@pytest.mark.parametrize(
    ("model", "use"), [("initial-exec", "*first() + *second()"), ("global-dynamic", "*room + *second()")]
)
def test_libraries_may_need_much_static_thread_local_storage(shell, size, model, use):
    program = program_with_libraries(shell, size, model, use)
    tunables = {"GLIBC_TUNABLES": "glibc.malloc.check=0"}
    output = shell.output(MPIRUN, "-n", 1, "sh", "-c", f"{program} 'two words'", env=tunables)
    assert output.startswith("two words 6 glibc.malloc.check=0")


def test_a_program_whose_storage_need_not_be_static_is_left_alone(shell):
    shell.environment.pop("GLIBC_TUNABLES", None)
    program = program_with_libraries(shell, 1_000_000, "global-dynamic", "*first() + *second()")
    assert shell.output(MPIRUN, "-n", 1, program, "word") == "word 6 none\n"


@pytest.mark.parametrize("tool", [[], ["env", "-u", "NOTHING"]], ids=["alone", "behind a tool"])
def test_a_binary_for_cohort_gets_no_auditor(shell, tool):
    report = {"NESTED": 'echo "[$LD_AUDIT]"'}
    assert shell.output(MPIRUN, "-n", 1, *tool, SCRIPTED, "nested", env=report) == "[]\n"
    hidden = shell.output(MPIRUN, "-n", 1, *tool, "sh", "-c", f"{SCRIPTED} nested", env=report)
    assert hidden.endswith("/audit.so]\n")
