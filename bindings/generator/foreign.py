"""Fills in the templates in bindings/foreign for another MPI's ABI. Usage: foreign.py FAMILY TEMPLATE OUTPUT"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from string import Template

import foreign_functions
import foreign_table
import fortran_arguments
import fortran_procedures
import table
from foreign_table import STANDARD, Abi


def as_int(number: str) -> str:
    return f"static_cast<int>({number})" if number.startswith("0x") else number


def objects(abi: Abi, are_defined: bool) -> Iterator[str]:
    """Each holds the standard's handle."""
    for value in abi.values:
        if value.is_symbol:
            array = f"std::uintptr_t {value.c}[{abi.sizes[value.type] // 8}]"
            yield f"EXPORTED {array}{{{STANDARD[value.name].value}}};" if are_defined else f"EXPORTED extern {array};"


def predefined_handles(abi: Abi) -> Iterator[str]:
    for c_type in table.HANDLES:
        yield f"template <>\ninline constexpr auto predefined<{c_type}> = std::array{{"
        for value in abi.values:
            if value.type == c_type:
                yield f"    Predefined{{{as_int(value.c)}, {STANDARD[value.name].value}, {as_int(value.fortran)}}},"
        yield "};"


def groups(abi: Abi) -> Iterator[str]:
    for group, (pattern, _) in foreign_functions.GROUPS.items():
        members = [value for value in abi.values if re.fullmatch(pattern, value.name)]
        pairs = [f"{{{value.c}, {value.name}}}" for value in members]
        pairs += [f"{{{value.fortran}, {value.name}}}" for value in members if value.fortran != value.c]
        yield f"inline constexpr std::array<Constant, {len(pairs)}> {group}{{{{{', '.join(pairs)}}}}};"


def scalars(abi: Abi) -> Iterator[str]:
    pattern = "MPI_(MAX_.*|ERR_LASTCODE|IN_PLACE|BUFFER_AUTOMATIC|UNWEIGHTED|WEIGHTS_EMPTY|STATUS_IGNORE|.*_CURRENT)"
    for name, constant in STANDARD.items():
        if re.fullmatch(pattern + "|MPI_T_PVAR_ALL_HANDLES|MPI_(SUB)?VERSION", name):
            value = abi.get(name)
            yield f"inline constexpr std::intptr_t {name[4:].lower()} = {value.c if value else constant.value};"


def extensions(abi: Abi) -> Iterator[str]:
    for name in abi.extensions:
        yield f'EXPORTED int {name}() {{\n    return refuse_extension("{name}");\n}}'


def f08_symbols() -> Iterator[str]:
    """Open MPI ends every name in _f08, and MPICH those with a buffer in _f08ts."""
    names = {each.function.name.lower().removesuffix("_c") for each in fortran_arguments.procedures(f08=True)}
    for name in sorted(names):
        for ending in "_f08_", "_f08ts_":
            yield f"F08_PROCEDURE({name}{ending});"


def header_types(abi: Abi) -> Iterator[str]:
    """Distinct types, as the binding needs, of the size that the ABI gives them."""
    for c_type in table.HANDLES:
        is_pointer = abi.sizes or c_type == "MPI_File"
        yield f"using {c_type} = struct {c_type}_object*;" if is_pointer else f"enum class {c_type} : int {{}};"


def header_constants(abi: Abi) -> Iterator[str]:
    for name, constant in STANDARD.items():
        if name.startswith(("MPI_T_", "MPI_F_")) or "function" in constant.type:
            continue
        value = abi.get(name)
        if value and value.is_symbol:
            yield f"extern char {value.c}[];\n#define {name} reinterpret_cast<{value.type}>({value.c})"
        else:
            number = constant.value if not value else value.fortran if value.type == "int" else value.c
            yield f"#define {name} (({constant.type})({as_int(number)}))"


def header_functions() -> Iterator[str]:
    yield from (f"typedef {each.prototype()};" for each in table.callbacks() if "_T_" not in each.name)
    yield from (f"{each.prototype('P' + each.name)};" for each in table.all_functions() if "_T_" not in each.name)


def main(family: str, template: str, output: str) -> None:
    abi = foreign_table.read(family)
    functions = table.all_functions()
    parts: dict[str, Callable[[], Iterable[str]]] = {
        "core_members": lambda: (f"    decltype(&P{each.name}) {each.short_name};" for each in functions),
        "core_lookups": lambda: (f'    find(core.{each.short_name}, "P{each.name}");' for each in functions),
        "object_declarations": lambda: objects(abi, are_defined=False),
        "object_definitions": lambda: objects(abi, are_defined=True),
        "predefined_handles": lambda: predefined_handles(abi),
        "groups": lambda: groups(abi),
        "scalars": lambda: scalars(abi),
        "extensions": lambda: extensions(abi),
        "c_functions": foreign_functions.definitions,
        "header_types": lambda: header_types(abi),
        "header_constants": lambda: header_constants(abi),
        "header_functions": header_functions,
        "procedures": lambda: fortran_procedures.definitions(with_f08=False),
        "f08_symbols": f08_symbols,
    }
    text = Path(template).read_text()
    filled = {key: "\n".join(part()) for key, part in parts.items() if f"${key}" in text}
    Path(output).write_text(Template(text).substitute(filled))


if __name__ == "__main__":
    main(*sys.argv[1:])
