"""A folder of src/ includes only the folders below it, and the bindings only the public headers."""

import os
import re
from pathlib import Path

from project import CHECKOUT

# Lowest first. The folders of one layer do not know each other.
LAYERS = [
    {"base"},
    {"registry", "objects"},
    {"ipc"},
    {"control"},
    {"runtime"},
    {"group", "datatype"},
    {"progress"},
    {"transport"},
    {"transport/shm", "transport/ofi"},
    {"engine"},
    {"p2p"},
    {"coll"},
    {"comm"},
    {"rma", "diagnostics", "dynamic"},
    {"io", "analysis"},
    {"session", "tool"},
    {"api"},
]
HEIGHT = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}
SRC = CHECKOUT / "src"


def sources(*folders):
    found = [
        path for folder in folders for path in folder.rglob("*") if path.suffix in (".cpp", ".hpp", ".c", ".h", ".in")
    ]
    assert found
    return found


def folder_of(path):
    return path.parent.relative_to(SRC).as_posix()


def internal_includes(source):
    """The files of src/ that `source` includes, however it spells their paths."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', source.read_text(), re.MULTILINE):
        candidates = [Path(os.path.normpath(base / name)) for base in (source.parent, SRC)]
        header = next((path for path in candidates if path.is_file()), None)
        if header and header.is_relative_to(SRC):
            yield header


def test_every_folder_of_the_library_has_a_layer():
    assert {folder_of(source) for source in sources(SRC)} <= HEIGHT.keys()


def test_a_folder_includes_only_itself_and_lower_layers():
    includes = [(source, header) for source in sources(SRC) for header in internal_includes(source)]
    assert includes
    upward = [
        f"{source.relative_to(SRC)} includes {header.relative_to(SRC)}"
        for source, header in includes
        if source.parent != header.parent and HEIGHT[folder_of(header)] >= HEIGHT[folder_of(source)]
    ]
    assert not upward, "\n".join(upward)


def test_only_three_files_outside_the_transports_name_a_particular_one():
    naming = {
        source.relative_to(SRC).as_posix()
        for source in sources(SRC)
        if not source.is_relative_to(SRC / "transport")
        and re.search(r"\b(shm|ofi)::|transport/(shm|ofi)/", source.read_text())
    }
    assert naming == {"engine/transports.hpp", "engine/transports.cpp", "engine/fast_path.hpp"}


def test_the_commands_include_only_the_layers_of_the_common_library():
    commands = sources(*(CHECKOUT / "tools" / name for name in ("common", "info", "mpirun", "profile", "wrappers")))
    used = {folder_of(header) for source in commands for header in internal_includes(source)}
    assert used == {"base", "registry", "ipc", "control"}


def test_the_bindings_and_examples_include_nothing_internal():
    users = sources(CHECKOUT / "include", CHECKOUT / "bindings", CHECKOUT / "examples")
    assert not [(source, header) for source in users for header in internal_includes(source)]
