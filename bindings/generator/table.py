"""Reads the API table in bindings/api, from which every repetitive part of Cohort is generated."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

TABLE = Path(__file__).resolve().parent.parent / "api"

# The C type of each kind of handle, and the prefix of its conversion functions.
HANDLES = {
    "MPI_Comm": "Comm",
    "MPI_Datatype": "Type",
    "MPI_Errhandler": "Errhandler",
    "MPI_File": "File",
    "MPI_Group": "Group",
    "MPI_Info": "Info",
    "MPI_Message": "Message",
    "MPI_Op": "Op",
    "MPI_Request": "Request",
    "MPI_Session": "Session",
    "MPI_Win": "Win",
}


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    extents: str  # "", "[]" or "[][3]"
    notes: frozenset[str]

    @property
    def declaration(self) -> str:
        return f"{self.type} {self.name}{self.extents}"

    @property
    def base_type(self) -> str:
        return self.type.removeprefix("const ").rstrip("*")

    @property
    def is_pointer(self) -> bool:
        return self.type.endswith("*") or bool(self.extents)

    @property
    def direction(self) -> str:
        for direction in self.notes & {"in", "out", "inout"}:
            return direction
        writable = self.is_pointer and not self.type.startswith("const") and "function" not in self.type
        return "out" if writable else "in"


@dataclass(frozen=True)
class Function:
    name: str
    returns: str
    parameters: tuple[Parameter, ...]
    variadic: bool
    anytime: bool
    local: bool
    stem: str  # The name in the table, without its prefix. A large-count form shares it with the plain one.

    @property
    def short_name(self) -> str:
        """Without "MPI_" or "MPIX_"."""
        return self.name.partition("_")[2]

    @property
    def is_extension(self) -> bool:
        return self.name.startswith("MPIX_")

    def prototype(self, name: str | None = None) -> str:
        parameters = [parameter.declaration for parameter in self.parameters] + ["..."] * self.variadic
        return f"{self.returns} {name or self.name}({', '.join(parameters) or 'void'})"


@dataclass(frozen=True)
class Constant:
    type: str
    name: str
    value: str


# MPI 3 removed these, so they are outside the ABI. include/mpi.h.in has the same values.
BOUND_MARKERS = [Constant("MPI_Datatype", "MPI_LB", "4097"), Constant("MPI_Datatype", "MPI_UB", "4098")]
REMOVED_COMBINERS = [
    Constant("int", "MPI_COMBINER_HVECTOR_INTEGER", "-105"),
    Constant("int", "MPI_COMBINER_HINDEXED_INTEGER", "-107"),
    Constant("int", "MPI_COMBINER_STRUCT_INTEGER", "-110"),
]


@dataclass(frozen=True)
class Body:
    name: str
    chapter: str
    is_collective: bool
    has_fast_path: bool


def lines(file: str) -> Iterator[str]:
    return (line for line in (TABLE / file).read_text().splitlines() if line and not line.startswith("#"))


def _fields(pattern: str, text: str) -> tuple[str, ...]:
    match = re.fullmatch(pattern, text)
    if match is None:
        raise ValueError(f"the API table has an entry that cannot be read: {text}")
    return match.groups()


def _parameter(text: str, large: bool) -> Parameter:
    types, name, extents, notes = _fields(r"([^@]+) (\w+)((?:\[\d*\])*)((?: @\w+)*)", text)
    return Parameter(types.split("|")[-1 if large else 0], name, extents, frozenset(re.findall(r"\w+", notes)))


def _functions(file: str) -> Iterator[Function]:
    for line in lines(file):
        returns, name, inside, notes = _fields(r"(\w+) (\w+)\((.*)\)(.*)", line)
        texts = [text for text in inside.split(", ") if text not in ("", "...")]
        for large in (False, True) if "|" in inside else (False,):
            parameters = tuple(_parameter(text, large) for text in texts)
            stem = name.partition("_")[2]
            marks = "@anytime" in notes, "@local" in notes
            yield Function(name + "_c" * large, returns, parameters, inside.endswith("..."), *marks, stem)


def functions() -> list[Function]:
    return list(_functions("functions.txt"))


def extension_functions() -> list[Function]:
    return list(_functions("extension_functions.txt"))


def all_functions() -> list[Function]:
    return functions() + extension_functions()


def callbacks() -> list[Function]:
    return list(_functions("callbacks.txt"))


def _constants(file: str) -> list[Constant]:
    found = []
    c_type = ""
    for line in lines(file):
        if line.startswith("["):
            c_type = line.strip("[]")
        else:
            name, value = line.split(" = ")
            found.append(Constant(c_type, name, value))
    return found


def constants() -> list[Constant]:
    return _constants("constants.txt")


def extension_constants() -> list[Constant]:
    return _constants("extension_constants.txt")


def body_names() -> list[str]:
    """The names that a body or an adapter may have."""
    return [function.short_name for function in all_functions()]


def _check_names(file: str, names: list[str]) -> None:
    known = set(body_names())
    for name in names:
        if name not in known:
            raise ValueError(f"{file} lists {name}, but functions.txt has no MPI_{name}")
        if names.count(name) > 1:
            raise ValueError(f"{file} lists {name} twice")


def bodies() -> list[Body]:
    found = []
    chapter = ""
    for line in lines("bodies.txt"):
        if line.startswith("["):
            chapter = line.strip("[]")
        else:
            name, note = _fields(r"(\w+)( @collective| @fast_path|)", line)
            found.append(Body(name, chapter, note == " @collective", note == " @fast_path"))
    _check_names("bodies.txt", [body.name for body in found])
    return found


def fortran_adapters() -> list[str]:
    names = list(lines("fortran_adapters.txt"))
    _check_names("fortran_adapters.txt", names)
    return names


def forbid(names: Iterable[str], complaint: str) -> str:
    """C++ that does not compile if its namespace has a function with one of `names`. The error shows `complaint`."""
    return f"struct {complaint};\n" + "".join(f"extern {complaint} {name};\n" for name in names)
