"""Writes the C entry points around the bodies in src/api. src/api/entry.hpp describes what they do.

Usage: entry_points.py OUTPUT...

The outputs are NAME.inc for each chapter of bindings/api/bodies.txt. Every function must have a body there.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import observed_calls
import table
from table import Body, Function, Parameter

FUNCTIONS = table.all_functions()
BODIES = table.bodies()
LISTED = {body.name for body in BODIES}

# An error goes to the handler of the first argument of the first of these types that the function takes.
SUBJECTS = ("MPI_File", "MPI_Comm", "MPI_Win", "MPI_Session", "MPI_Group")


def argument(parameter: Parameter, local: bool = False) -> str:
    if local and parameter.type == "MPI_Comm":
        return f'LocalArgument({parameter.name}, "{parameter.name}")'
    if parameter.direction == "out" and parameter.base_type in ("MPI_Comm", "MPI_Win", "MPI_File"):
        return f'Argument(nulled({parameter.name}), "{parameter.name}")'
    plain = parameter.base_type == "void" or not (parameter.is_pointer or parameter.base_type in table.HANDLES)
    return parameter.name if plain else f'Argument({parameter.name}, "{parameter.name}")'


def subject(function: Function) -> str:
    if function.name.endswith(("_from_group", "_from_groups", "Session_init")):
        return "errhandler"
    if function.stem in ("File_open", "File_delete", "Register_datarep"):
        return "MPI_FILE_NULL"
    for c_type in SUBJECTS:
        for parameter in function.parameters:
            if parameter.base_type == c_type and parameter.direction != "out":
                return f"pointee({parameter.name})" if parameter.is_pointer else parameter.name
    return "nullptr"


def define(function: Function, statement: str) -> str:
    return (
        f"COHORT_EXPORT {function.prototype('P' + function.name)} {{\n    {statement}\n}}\n"
        f'COHORT_EXPORT {function.prototype()} __attribute__((weak, alias("P{function.name}")));\n'
    )


def takes_lock(function: Function) -> bool:
    return function.returns == "int" and not function.name.endswith(("_toint", "_Abort"))


def is_observed(function: Function) -> bool:
    is_exempt = function.anytime or function.name.startswith("MPI_T_") or function.stem in ("Comm_rank", "Comm_size")
    return takes_lock(function) and not is_exempt


def enter(function: Function, call: str) -> str:
    """The statement that runs `call` as the body of `function`."""
    if not takes_lock(function):
        return f"return {call};"
    if function.name.startswith("MPI_T_"):
        entry = "tool_entry_at_any_time" if function.name == "MPI_T_init_thread" else "tool_entry"
        return f"return {entry}([&] {{ return {call}; }});"
    arguments = f'"{function.name}", {subject(function)}, [&]() COHORT_INLINE {{ return {call}; }}'
    if not is_observed(function):
        return f"return {'entry_at_any_time' if function.anytime else 'signal_safe_entry'}({arguments});"
    observe = f"{observed_calls.name_of(function)}({', '.join(each.name for each in function.parameters)})"
    return f"return entry({arguments}, [&]() COHORT_INLINE {{ return {observe}; }});"


def define_plain(function: Function, text: str) -> str:
    if not is_observed(function):
        return define(function, enter(function, text))
    local_name = f"local_{function.name.lower()}"
    return (
        f'static {function.prototype(local_name)} __attribute__((alias("P{function.name}")));\n'
        + observed_calls.wrapper(function, local_name)
        + define(function, enter(function, text))
    )


def define_with_fast_path(function: Function, text: str, fast_path: str) -> str:
    arguments = ", ".join(parameter.name for parameter in function.parameters)
    in_full = f"in_full_{function.name.lower()}"
    full_path = f"[[gnu::noinline]] static {function.prototype(in_full)}"
    before = (
        f"{full_path};\n{observed_calls.wrapper(function, in_full)}{full_path} {{\n    {enter(function, text)}\n}}\n"
    )
    return before + define(
        function,
        f"if (try_fast_path([&]() COHORT_INLINE {{ return {fast_path}({arguments}); }})) [[likely]]\n"
        f"        return MPI_SUCCESS;\n    return without_tail_call({in_full}({arguments}));",
    )


def call(body: str, parameters: Iterable[Parameter], local: bool) -> str:
    return f"{body}({', '.join(argument(parameter, local) for parameter in parameters)})"


def served_by(body: Body) -> Iterator[tuple[Function, str]]:
    """Each function that `body` implements, with the call that does it."""
    # The stem of each: what is done with the body's result, and with how many of the last arguments.
    forms = {body.name: ("", 0)}
    if body.is_collective:
        forms = {
            body.name: ("blocking", 0),
            f"I{body.name.lower()}": ("nonblocking", 1),
            f"{body.name}_init": ("persistent", 2),
        }
    for function in FUNCTIONS:
        # A large-count form has a body of its own name where its parameters cannot tell it from the other.
        name = function.short_name
        stem = name if name in LISTED else function.stem
        if stem in forms:
            form, extra = forms[stem]
            own = len(function.parameters) - extra
            text = call(body.name, function.parameters[:own], function.local)
            if form:
                text = f"{form}({', '.join([text, *map(argument, function.parameters[own:])])})"
            yield function, text


def chapter(name: str) -> Iterator[str]:
    bodies = [body for body in BODIES if body.chapter == name]
    for body in bodies:
        for function, text in served_by(body):
            if body.has_fast_path:
                yield define_with_fast_path(function, text, f"{body.name}_fast_path")
            else:
                yield define_plain(function, text)

    # These do not depend on the other chapters, so a new body there rebuilds nothing here.
    unlisted = sorted(set(table.body_names()) - {body.name for body in bodies})
    unlisted += [f"{body.name}_fast_path" for body in bodies if not body.has_fast_path]
    yield table.forbid(unlisted, "NotListedForThisChapterInBodiesTxt")


def without_body() -> list[str]:
    implemented = {function.name for body in BODIES for function, _ in served_by(body)}
    return [function.name for function in FUNCTIONS if function.name not in implemented]


def main(*outputs: str) -> None:
    if missing := without_body():
        sys.exit(f"bindings/api/bodies.txt must list a body for {', '.join(missing)}")
    files = {name: list(chapter(name)) for name in {body.chapter for body in BODIES}}
    if odd := files.keys() ^ {Path(output).stem for output in outputs}:
        sys.exit(f"bindings/api/bodies.txt and src/api/meson.build must both list the chapter {min(odd)!r}")
    for output in map(Path, outputs):
        text = "// Generated from the API table.\nnamespace cohort::api {\n\n" + "\n".join(files[output.stem]) + "\n}\n"
        # An unchanged file keeps its time stamp, so that its chapter is not compiled again.
        if not output.exists() or output.read_text() != text:
            output.write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
