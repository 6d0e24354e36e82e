"""The Debian package, installed by dpkg under a root of its own."""

import re
import shutil
from pathlib import Path

import pytest
from project import BUILD, CHECKOUT, MAIN_JOB, assert_is_main_jobs_output, man_page_found, run

pytestmark = [
    pytest.mark.usefixtures("as_a_user"),
    pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="dpkg-dev is not installed"),
    pytest.mark.skipif(
        "/external/" in run("ldd", BUILD / "bin/mpirun").stdout,
        reason="the build's libraries are not Debian's",
    ),
]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return run(CHECKOUT / "tools/make_deb", BUILD, tmp_path_factory.mktemp("package")).stdout.strip()


@pytest.fixture(scope="module")
def root(package, tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    options = [f"--root={root}", "--log=/dev/null", "--force-depends,not-root,bad-path"]
    run("dpkg", *options, "--install", package)
    return root


def test_its_commands_build_and_run_the_main_job(root):
    run(root / "usr/bin/mpicxx.cohort", MAIN_JOB, "-o", "program")
    assert f"{root}/usr/lib/cohort/lib/libmpi_abi.so.1" in run("ldd", "program").stdout
    assert_is_main_jobs_output(run(root / "usr/bin/mpirun.cohort", "-n", "32", "./program").stdout)


def test_no_other_mpi_can_have_a_file_in_common_with_it(root):
    files = [path.relative_to(root) for path in root.glob("usr/**/*") if path.is_symlink() or path.is_file()]
    assert Path("usr/share/man/man1/mpiexec.cohort.1.gz") in files
    assert [file for file in files if "cohort" not in str(file)] == []


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
def test_man_finds_the_page_of_a_function_with_or_without_the_path(root):
    tree, system = root / "usr/lib/cohort", root / "usr/share/man"
    assert man_page_found(tree / "bin", "MPI_Allreduce") == tree / "share/man/man3/MPI_Allreduce.3"
    for section in ([], ["3cohort"]):
        found = man_page_found(root / "usr/bin", *section, "MPI_Allreduce")
        assert found == system / "man3/MPI_Allreduce.3cohort.gz"


def test_pkg_config_knows_where_it_is(root):
    [folder] = root.glob("usr/lib/*-linux-*/pkgconfig")
    flags = run("pkg-config", "--cflags", "cohort", environment={"PKG_CONFIG_PATH": str(folder)})
    assert flags.stdout.split() == ["-I/usr/lib/cohort/include"]


def test_it_depends_on_what_it_links_and_on_what_it_loads(package):
    names = re.findall(r"lib[a-z]+", run("dpkg-deb", "--field", package, "Depends").stdout)
    assert {"libpmix", "libhwloc", "libfabric", "libdw"} <= set(names)
