"""Says which procedures Fortran has, how each argument is declared there, and how it gets from there to C.

The conversions named here are in bindings/fortran/arguments.hpp, commands.hpp and handles.hpp.
"""

import re
from dataclasses import dataclass

import table
from table import Function, Parameter

ADDRESS = "integer(MPI_ADDRESS_KIND)"
BUFFER = "type(*)"
INTEGERS = {
    "int": "integer",
    "MPI_Aint": ADDRESS,
    "MPI_Count": "integer(MPI_COUNT_KIND)",
    "MPI_Offset": "integer(MPI_OFFSET_KIND)",
}

# What only C has: the conversions of handles, and the tool interface.
LEFT_OUT = re.compile(r"_(toint|fromint)$|_T_")

# The arrays of strings in a spawn: the shape of each, and the C++ expression that converts it.
STRING_ARRAYS = {
    "argv": ("(*)", "ArgumentList(argv, argv_length).get()"),
    "array_of_commands": ("(*)", "Commands(array_of_commands, array_of_commands_length, *count).get()"),
    "array_of_argv": ("(count, *)", "ArgumentLists(array_of_argv, array_of_argv_length, *count).get()"),
}

# Calls with keywords need the standard's names, which C avoids because its own library has taken them.
KEYWORDS = {"indx": "index", "error": "err"}

# The calls of MPI-1 whose attributes are default integers. mpi_f08 does not have them.
MPI_1_ATTRIBUTES = ("MPI_Attr_", "MPI_Keyval_")


@dataclass(frozen=True)
class Argument:
    parameter: Parameter
    type: str  # In Fortran. Empty if Fortran has no such argument.
    shape: str
    received: str  # The C++ type that the compiler passes it as.
    passed: str  # The C++ expression that the C function is given.

    @property
    def keyword(self) -> str:
        return KEYWORDS.get(self.parameter.name, self.parameter.name)


def length(function: Function, parameter: Parameter) -> str:
    """The C++ expression for the number of elements that `parameter` points to."""
    if not parameter.extents:
        return "1"
    neighbors = "neighbor" in function.name.lower()
    if parameter.name == "sendtypes":
        return "out_degree(comm)" if neighbors else "is_in_place(sendbuf) ? 0 : peer_count(comm)"
    if parameter.name == "recvtypes":
        return "in_degree(comm)" if neighbors else "peer_count(comm)"
    (name,) = {"count", "incount", "maxdims", "max_datatypes"} & {other.name for other in function.parameters}
    return f"*{name}"


def handles(function: Function, parameter: Parameter) -> str:
    name, c_type = parameter.name, parameter.base_type
    if function.stem.endswith("_end"):
        return f"EndingSplit(to_c<{c_type}>(*{name})).get()"
    if c_type == "MPI_Request" and parameter.direction != "out":
        converter = "Requests"
    elif parameter.is_pointer:
        converter = f"Handles<{c_type}>"
    else:
        return f"to_c<{c_type}>(*{name})"
    converted = f"{converter}({name}, {length(function, parameter)}, Intent::{parameter.direction}).get()"
    return converted if parameter.is_pointer else f"*{converted}"


def string(function: Function, parameter: Parameter) -> str:
    name = parameter.name
    if parameter.direction == "in":
        is_stripped = function.stem.startswith("Info_") or name == "command"
        return f"{'stripped_string' if is_stripped else 'input_string'}({name}, {name}_length).data()"
    reported = ", resultlen" if function.parameters[-1].name == "resultlen" else ""
    return f"OutputString({name}, {name}_length{reported})"


def integers(function: Function, parameter: Parameter) -> str:
    name = parameter.name
    if not parameter.is_pointer:
        return f"*{name}"
    if "weights" in parameter.notes:
        return f"c_weights({name})"
    if name == "array_of_errcodes":
        return f"c_errcodes({name})"
    if "logical" in parameter.notes and parameter.direction == "out" and parameter.base_type == "int":
        return f"OutputLogicals({name}, {length(function, parameter)}).get()"
    if "index" in parameter.notes and not parameter.extents:
        return f"OutputIndex({name}).get()"
    return f"reinterpret_cast<int (*)[3]>({name})" if parameter.extents == "[][3]" else name


def argument(function: Function, parameter: Parameter, f08: bool) -> Argument:
    """`parameter` as mpi_f08 has it, or else as the mpi module and mpif.h do."""
    name, c_type, notes = parameter.name, parameter.base_type, parameter.notes
    shape = {"": "", "[]": "(*)", "[][3]": "(3, *)"}[parameter.extents]

    def crossing(fortran_type: str, received: str, passed: str = name, shape: str = shape) -> Argument:
        if "root" in notes:
            unread = "nullptr" if parameter.is_pointer else f"{c_type}{{}}"
            passed = f"at_root ? {passed} : {unread}"
        return Argument(parameter, fortran_type, shape, received, passed)

    if name in STRING_ARRAYS and "root" in notes:
        dimensions, converted = STRING_ARRAYS[name]
        return crossing("character(len=*)", "char*", converted, dimensions)
    if name in ("argc", "argv"):
        return crossing("", "", "{}")
    if "function" in c_type:
        return crossing(f"procedure({c_type})" if f08 else "external", "Procedure")
    if "attribute" in notes:
        narrow = function.name.startswith(MPI_1_ATTRIBUTES)
        return crossing("integer", "int*") if narrow else crossing(ADDRESS, "MPI_Aint*")
    if name == "buffer_addr":
        if f08:
            return crossing("type(c_ptr)", "void**", f"DetachedBuffer({name}).get()")
        return crossing(BUFFER, "[[maybe_unused]] void*", "DetachedBuffer(nullptr).get()")
    if "pointer" in notes:
        return crossing("type(c_ptr)" if f08 else ADDRESS, "void*")
    if "logical" in notes:
        return crossing("logical", "int*", integers(function, parameter))
    if c_type == "void":
        return crossing(BUFFER, "void*", f"c_buffer({name})")
    if c_type == "char":
        return crossing("character(len=*)", "char*", string(function, parameter), shape="")
    if c_type == "MPI_Status":
        shapes = ("(*)", "(MPI_STATUS_SIZE, *)") if name == "array_of_statuses" else ("", "(MPI_STATUS_SIZE)")
        return crossing("type(MPI_Status)" if f08 else "integer", "MPI_Status*", f"c_status({name})", shapes[not f08])
    if c_type in table.HANDLES:
        return crossing(f"type({c_type})" if f08 else "integer", "int*", handles(function, parameter))
    return crossing(INTEGERS[c_type], f"{c_type}*", integers(function, parameter))


@dataclass(frozen=True)
class Procedure:
    """A function as mpi_f08 has it, or else as the mpi module and mpif.h do."""

    function: Function
    f08: bool
    arguments: tuple[Argument, ...]  # Those of the C function.

    @property
    def dummies(self) -> list[Argument]:
        return [each for each in self.arguments if each.type]

    @property
    def buffers(self) -> list[Argument]:
        return [each for each in self.arguments if each.type == BUFFER]

    @property
    def has_ierror(self) -> bool:
        return self.function.returns == "int" and not self.function.variadic

    @property
    def specific_name(self) -> str:
        return self.function.name + ("" if not self.f08 else "_f08ts" if self.buffers else "_f08")

    @property
    def keeps_buffers(self) -> bool:
        is_split = self.function.stem.endswith(("_begin", "_end"))
        return bool(self.buffers) and (is_split or self.takes("request", "target_rank", "size"))

    @property
    def bind_c_wrapper(self) -> str | None:
        """The BIND(C) procedure through which the generic name reaches the specific one, if it needs one.

        To any other procedure, GNU Fortran passes a section such as `particles%mass` as a copy that is gone after the
        call. The specific procedure cannot be BIND(C) itself, since the ones in profiling tools are not.
        """
        return f"cohort_{self.specific_name.lower()}" if self.f08 and self.keeps_buffers else None

    def takes(self, *names: str) -> bool:
        return any(each.parameter.name in names for each in self.arguments)


def procedures(f08: bool) -> list[Procedure]:
    found = []
    for function in table.all_functions():
        # Only mpi_f08 has large-count forms. The partitioned calls' _c functions are not: see the API table.
        large = function.name.endswith("_c") and function.stem not in ("Psend_init", "Precv_init")
        absent = function.name.startswith(MPI_1_ATTRIBUTES) if f08 else large
        if not absent and not LEFT_OUT.search(function.name):
            arguments = tuple(argument(function, parameter, f08) for parameter in function.parameters)
            found.append(Procedure(function, f08, arguments))
    return found
