"""Fills in the templates in bindings/fortran. Usage: fortran.py TEMPLATE OUTPUT

The modules hold only interfaces. The procedures behind them are C++, which fortran_procedures.py writes.
"""

import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from string import Template

import fortran_procedures
import table
from fortran_arguments import ADDRESS, BUFFER, INTEGERS, Argument, Procedure, procedures


def declaration(each: Procedure, dummy: Argument) -> str:
    parameter, f08, attributes = dummy.parameter, each.f08, [dummy.type]
    # MPI may keep the address of these. Without TARGET, the optimiser assumes that no callee does.
    kept = dummy.type == BUFFER or parameter.name == "extra_state"
    if dummy.type == BUFFER:
        attributes += ["dimension(..)"] + ["asynchronous"] * each.keeps_buffers if f08 else ["dimension(*)"]
    if kept:
        attributes.append("target")
    if (each.function.stem, parameter.name) == ("Comm_iagree", "flag"):  # It changes after the call has returned.
        attributes += ["asynchronous", "target"]
    if parameter.type.startswith("const") or (
        parameter.direction == "in" and not kept and dummy.received != "Procedure"
    ):
        attributes.append("intent(in)")
    elif f08 and parameter.base_type in (*INTEGERS, *table.HANDLES) and not parameter.extents:
        attributes.append(f"intent({parameter.direction})")
    line = f"{', '.join(attributes)} :: {dummy.keyword}{dummy.shape}"
    return line + f"\n!GCC$ ATTRIBUTES NO_ARG_CHECK :: {dummy.keyword}" * (dummy.type == BUFFER and not f08)


def interface_body(each: Procedure, name: str) -> str:
    result = {"double": "double precision", "MPI_Aint": ADDRESS}.get(each.function.returns)
    kind = "function" if result else "subroutine"
    keywords = [dummy.keyword for dummy in each.dummies] + ["ierror"] * each.has_ierror
    lines = ["import", *(declaration(each, dummy) for dummy in each.dummies)]
    if each.has_ierror:
        lines.append("integer, optional, intent(out) :: ierror" if each.f08 else "integer :: ierror")
    if result:
        lines.append(f"{result} :: {name}")
    heading = f"{kind} {name}({', '.join(keywords)}){' bind(C)' * (name == each.bind_c_wrapper)}"
    heading = " &\n".join(textwrap.wrap(heading, 110, subsequent_indent=" " * 8))
    return "\n".join([heading, textwrap.indent("\n".join(lines), "    "), f"end {kind}\n"])


def interface_blocks(specifics: Iterable[tuple[str, str, Procedure]], of_extensions: bool = False) -> Iterator[str]:
    """Takes each procedure with its generic name, which may be empty, and its own name."""
    for generic, name, each in specifics:
        if each.function.is_extension == of_extensions:
            yield f"interface {generic}\n{textwrap.indent(interface_body(each, name), '    ')}end interface"


def f08_specifics() -> Iterator[tuple[str, str, Procedure]]:
    seen = set()
    for each in procedures(f08=True):
        # Fortran cannot tell procedure arguments apart by their interfaces, nor addresses from counts.
        differs_by_callback = each.takes("user_fn", "read_conversion_fn")
        generic = each.function.name if differs_by_callback else each.function.name.removesuffix("_c")
        signature = (generic, *(dummy.type.replace("COUNT_KIND", "ADDRESS_KIND") for dummy in each.dummies))
        if signature not in seen:
            seen.add(signature)
            yield f"P{generic}", f"P{each.specific_name}", each
            yield generic, each.bind_c_wrapper or each.specific_name, each
            if each.bind_c_wrapper:
                yield "", each.specific_name, each


def mpi_specifics() -> Iterator[tuple[str, str, Procedure]]:
    for each in procedures(f08=False):
        for name in (each.specific_name, f"P{each.specific_name}"):
            generic = name.removesuffix("_c") if each.takes("baseptr") else ""
            yield generic, name, each
            if each.takes("baseptr"):
                twin = tuple(replace(a, type="type(c_ptr)") if a.keyword == "baseptr" else a for a in each.arguments)
                yield generic, f"{name}_cptr", replace(each, arguments=twin)


def constants(*c_types: str) -> Iterator[tuple[str, str, int]]:
    values: dict[str, int] = {}
    for constant in table.constants():
        if constant.type in c_types and not constant.name.startswith(("MPI_T_", "MPI_F_")):
            values[constant.name] = values[constant.value] if constant.value in values else int(constant.value, 0)
            # The longest strings are one shorter than in C, having no terminator.
            yield constant.type, constant.name, values[constant.name] - constant.name.startswith("MPI_MAX_")


def integer_parameter(name: str, value: int | str) -> str:
    """In lines that are valid in both fixed and free form."""
    return f"      integer {name}\n      parameter ({name} = {value})"


def integer_constants(*c_types: str) -> Iterator[str]:
    return (integer_parameter(name, value) for _, name, value in constants(*c_types))


def integer_handles() -> Iterator[str]:
    yield from integer_constants(*table.HANDLES)
    for removed in table.BOUND_MARKERS + table.REMOVED_COMBINERS:
        yield integer_parameter(removed.name, removed.value)


def f08_handle_constants() -> Iterator[str]:
    for c_type, name, value in constants(*table.HANDLES):
        yield f"type({c_type}), parameter :: {name} = {c_type}({value})"


def handle_types() -> Iterator[str]:
    for c_type in table.HANDLES:
        yield f"type, bind(C) :: {c_type}\n    integer(c_int) :: MPI_VAL\nend type"
        for operator, name in (("==", "same"), ("/=", "different")):
            yield f"interface operator({operator})\n    module procedure {name}_{c_type}\nend interface"
            yield f"private :: {name}_{c_type}"


def handle_comparisons() -> Iterator[str]:
    for c_type in table.HANDLES:
        for operator, name in (("==", "same"), ("/=", "different")):
            yield f"elemental logical function {name}_{c_type}(left, right)"
            yield f"    type({c_type}), intent(in) :: left, right"
            yield f"    {name}_{c_type} = left%MPI_VAL {operator} right%MPI_VAL\nend function"


PARTS: dict[str, Callable[[], Iterable[str]]] = {
    "constants": lambda: integer_constants("int"),
    "integer_handles": integer_handles,
    "f08_handles": f08_handle_constants,
    "handle_types": handle_types,
    "handle_comparisons": handle_comparisons,
    "mpi_interfaces": lambda: interface_blocks(mpi_specifics()),
    "f08_interfaces": lambda: interface_blocks(f08_specifics()),
    "extension_constants": lambda: (integer_parameter(each.name, each.value) for each in table.extension_constants()),
    "mpi_extension_interfaces": lambda: interface_blocks(mpi_specifics(), of_extensions=True),
    "f08_extension_interfaces": lambda: interface_blocks(f08_specifics(), of_extensions=True),
    "procedures": fortran_procedures.definitions,
    "unlisted_adapters": fortran_procedures.unlisted_adapters,
}


def main(template: str, output: str) -> None:
    text = Path(template).read_text()
    parts = {key: "\n".join(part()) for key, part in PARTS.items() if f"${key}" in text}
    Path(output).write_text(Template(text).substitute(parts))


if __name__ == "__main__":
    main(*sys.argv[1:])
