"""Lists where each function takes a buffer and its datatype, for mpifort. Usage: typed_buffers.py OUTPUT"""

import sys
from collections.abc import Iterator
from pathlib import Path

import table


def rows() -> Iterator[str]:
    for function in table.functions():
        parameters = function.parameters
        datatypes = [at for at, each in enumerate(parameters) if each.type == "MPI_Datatype" and not each.extents]
        for buffer, each in enumerate(parameters):
            is_packed = each.name == "inbuf" and function.stem.startswith("Unpack")
            if each.base_type == "void" and not each.notes & {"attribute", "pointer"} and not is_packed:
                following = [at for at in datatypes if at > buffer]
                if following:
                    yield f'{{"{function.name}", {buffer}, {following[0]}}},\n'


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("// Generated from the API table.\n" + "".join(rows()))
