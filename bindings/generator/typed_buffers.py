"""Lists how each function uses its datatypes, for mpifort. Usage: typed_buffers.py OUTPUT"""

import sys
from collections.abc import Iterator
from pathlib import Path

import table


def typed_buffers() -> Iterator[str]:
    for function in table.functions():
        parameters = function.parameters
        datatypes = [at for at, each in enumerate(parameters) if each.type == "MPI_Datatype" and not each.extents]
        for buffer, each in enumerate(parameters):
            is_packed = each.name == "inbuf" and function.stem.startswith("Unpack")
            if each.base_type == "void" and not each.notes & {"attribute", "pointer"} and not is_packed:
                following = [at for at in datatypes if at > buffer]
                if following:
                    yield f'{{"{function.name}", {buffer}, {following[0]}}},\n'


def datatypes_of(function: table.Function, *directions: str) -> list[int]:
    parameters = enumerate(function.parameters)
    return [at for at, each in parameters if each.base_type == "MPI_Datatype" and each.direction in directions]


def datatype_inputs() -> Iterator[str]:
    for function in table.functions():
        for at in datatypes_of(function, "in", "inout"):
            yield f'{{"{function.name}", {at}}},\n'


def type_constructors() -> Iterator[str]:
    for function in table.functions():
        old, new = datatypes_of(function, "in"), datatypes_of(function, "out")
        if len(old) == 1 and [function.parameters[at].name for at in new] == ["newtype"]:
            yield f'{{"{function.name}", {old[0]}, {new[0]}}},\n'


def main(output: str) -> None:
    tables = {"TypedBuffer": typed_buffers, "DatatypeInput": datatype_inputs, "TypeConstructor": type_constructors}
    arrays = [
        f"constexpr auto {rows.__name__} = std::to_array<{row}>({{\n{''.join(rows())}}});\n"
        for row, rows in tables.items()
    ]
    Path(output).write_text("// Generated from the API table.\n" + "".join(arrays))


if __name__ == "__main__":
    main(sys.argv[1])
