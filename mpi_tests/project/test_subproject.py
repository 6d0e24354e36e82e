"""A project that follows docs/install.md to have Cohort as a subproject, with fmt from its wrap.

It builds all of Cohort again, so only `.ci/full subproject` runs it. That puts fmt's source in external/fmt.
"""

import configparser
import re
import shutil

import pytest
from project import CHECKOUT, EXAMPLES, MAIN_JOB, assert_is_main_jobs_output, code_blocks, install, repository_of, run

PAGE = CHECKOUT / "docs/install.md"
IN_FORTRAN = """
add_languages('fortran', native: false)
test('in Fortran', find_program('mpirun'), args: [
    '-n', '4', executable('sessions', 'sessions.f90', dependencies: dependency('cohort-fortran'))
])
"""


def local_fmt(destination):
    """An environment in which git takes the wrap's URL to mean the local copy, tagged with that copy's version."""
    wrap = configparser.ConfigParser()
    wrap.read(CHECKOUT / "subprojects/fmt.wrap")
    source = CHECKOUT / "external/fmt"
    digits = re.search(r"define FMT_VERSION (\d+)(\d\d)(\d\d)\b", (source / "include/fmt/core.h").read_text()).groups()
    url = repository_of(source, destination, tag=".".join(str(int(number)) for number in digits))
    return {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{url}.insteadOf",
        "GIT_CONFIG_VALUE_0": wrap["wrap-git"]["url"],
    }


@pytest.mark.usefixtures("as_a_user")
def test_a_subproject_runs_the_main_job_and_so_does_its_installed_tree_once_the_sources_are_gone(tmp_path):
    project = tmp_path / "a project"
    (project / "subprojects").mkdir(parents=True)
    shutil.copy(MAIN_JOB, project)
    shutil.copy(EXAMPLES / "sessions.f90", project)
    [wrap], [build_file] = code_blocks(PAGE, "ini"), code_blocks(PAGE, "meson")
    url = repository_of(CHECKOUT, tmp_path / "cohort.git")
    (project / "subprojects/cohort.wrap").write_text(re.sub(r"url = .*", f"url = {url}", "\n".join(wrap)))
    (project / "meson.build").write_text("\n".join(build_file) + IN_FORTRAN)

    build = project / "build"
    options = ["--force-fallback-for=cohort,fmt", "-Doptimization=0", "-Ddebug=false", "-Dcohort:java=disabled"]
    run("meson", "setup", build, project, *options, environment=local_fmt(tmp_path / "fmt.git"))
    run("meson", "compile", "-C", build, timeout=3000)
    output = run("meson", "test", "-C", build, "--verbose").stdout
    assert_is_main_jobs_output("\n".join(re.findall(r"^world .*", output, re.MULTILINE)))
    assert "Process 3 of 4" in output
    assert "libfmt" not in run("ldd", build / "training_split").stdout

    tree = install(build, tmp_path / "my cohort")
    shutil.rmtree(project)
    run(tree / "bin/mpicxx", MAIN_JOB, "-o", "program")
    assert_is_main_jobs_output(run(tree / "bin/mpirun", "-n", "32", "./program").stdout)
