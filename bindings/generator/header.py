"""Fills in the templates in include. Usage: header.py TEMPLATE OUTPUT"""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from string import Template

import table


def constants(listed: list[table.Constant]) -> Iterator[str]:
    for c_type, group in groupby(listed, key=lambda constant: constant.type):
        if c_type.startswith("enum "):
            members = ",\n".join(f"    {constant.name} = {constant.value}" for constant in group)
            yield f"typedef {c_type} {{\n{members}\n}} {c_type.removeprefix('enum ')};"
        else:
            for constant in group:
                if c_type != "int":
                    value = f"MPI_ABI_CAST({c_type}, {constant.value})"
                else:
                    value = f"({constant.value})" if constant.value.startswith("-") else constant.value
                yield f"#define {constant.name} {constant.value if constant.value.startswith('MPI_') else value}"
        yield ""


def conversions() -> Iterator[str]:
    for prefix in table.HANDLES.values():
        for name in (f"MPI_{prefix}", f"PMPI_{prefix}"):
            yield f"#define {name}_c2f {name}_toint"
            yield f"#define {name}_f2c {name}_fromint"


def main(template: str, output: str) -> None:
    functions, extensions = table.functions(), table.extension_functions()
    parts = {
        "constants": constants(table.constants()),
        "callbacks": (f"typedef {callback.prototype()};" for callback in table.callbacks()),
        "functions": (f"{function.prototype()};" for function in functions),
        "profiling": (f"{function.prototype('P' + function.name)};" for function in functions),
        "conversions": conversions(),
        "extension_constants": constants(table.extension_constants()),
        "extension_functions": (f"{function.prototype()};" for function in extensions),
        "extension_profiling": (f"{function.prototype('P' + function.name)};" for function in extensions),
    }
    text = Template(Path(template).read_text()).substitute({key: "\n".join(part) for key, part in parts.items()})
    Path(output).write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
