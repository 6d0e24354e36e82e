"""Writes the C functions of another MPI's ABI. Each converts its arguments, and calls the standard one.

The conversions named here are in bindings/foreign.
"""

from collections.abc import Iterator

import table
from table import Function, Parameter

# The constants that an int may hold, as a pattern of their names, and the parameters that hold them.
GROUPS = {
    "ranks": ("MPI_(ANY_SOURCE|PROC_NULL|ROOT)", "dest source root target_rank rank_source rank_dest ranks1 ranks2"),
    "tags": ("MPI_ANY_TAG", "tag recvtag"),
    "thread_levels": ("MPI_THREAD_.*", "required provided"),
    "orders": ("MPI_ORDER_.*", "order"),
    "distributions": ("MPI_DISTRIBUTE_(NONE|BLOCK|CYCLIC)", "array_of_distribs"),
    "distribution_arguments": ("MPI_DISTRIBUTE_DFLT_DARG", "array_of_dargs"),
    "combiners": ("MPI_COMBINER_.*", "combiner"),
    "type_classes": ("MPI_TYPECLASS_.*", "typeclass"),
    "comparisons": ("MPI_(IDENT|CONGRUENT|SIMILAR|UNEQUAL)", "result"),
    "topologies": ("MPI_(CART|GRAPH|DIST_GRAPH)", "status"),
    "split_types": ("MPI_COMM_TYPE_.*", "split_type"),
    "lock_types": ("MPI_LOCK_.*", "lock_type"),
    "flavors": ("MPI_WIN_FLAVOR_.*", ""),
    "memory_models": ("MPI_WIN_(UNIFIED|SEPARATE)", ""),
    "assertions": ("MPI_MODE_NO.*", "assert"),
    "access_modes": ("MPI_MODE_(?!NO).*", "amode"),
    "seek_origins": ("MPI_SEEK_.*", "whence"),
    "keyvals": (
        "MPIX_FT|MPI_(KEYVAL_INVALID|TAG_UB|IO|HOST|WTIME_IS_GLOBAL|APPNUM|LASTUSEDCODE|UNIVERSE_SIZE"
        "|WIN_(BASE|DISP_UNIT|SIZE|CREATE_FLAVOR|MODEL))",
        "keyval comm_keyval type_keyval win_keyval",
    ),
    "error_classes": ("MPIX?_(T_)?ERR_(?!LASTCODE).*", "errorcode errorclass error array_of_errcodes"),
    "verbosities": ("MPI_T_VERBOSITY_.*", "verbosity"),
    "bindings": ("MPI_T_BIND_.*", "bind"),
    "scopes": ("MPI_T_SCOPE_.*", "scope"),
    "variable_classes": ("MPI_T_PVAR_CLASS_.*", "var_class"),
    "callback_safeties": ("MPI_T_CB_.*", "cb_safety"),
    "source_orders": ("MPI_T_SOURCE_.*", "ordering"),
}
GROUP_OF = {name: group for group, (_, names) in GROUPS.items() for name in names.split()}

# The strings that a call writes into a buffer of a constant size, which may be smaller than the standard's.
STRING_LIMITS = {
    "Get_processor_name": "processor_name",
    "Get_library_version": "library_version_string",
    "Error_string": "error_string",
    "Info_get_nthkey": "info_key",
    "Lookup_name": "port_name",
    **{f"{kind}_get_name": "object_name" for kind in ("Comm", "Type", "Win")},
}

# These need more than a conversion of each argument, as does every function that takes a callback. They call the
# function of their name in adapters.hpp, with the arguments converted as usual.
ADAPTED = {"Attr_get", "Comm_get_attr", "Win_get_attr", "Type_get_contents"}
ADAPTED |= {"Comm_get_info", "Comm_split_type", "Error_string", "Get_version"}

LENGTHS = ("count", "incount", "n", "ndims", "max_datatypes")


def group_of(function: Function, parameter: Parameter) -> str | None:
    if parameter.base_type not in ("int", "MPI_T_cb_safety", "MPI_T_source_order") or function.stem == "Abort":
        return None
    if parameter.name == "rank" and function.stem.startswith("Win_"):
        return "ranks"
    is_of_send = parameter.name == "tag" and any(other.name == "dest" for other in function.parameters)
    return None if is_of_send else GROUP_OF.get(parameter.name)


def length(function: Function, parameter: Parameter) -> str:
    """The C++ expression for the number of elements of an array."""
    neighbors = "neighbor" in function.name.lower()
    names = [other.name for other in function.parameters]
    if parameter.name == "sendtypes":
        return "out_degree(comm)" if neighbors else "to_buffer(sendbuf) == MPI_IN_PLACE ? 0 : peer_count(comm)"
    if parameter.name == "recvtypes":
        return "in_degree(comm)" if neighbors else "peer_count(comm)"
    if parameter.name == "array_of_errcodes":
        counts = "&maxprocs, 1" if "maxprocs" in names else "array_of_maxprocs, count"
        return f"is_root(root, comm) ? total({counts}) : 0"
    if "num_elements" in names:
        return "num_elements ? *num_elements : 0"
    (name,) = set(LENGTHS) & set(names)
    return f"is_root(root, comm) ? {name} : 0" if "root" in parameter.notes else name


def may_be_ignored(function: Function, parameter: Parameter) -> bool:
    """Whether this handle matters only at a root or a leader, or not with MPI_IN_PLACE or MPI_NO_OP."""
    names = [other.name for other in function.parameters]
    if parameter.name == "sendtype":
        return "dest" not in names and "neighbor" not in function.name.lower()
    if parameter.name == "origin_datatype":
        return "result_addr" in names
    return parameter.name == "peer_comm" or (parameter.name in ("recvtype", "info") and "root" in names)


def declaration(parameter: Parameter) -> str:
    base = parameter.base_type
    if "function" in base:
        return f"Procedure {parameter.name}"
    foreign = {"MPI_Status": "Status", "MPI_T_cb_safety": "int", "MPI_T_source_order": "int"}.get(base, base)
    return parameter.declaration.replace(base, f"Foreign<{base}>" if base in table.HANDLES else foreign, 1)


def argument(function: Function, parameter: Parameter) -> str:
    """The C++ expression that the standard function is given."""
    name, base, intent = parameter.name, parameter.base_type, f"Intent::{parameter.direction}"
    is_array = bool(parameter.extents) or name == "array_of_statuses"
    if base in table.HANDLES:
        if is_array:
            return f"Handles<{base}, {intent}>({name}, {length(function, parameter)}).get()"
        if parameter.is_pointer:
            return f"OneHandle<{base}, {intent}>({name}).get()"
        return f"to_standard{'_if_valid' if may_be_ignored(function, parameter) else ''}<{base}>({name})"
    if base == "MPI_Status":
        if is_array:
            return f"Statuses({name}, {length(function, parameter)}).get()"
        conversion = ", to_standard" if function.stem.startswith("Status_get_") else ""
        return f"OneStatus<{intent}{conversion}>({name}).get()"
    if group := group_of(function, parameter):
        if is_array:
            return f"Numbers<{group}, {intent}>({name}, {length(function, parameter)}).get()"
        if parameter.is_pointer:
            return f"OneNumber<{group}, {intent}, {base}>({name}).get()"
        return f"static_cast<{base}>(standard_number<{group}>({name}))"
    if base == "void" and (name in ("sendbuf", "recvbuf", "inbuf", "inoutbuf") or "attach" in function.name):
        return f"to_buffer({name})"
    if name == "buffer_addr":
        return f"DetachedBuffer({name}).get()"
    if "weights" in parameter.notes:
        return f"to_weights({name})"
    if parameter.type == "char*" and function.stem in STRING_LIMITS:
        reported = "resultlen" if function.parameters[-1].name == "resultlen" else "nullptr"
        return f"ShortString({name}, max_{STRING_LIMITS[function.stem]}, {reported}).get()"
    if (function.stem, name) == ("File_set_view", "disp"):
        return "disp == displacement_current ? MPI_DISPLACEMENT_CURRENT : disp"
    return f"to_pvar_handle({name})" if parameter.type == "MPI_T_pvar_handle" else name


def call(function: Function, arguments: list[str]) -> str:
    name = function.short_name
    is_adapted = function.stem in ADAPTED or any("function" in each.type for each in function.parameters)
    text = f"{name if is_adapted else 'core.' + name}({', '.join(arguments)})"
    return f"foreign_number<error_classes>({text})" if function.returns == "int" else text


def with_fast_path(function: Function, parameters: str, in_full: str) -> str:
    """A short send or receive. Its usual case calls nothing before the library, and so saves no registers."""
    stem = function.stem
    locals_, tests, converted, arguments = [], [], [], []
    for each in function.parameters:
        if each.type in table.HANDLES:
            locals_.append(f"{each.type} standard_{each.name};")
            tests.append(f"try_to_standard({each.name}, standard_{each.name})")
            converted.append(f"{each.type} standard_{each.name}")
            arguments.append(f"standard_{each.name}")
            continue
        if is_number := group_of(function, each):
            tests.append(f"{each.name} >= 0")
        converted.append(declaration(each))
        arguments.append(each.name if is_number else argument(function, each))
    helpers = f"[[gnu::noinline]] static int {stem}_in_full({parameters}) {{\n    return {in_full};\n}}\n"
    usual = f"return {call(function, arguments)};"
    if function.parameters[-1].name == "status":  # Only a call that wants one pays for the room on the stack.
        helpers += f"[[gnu::noinline]] static int {stem}_with_status({', '.join(converted)}) {{\n    {usual}\n}}\n"
        usual = (
            f"return is_ignored(status) ? {call(function, [*arguments[:-1], 'MPI_STATUS_IGNORE'])}"
            f" : {stem}_with_status({', '.join(arguments[:-1])}, status);"
        )
    return (
        f"{helpers}FOREIGN(int, {stem}, ({parameters})) {{\n    {' '.join(locals_)}\n"
        f"    if ({' && '.join(tests)}) [[likely]]\n        {usual}\n"
        f"    return {stem}_in_full({', '.join(each.name for each in function.parameters)});\n}}"
    )


def definitions() -> Iterator[str]:
    for function in table.all_functions():
        if function.name.endswith(("_toint", "_fromint")):
            continue
        parameters = ", ".join(map(declaration, function.parameters))
        text = call(function, [argument(function, each) for each in function.parameters])
        if function.name in ("MPI_Send", "MPI_Recv", "MPI_Isend", "MPI_Irecv"):
            yield with_fast_path(function, parameters, text)
        else:
            macro = "FOREIGN_EXTENSION" if function.is_extension else "FOREIGN"
            yield f"{macro}({function.returns}, {function.short_name}, ({parameters})) {{\n    return {text};\n}}"
    for c_type, prefix in table.HANDLES.items():
        for to_integer, from_integer in ("toint", "fromint"), ("c2f", "f2c"):
            yield f"FOREIGN(int, {prefix}_{to_integer}, (Foreign<{c_type}> handle)) {{"
            yield f"    return to_fortran<{c_type}>(handle);\n}}"
            yield f"FOREIGN(Foreign<{c_type}>, {prefix}_{from_integer}, (int number)) {{"
            yield f"    return from_fortran<{c_type}>(number);\n}}"
