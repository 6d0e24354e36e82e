"""The library exports the standard's functions, those of mpi-ext.h and their PMPI_ names, and nothing else."""

import pytest
from project import LIBRARY, run


@pytest.fixture(scope="module")
def symbols():
    """The type and the address of each exported symbol."""
    rows = map(str.split, run("nm", "--dynamic", "--defined-only", LIBRARY).stdout.splitlines())
    return {name: (kind, address) for address, kind, name in rows}


def test_exactly_the_664_functions_the_extensions_and_their_pmpi_names_are_exported(symbols):
    """test_interface.py pins their names."""
    names = {name for name in symbols if name.startswith("MPI_")}
    assert len(names) == 664
    extensions = {name for name in symbols if name.startswith("MPIX_Comm_")}
    assert len(extensions) == 10
    assert symbols.keys() == {prefix + name for name in names | extensions for prefix in ("", "P")}


def test_each_function_is_a_weak_alias_of_its_pmpi_name(symbols):
    for name in {name.removeprefix("P") for name in symbols}:
        kind, address = symbols["P" + name]
        assert (kind, symbols[name]) == ("T", ("W", address)), name


def test_the_library_has_the_standard_name_and_does_not_link_libfabric():
    dynamic_section = run("readelf", "--dynamic", LIBRARY).stdout
    assert "[libmpi_abi.so.1]" in dynamic_section
    assert "[libfabric" not in dynamic_section
