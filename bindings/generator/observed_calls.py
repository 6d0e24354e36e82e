"""Writes the wrappers through which the profile and the checks see a call. src/api/observed_call.hpp describes them."""

import re

import table
from table import Function, Parameter

# The first pattern that matches all of a function's stem gives its role.
ROLES = {
    "ready_send": r"I?[Rr]send",
    "send": r"(I?[BSbs]?[Ss]end)(_init)?|Rsend_init",
    "receive": r"I?[Mm]?[Rr]ecv|Recv_init",
    "send_and_receive": r"I?[Ss]endrecv(_replace)?",
    "probe": r"M?[Pp]robe",
    "start": r"Start(all)?",
    "completion": r"(Wait|Test)(any|some|all)?",
    "inquiry": r"Request_get_status(_any|_some|_all)?",
    "request_free": r"Request_free",
    "blocking_collective": r"Comm_(dup|dup_with_info|create|split|split_type|spawn|spawn_multiple|accept|connect)"
    r"|Intercomm_(create|merge)|Cart_(create|sub)|Graph_create|Dist_graph_create(_adjacent)?"
    r"|Win_(create|create_dynamic|allocate|allocate_shared)|File_open",
    "nonblocking_collective": r"Comm_idup(_with_info)?",
    "file": r"File_\w+",
}

# The handles that these give are not the program's to free.
LENDERS = r"Comm_get_parent|Type_(create_f90_\w+|match_size|get_value_index)"

COLLECTIVES = {body.name.lower() for body in table.bodies() if body.is_collective}


def role(function: Function) -> str:
    stem = function.stem.lower()
    if stem in COLLECTIVES:
        return "blocking_collective"
    if stem.removeprefix("i") in COLLECTIVES or stem.removesuffix("_init") in COLLECTIVES:
        return "nonblocking_collective"
    return next((name for name, pattern in ROLES.items() if re.fullmatch(pattern, function.stem)), "other")


def label(parameter: Parameter) -> str:
    return parameter.name + ("'" if parameter.extents and parameter.base_type == "MPI_Count" else "")


def new_handles(function: Function) -> list[str]:
    if re.fullmatch(LENDERS, function.stem):
        return []
    outputs = (parameter for parameter in function.parameters if parameter.direction == "out")
    return [each.name for each in outputs if each.base_type in table.HANDLES and not each.extents]


def name_of(function: Function) -> str:
    return f"observed_{function.name.lower()}"


def wrapper(function: Function, entry_point: str) -> str:
    """`entry_point` must be local, since another ABI's stand-in exports the same names as the library."""
    names = [parameter.name for parameter in function.parameters]
    labels = " ".join(map(label, function.parameters))
    values = ", ".join(f"word({name})" for name in names)
    results = ", ".join([f"{entry_point}({', '.join(names)})", *new_handles(function)])
    return (
        f"[[gnu::noinline]] static {function.prototype(name_of(function))} {{\n"
        "    static analysis::CallSites sites;\n"
        f"    const std::array<std::intptr_t, {len(names)}> words{{{values}}};\n"
        f'    ObservedCall call(sites, "{function.name}", {{"{labels}", words}}, CallRole::{role(function)});\n'
        f"    return call.end({results});\n"
        "}\n"
    )
