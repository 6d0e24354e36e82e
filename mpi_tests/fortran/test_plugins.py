"""Fortran in libraries that a C program loads with RTLD_LOCAL, as Python and R do."""

import shutil

import pytest
from compiling import BUILD, HERE, run

BINDINGS = ["INCLUDE", "MODULE", "F08"]


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    program = tmp_path_factory.mktemp("host") / "host"
    succeed(BUILD / "bin/mpicc", HERE / "plugin_host.c", "-o", program, "-ldl")
    return program


@pytest.mark.parametrize("first", BINDINGS)
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_every_special_constant_is_recognised_in_every_plugin(host, linker, first, tmp_path):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"ld.{linker} is not installed")
    plugins = [tmp_path / f"{index}.so" for index in range(1 + len(BINDINGS))]
    for plugin, binding in zip(plugins, [first, *BINDINGS], strict=True):
        options = ["-shared", "-fPIC", f"-fuse-ld={linker}", f"-D{binding}"]
        succeed(BUILD / "bin/mpifort", *options, HERE / "plugin.F90", "-o", plugin)
    succeed(BUILD / "bin/mpirun", "-n", "2", host, "use_constants", *plugins, plugins[0])


@pytest.mark.parametrize("scopes", ["LGL", "GLG", "LLG"])
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_local_and_global_plugins_mix(host, linker, scopes, tmp_path):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"ld.{linker} is not installed")
    options = ["-shared", "-fPIC", f"-fuse-ld={linker}"]
    succeed(BUILD / "bin/mpifort", *options, HERE / "plugin.F90", "-o", tmp_path / "plugin.so")
    plugins = [
        "+" * (scope == "G") + str(shutil.copy(tmp_path / "plugin.so", tmp_path / f"{index}.so"))
        for index, scope in enumerate(scopes)
    ]
    succeed(BUILD / "bin/mpirun", "-n", "2", host, "use_constants", *plugins, plugins[0])


@pytest.mark.parametrize(
    ("unit", "statement"),
    [("newunit=unit", "call MPI_Pcontrol(0)"), ("unit", "continue")],
    ids=["with the binding", "without it"],
)
def test_a_fatal_error_in_c_keeps_what_a_plugin_wrote(host, unit, statement, tmp_path):
    (tmp_path / "writer.f90").write_text(
        f"""subroutine write_before_failure() bind(C)
        integer :: unit = 20
        open ({unit}, file="log")
        write (unit, "(a)") "kept"
        {statement}
        end
        """
    )
    options = ["-shared", "-fPIC", "-Wl,--as-needed"]
    succeed(BUILD / "bin/mpifort", *options, "writer.f90", "-o", "writer.so", cwd=tmp_path)
    result = run(BUILD / "bin/mpirun", "-n", "1", host, "write_before_failure", "./writer.so", cwd=tmp_path)
    assert "MPI_ERR_COMM" in result.stderr
    assert (tmp_path / "log").read_text() == "kept\n"
