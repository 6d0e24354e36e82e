"""The library exports the standard's functions and their profiling twins, and nothing else."""

import pytest
import table
from project import LIBRARY, run


@pytest.fixture(scope="module")
def symbols():
    """The type and the address of each exported symbol."""
    rows = map(str.split, run("nm", "--dynamic", "--defined-only", LIBRARY).stdout.splitlines())
    return {name: (kind, address) for address, kind, name in rows}


def test_exactly_the_664_functions_and_their_twins_are_exported(symbols):
    names = {function.name for function in table.functions()}
    assert len(names) == 664
    assert symbols.keys() == names | {"P" + name for name in names}


def test_each_function_is_a_weak_name_for_its_twin(symbols):
    for function in table.functions():
        kind, address = symbols["P" + function.name]
        assert (kind, symbols[function.name]) == ("T", ("W", address)), function.name


def test_the_library_has_the_standard_name_and_does_not_link_libfabric():
    dynamic_section = run("readelf", "--dynamic", LIBRARY).stdout
    assert "[libmpi_abi.so.1]" in dynamic_section
    assert "[libfabric" not in dynamic_section
