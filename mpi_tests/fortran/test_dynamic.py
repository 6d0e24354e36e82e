"""Spawning and connecting, in each binding."""

import pytest
from compiling import BUILD, HERE, run


@pytest.mark.parametrize("binding", ["INCLUDE", "MODULE", "F08"])
def test_spawning_and_connecting(binding, tmp_path):
    helper = run(BUILD / "bin/mpicc", "-c", HERE / "dynamic.c", "-o", tmp_path / "helper.o")
    assert helper.returncode == 0, helper.stderr
    options = [f"-D{binding}", *["-fallow-argument-mismatch"] * (binding == "INCLUDE")]
    sources = [HERE / "checks.f90", HERE / "dynamic.F90", "helper.o"]
    built = run(BUILD / "bin/mpifort", *options, *sources, "-o", "dynamic", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    result = run(BUILD / "bin/mpirun", "-n", "2", tmp_path / "dynamic")
    assert result.returncode == 0, result.stderr
