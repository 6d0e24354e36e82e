"""Fills in a template of bindings/java. Usage: java.py OUTPUT TEMPLATE JAVA_SOURCE...

Each function that the sources call as C.Name becomes a native method with the C parameters in their order, but:
- A failure is thrown, and the function's result, if it has an evident one, is returned.
- One method serves a function and its nonblocking form. Its first parameter chooses, and it returns the request.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template

import table

FUNCTIONS = {function.name.removeprefix("MPI_"): function for function in table.functions()}
CLASSES = {"MPI_Comm": "CommBase"}
NUMBERS = {"int": "int", "MPI_Aint": "long", "MPI_Count": "long", "MPI_Offset": "long"}
ELEMENTS = NUMBERS | {"char": "byte", "MPI_Status": "int"}


@dataclass(frozen=True)
class Argument:
    name: str
    java_type: str
    expression: str  # What the C function gets.

    @property
    def jni_type(self) -> str:
        if self.java_type.endswith("[]"):
            return "jarray" if self.java_type[0].islower() and "[][]" not in self.java_type else "jobjectArray"
        return f"j{self.java_type}" if self.java_type.islower() else "jobject"


def scalar_type(parameter: table.Parameter) -> str:
    return "boolean" if "logical" in parameter.notes else NUMBERS.get(parameter.base_type, "long")


def argument(parameter: table.Parameter) -> Argument:
    name = "assertion" if parameter.name == "assert" else parameter.name
    base = parameter.base_type
    pointee = parameter.type.removesuffix("*") + parameter.extents.removeprefix("[]")
    if base in table.HANDLES:
        java_class = CLASSES.get(base, base.removeprefix("MPI_"))
        if parameter.extents:
            return Argument(name, f"{java_class}[]", f"Handles<{pointee}>(env, {name})")
        return Argument(name, java_class, f"{'Field' if parameter.is_pointer else 'handle_of'}<{base}>(env, {name})")
    if not parameter.is_pointer:
        return Argument(name, scalar_type(parameter), name)
    if parameter.notes & {"pointer", "attribute"}:
        return Argument(name, "long[]", f"Array<void*, jlong>(env, {name})")
    if base == "char" and parameter.extents and parameter.type.endswith("*"):
        depth = parameter.type.count("*")
        return Argument(name, "byte[]" + "[]" * depth, f"Pointers<{parameter.type}>(env, {name})")
    if name == "array_of_errcodes":
        return Argument(name, "int[]", f"ErrorCodes(env, {name})")
    if base not in ELEMENTS or pointee.endswith("*"):
        return Argument(name, "long", f"reinterpret_cast<{parameter.type}>({name})")
    if_null = ", MPI_UNWEIGHTED" if "weights" in parameter.notes else ""
    return Argument(name, f"{ELEMENTS[base]}[]", f"Array<{pointee}, j{ELEMENTS[base]}>(env, {name}{if_null})")


def result_of(function: table.Function) -> table.Parameter | None:
    """The only output that is one number or handle; or the last of several, if that is a handle or a flag."""
    outputs = [
        parameter
        for parameter in function.parameters
        if parameter.direction == "out" and not parameter.extents and parameter.base_type in NUMBERS | table.HANDLES
    ]
    if outputs and (len(outputs) == 1 or outputs[-1].base_type in table.HANDLES or "logical" in outputs[-1].notes):
        return outputs[-1]
    return None


def twin_of(function: table.Function) -> table.Function | None:
    for prefix in "IR":
        twin = FUNCTIONS.get(prefix + function.stem.lower())
        if twin and [each.type for each in twin.parameters[:-1]] == [each.type for each in function.parameters]:
            return twin
    return None


class Method:
    def __init__(self, function: table.Function) -> None:
        self.function = function
        self.twin = twin_of(function)
        self.result = result_of(self.twin or function)
        self.name = function.name.removeprefix("MPI_")
        self.returns = scalar_type(self.result) if self.result else "void"
        if function.returns != "int":
            self.returns = function.returns
        self.arguments = [Argument("nonblocking", "boolean", "")] if self.twin else []
        self.arguments += [argument(each) for each in function.parameters if each != self.result]

    def declaration(self) -> str:
        parameters = ", ".join(f"{each.java_type} {each.name}" for each in self.arguments)
        return f"    static native {self.returns} {self.name}({parameters}) throws MPIException;"

    def call(self, function: table.Function) -> str:
        arguments = ("&result" if each == self.result else argument(each).expression for each in function.parameters)
        return f"{function.name}({', '.join(arguments)})"

    def body(self) -> Iterator[str]:
        call = self.call(self.function)
        if self.function.returns != "int":
            yield f"return {call};"
            return
        if self.twin:
            call = f"nonblocking ? {self.call(self.twin)} : {call}"
        if self.result:
            yield f"{self.result.base_type} result{{{'MPI_REQUEST_NULL' if self.twin else ''}}};"
        yield f"checked(env, [&] {{ return {call}; }});"
        if self.result:
            yield (
                "return reinterpret_cast<jlong>(result);"
                if self.result.base_type in table.HANDLES
                else "return result;"
            )

    def definition(self) -> str:
        returns = "void" if self.returns == "void" else f"j{self.returns}"
        parameters = ["[[maybe_unused]] JNIEnv* env", "jclass"] + [f"{a.jni_type} {a.name}" for a in self.arguments]
        head = f"JNIEXPORT {returns} JNICALL Java_mpi_C_{self.name.replace('_', '_1')}({', '.join(parameters)}) {{"
        return "\n    ".join([head, *self.body()]) + "\n}\n"


def constants() -> Iterator[str]:
    for constant in table.constants():
        if constant.type in ("int", "MPI_Offset") and not re.match("MPIX_|MPI_[TF]_", constant.name):
            yield f"    public static final int {constant.name.removeprefix('MPI_')} = {constant.value};"
        elif constant.type in table.HANDLES or constant.type == "void*":
            yield f"    static final long {constant.name} = {constant.value};"


def main(output: str, template: str, *sources: str) -> None:
    used = {name for source in sources for name in re.findall(r"\bC\.(\w+)\(", Path(source).read_text())}
    methods = [Method(FUNCTIONS[name]) for name in sorted(used)]
    parts = {
        "constants": constants(),
        "declarations": (method.declaration() for method in methods),
        "definitions": (method.definition() for method in methods),
    }
    text = Template(Path(template).read_text()).substitute({key: "\n".join(part) for key, part in parts.items()})
    Path(output).write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
