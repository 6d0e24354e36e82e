"""Reads what bindings/api says of another MPI's ABI."""

from dataclasses import dataclass

import table

STANDARD = {
    constant.name: constant for constant in table.constants() + table.extension_constants() + table.BOUND_MARKERS
}


@dataclass(frozen=True)
class Value:
    name: str
    c: str  # A number, or the symbol whose address it is.
    fortran: str

    @property
    def type(self) -> str:
        return STANDARD[self.name].type

    @property
    def is_symbol(self) -> bool:
        return self.c.isidentifier()


@dataclass(frozen=True)
class Abi:
    values: list[Value]
    sizes: dict[str, int]  # Of the objects whose addresses are predefined handles.
    extensions: list[str]

    def get(self, name: str) -> Value | None:
        return next((value for value in self.values if value.name == name), None)


def read(family: str) -> Abi:
    lines = list(table.lines(f"abi_{family}.txt"))
    end = lines.index("[extensions]")
    abi = Abi([], {}, " ".join(lines[end + 1 :]).split())
    for line in lines[:end]:
        name, text = line.split(" = ")
        if name.startswith("sizeof "):
            abi.sizes[name.removeprefix("sizeof ")] = int(text)
        elif name in STANDARD:
            abi.values.append(Value(name, text.split()[0], text.split()[-1]))
        else:
            raise ValueError(f"abi_{family}.txt lists {name}, which is no constant of the standard")
    return abi
