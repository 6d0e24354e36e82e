"""Writes the C++ procedures that Fortran programs call.

One procedure serves mpif.h and both modules, under MPI_ and PMPI_ names, wherever their calling conventions agree.
"""

import re
from collections.abc import Iterator

import table
from fortran_arguments import Argument, Procedure, procedures
from fortran_footprint import footprint

ADAPTERS = table.fortran_adapters()


def heading(each: Procedure, name: str) -> str:
    received = [f"{dummy.received} {dummy.parameter.name}" for dummy in each.dummies]
    lengths = [f"std::size_t {dummy.parameter.name}_length" for dummy in each.dummies if dummy.received == "char*"]
    returns = "void" if each.function.returns == "int" else each.function.returns
    return f"{returns} {name}({', '.join(received + ['int* ierror'] * each.has_ierror + lengths)})"


def call_c(each: Procedure) -> str:
    """The statement that calls C, once each buffer is a plain address."""
    name = each.function.short_name
    call = f"{name if name in ADAPTERS else 'P' + each.function.name}({', '.join(a.passed for a in each.arguments)})"
    if any("root" in parameter.notes for parameter in each.function.parameters):
        return f"const bool at_root = is_root(*root, comm);\n    set_ierror(ierror, {call});"
    if each.has_ierror:
        return f"set_ierror(ierror, {call});"
    return f"{call};" if each.function.variadic else f"return {call};"


def section(each: Procedure, buffer: Argument) -> str:
    """The statement that turns `buffer` from the compiler's description of an array into an address."""
    name = buffer.parameter.name
    access = "Access::read" if buffer.parameter.type.startswith("const") else "Access::write"
    following = [other.parameter.name for other in each.arguments[each.arguments.index(buffer) + 1 :]]
    one_element = each.takes("target_rank") and not each.takes("origin_count")
    ends_split = each.function.stem.endswith("_end")
    if one_element or each.function.stem in ("Get_address", "Free_mem", "Win_detach") or ends_split:
        return f"to_first_element({name});"
    if each.takes("size", "partitions"):
        return f'buffers.require_contiguous({name}, "{name}");'
    if each.takes("dest", "source", "message", "target_rank", "buffer"):
        return f'buffers.describe({name}, {following[0]}, {following[1]}, {access}, "{name}");'
    check = f'buffers.check_bounds(bytes, {footprint(each, name)}, "{name}");'
    return f"if (const MPI_Count bytes = buffers.copy({name}, {access}))\n        {check}"


def call_c_if_usable(each: Procedure) -> str:
    statement = f"if (buffers.usable())\n        {call_c(each).replace('(ierror,', '(buffers.code(),')}"
    if each.takes("fh") and each.takes("count") and re.search("_all|_ordered", each.function.stem):
        refused = ", ".join("refused_count" if a.keyword == "count" else a.passed for a in each.arguments)
        statement += f"\n    else\n        take_part_without_data(*fh, [&] {{ P{each.function.name}({refused}); }});"
    return statement


def call_c_with_sections(each: Procedure) -> str:
    kinds = {"comm": "comm", "win": "win", "session": "session", "fh": "file"}
    subjects = (f"raise_on_{kind}, *{name}" for name, kind in kinds.items() if each.takes(name))
    subject = next(subjects, "raise_on_comm, to_fortran(MPI_COMM_SELF)")
    if each.takes("request"):
        completion = "persistent" if each.function.stem.endswith("_init") else "request"
    elif each.function.stem.endswith("_begin"):
        completion = "split"
    else:
        completion = "window" if each.takes("target_rank") else "call"
    statements = [
        f'Buffers buffers("MPI_{each.function.stem}", Completion::{completion}, {subject});',
        *(section(each, buffer) for buffer in each.buffers),
        call_c_if_usable(each),
        f"set_ierror(ierror, buffers.finish({'request' if each.takes('request') else 'nullptr'}));",
    ]
    return "\n    ".join(statements)


def unlisted_adapters() -> Iterator[str]:
    yield table.forbid((name for name in table.body_names() if name not in ADAPTERS), "NotListedInFortranAdaptersTxt")


def definitions(with_f08: bool = True) -> Iterator[str]:
    defined: dict[tuple[str, str], str] = {}
    for each in procedures(f08=False) + procedures(f08=True) * with_f08:
        body = call_c_with_sections(each) if each.f08 and each.buffers else call_c(each)
        name = each.specific_name.lower()
        symbol = defined.setdefault((each.function.name, body), f"p{name}_")
        if symbol == f"p{name}_":
            yield f"\n{heading(each, symbol)} {{\n    {body}\n}}"
        for specific in [name] + [f"{name}_cptr"] * (each.takes("baseptr") and not each.f08):
            yield from (f"ALIAS({alias}, {symbol});" for alias in (f"{specific}_", f"p{specific}_") if alias != symbol)
        if each.bind_c_wrapper:
            passed = [
                ("Descriptor({}).get()" if a in each.buffers else "{}").format(a.parameter.name) for a in each.dummies
            ]
            yield f"{heading(each, each.bind_c_wrapper)} {{\n    {name}_({', '.join(passed)}, ierror);\n}}"
