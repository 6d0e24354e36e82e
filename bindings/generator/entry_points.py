"""Writes the C entry points around the bodies in src/api. src/api/entry.hpp describes what they do.

Usage: entry_points.py chapter OUTPUT SOURCE         the entry points of the bodies in one file
       entry_points.py unsupported OUTPUT SOURCE...  those of the functions that have no body in any file
"""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import table
from table import Function, Parameter

# A body starts a line, and is named after its function without the "MPI_".
BODY = re.compile(r"^(?:\[\[[\w:]+\]\] )?(?:inline )?(Collective auto|\w+) ([A-Z]\w+)\(", re.MULTILINE)

# An error goes to the handler of the first argument of the first of these types that the function takes.
SUBJECTS = ("MPI_Comm", "MPI_Win", "MPI_Session", "MPI_Group")


def argument(parameter: Parameter, local: bool = False) -> str:
    if local and parameter.type == "MPI_Comm":
        return f'LocalArgument({parameter.name}, "{parameter.name}")'
    plain = parameter.base_type == "void" or not (parameter.is_pointer or parameter.base_type in table.HANDLES)
    return parameter.name if plain else f'Argument({parameter.name}, "{parameter.name}")'


def subject(function: Function) -> str:
    if function.name.endswith(("_from_group", "_from_groups", "Session_init")):
        return "errhandler"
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


def enter(function: Function, call: str) -> str:
    """The statement that runs `call` as the body of `function`."""
    if function.returns != "int" or function.name.endswith(("_toint", "_Abort")):
        return f"return {call};"
    entry = "entry_at_any_time" if function.anytime else "entry"
    return f'return {entry}("{function.name}", {subject(function)}, [&]() COHORT_INLINE {{ {call}; }});'


def define_in_chapter(function: Function, text: str, source: str) -> str:
    shortcut = f"shortcut_to_{function.stem}"
    if f" {shortcut}(" not in source:
        return define(function, enter(function, text))
    arguments = ", ".join(parameter.name for parameter in function.parameters)
    in_full = f"in_full_{function.name.lower()}"
    return f"[[gnu::noinline]] static {function.prototype(in_full)} {{\n    {enter(function, text)}\n}}\n" + define(
        function,
        f"if (try_shortcut([&]() COHORT_INLINE {{ return {shortcut}({arguments}); }})) [[likely]]\n"
        f"        return MPI_SUCCESS;\n    return without_tail_call({in_full}({arguments}));",
    )


def call(body: str, parameters: Iterable[Parameter], local: bool) -> str:
    return f"{body}({', '.join(argument(parameter, local) for parameter in parameters)})"


def entry_points(source: Path) -> Iterator[tuple[Function, str]]:
    """Each function that the bodies in `source` implement, with the call that does it."""
    functions = table.functions()
    bodies = {body: returns for returns, body in BODY.findall(source.read_text())}
    for body, returns in bodies.items():
        # The stem of each function that this body serves: what is done with its result, and with which arguments.
        forms = {body: ("", 0)}
        if returns == "Collective auto":
            forms = {body: ("blocking", 0), f"I{body.lower()}": ("nonblocking", 1), f"{body}_init": ("persistent", 2)}
        for function in functions:
            # A large-count form has a body of its own name where its parameters cannot tell it from the other.
            name = function.name.removeprefix("MPI_")
            stem = name if name in bodies else function.stem
            if stem in forms:
                form, extra = forms[stem]
                own = len(function.parameters) - extra
                text = call(body, function.parameters[:own], function.local)
                if form:
                    text = f"{form}({', '.join([text, *map(argument, function.parameters[own:])])})"
                yield function, text


def unsupported(sources: Iterable[Path]) -> list[Function]:
    implemented = {function.name for source in sources for function, _ in entry_points(source)}
    return [function for function in table.functions() if function.name not in implemented]


def refuse(function: Function) -> str:
    refusal = "refuse_tool_call" if function.name.startswith("MPI_T_") else "refuse"
    if function.returns != "int":
        return f'return {refusal}("{function.name}"), {function.returns}{{}};'
    if refusal == "refuse":
        return f'return refuse("{function.name}", {subject(function)});'
    return f'return {refusal}("{function.name}");'


def main(mode: str, output: str, *sources: str) -> None:
    if mode == "chapter":
        source = Path(sources[0])
        definitions = [define_in_chapter(function, text, source.read_text()) for function, text in entry_points(source)]
    else:
        definitions = [define(function, refuse(function)) for function in unsupported(map(Path, sources))]
    text = "// Generated from the API table.\nnamespace cohort::api {\n\n" + "\n".join(definitions) + "\n}\n"
    if not Path(output).exists() or Path(output).read_text() != text:
        Path(output).write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
