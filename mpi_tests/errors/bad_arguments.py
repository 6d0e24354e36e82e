"""Calls each function with one invalid argument at a time. Each such call must return an error that names the function.
Before MPI_Init and after MPI_Finalize, just the functions that the standard does not allow then must say so.

It runs as a job of one rank whose initial error handler returns, and takes the path of the library.
"""

import ctypes
import faulthandler
import re
import sys
from ctypes import byref, c_int, c_void_p

import table

library = ctypes.CDLL(sys.argv[1])
CONSTANTS = {constant.name: constant.value for constant in table.constants()}
TEXT = b"mpi://SELF"
FOREIGN = 0x7777_0000_7777
LARGE_NEGATIVE = -(2**32)  # Cut to an int it is 0, which would be accepted.

LEFT_OUT = ("MPI_Abort", "MPI_Init", "MPI_Init_thread", "MPI_Pcontrol")
# What a program may call while MPI is not initialized. This is spelt out so that it checks the API table's marks.
ALWAYS_AVAILABLE = re.compile(
    r"MPI_(Abi_\w+|Info_\w+|(Add|Remove)_error_\w+|Error_(class|string)|Errhandler_free|Initialized|Finalized"
    r"|Get_(library_)?version|Session_(create|call)_errhandler)"
)
COUNTS = {"count", "incount", "outcount", "sendcount", "recvcount", "blocklength", "partitions", "n", "ndims"}
COUNTS |= {"origin_count", "result_count", "target_count"}
LENGTHS = {"valuelen", "buflen", "pset_len"}  # Where they are 0, the string may be null.


def constant(name):
    return int(CONSTANTS[name], 0)


def call(name, *arguments):
    return getattr(library, name)(*(c_void_p(value) if isinstance(value, int) else value for value in arguments))


def made(name, *arguments):
    handle = c_void_p()
    assert call(name, *arguments, byref(handle)) == 0, name
    return handle.value


def class_and_message(code):
    error_class, length, text = c_int(), c_int(), ctypes.create_string_buffer(constant("MPI_MAX_ERROR_STRING"))
    assert call("MPI_Error_class", code, byref(error_class)) == 0
    call("MPI_Error_string", code, text, byref(length))
    return error_class.value, text.value.decode()


def good_handles():
    returning, world = constant("MPI_ERRORS_RETURN"), constant("MPI_COMM_WORLD")
    call("MPI_Comm_set_errhandler", world, returning)
    info = made("MPI_Info_create")
    call("MPI_Info_set", info, TEXT, TEXT)
    window = made("MPI_Win_create", scratch, len(scratch), 1, info, world)
    call("MPI_Win_set_errhandler", window, returning)
    call("MPI_Win_lock_all", 0, window)
    file = made("MPI_File_open", world, b"/dev/null", constant("MPI_MODE_RDWR"), info)
    one = byref(c_int(1))
    return {
        "MPI_Comm": made("MPI_Cart_create", world, 1, one, one, 0),  # A ring, for the calls that need neighbours.
        "MPI_Datatype": constant("MPI_INT"),
        "MPI_Errhandler": returning,
        "MPI_File": file,
        "MPI_Group": made("MPI_Comm_group", world),
        "MPI_Info": info,
        "MPI_Message": constant("MPI_MESSAGE_NO_PROC"),
        "MPI_Op": constant("MPI_SUM"),
        "MPI_Request": constant("MPI_REQUEST_NULL"),
        "MPI_Session": made("MPI_Session_init", info, returning),
        "MPI_Win": window,
    }


def good(parameter):
    if not parameter.is_pointer:
        if parameter.name in ("source", "dest"):
            return constant("MPI_PROC_NULL")
        return handles.get(parameter.type, int(parameter.name in COUNTS | LENGTHS))
    if parameter.type == "const char*":
        return TEXT
    return (c_void_p * 512)(handles.get(parameter.base_type, int(parameter.name in LENGTHS)))


def bad(parameter):
    """None for a number that has no bad values in general."""
    if parameter.is_pointer:
        return 0
    if parameter.name in COUNTS:
        return LARGE_NEGATIVE if parameter.type == "MPI_Count" else -1
    return FOREIGN if parameter.type in table.HANDLES else None


def may_be_null(parameter):
    """Some calls have no use for these, and then must only survive."""
    return parameter.base_type in ("void", "MPI_Status") or "function" in parameter.type or parameter.extents


def complaints(function):
    for invalid in function.parameters:
        if bad(invalid) is None:
            continue
        code = call(function.name, *(bad(each) if each is invalid else good(each) for each in function.parameters))
        message = class_and_message(code)[1]
        is_clear = message.startswith(function.name + ": ")
        if bad(invalid) == LARGE_NEGATIVE:
            is_clear &= str(LARGE_NEGATIVE) in message
        if not is_clear and not (code == 0 and may_be_null(invalid)):
            yield f"{function.name} with a bad {invalid.name}: {message}"


def untimely_complaints(function, phrase):
    message = class_and_message(call(function.name, *map(good, function.parameters)))[1]
    if (phrase in message) == bool(ALWAYS_AVAILABLE.fullmatch(function.name)):
        yield f"{function.name}, {phrase}: {message}"


def check(complaints_about, *arguments, but=()):
    problems = [
        problem
        for function in table.functions()
        if function.returns == "int" and not function.name.endswith("_toint") and function.name not in LEFT_OUT + but
        if not function.name.startswith("MPI_T_")
        for problem in complaints_about(function, *arguments)
    ]
    assert not problems, "\n".join(problems)


faulthandler.enable()
handles = {}
check(untimely_complaints, "called before MPI_Init", but=("MPI_Session_init",))

call("MPI_Init", 0, 0)
scratch = ctypes.create_string_buffer(4096)
handles = good_handles()
check(complaints)
call("MPI_Win_unlock_all", handles["MPI_Win"])
call("MPI_Session_finalize", byref(c_void_p(handles["MPI_Session"])))
short_send = (scratch, 1, constant("MPI_INT"), 0, 0, made("MPI_Comm_dup", constant("MPI_COMM_WORLD")))
assert call("MPI_Send", *short_send) == 0  # The next would take the fast path.
call("MPI_Finalize")
assert "called after MPI_Finalize" in class_and_message(call("MPI_Send", *short_send))[1]

handles = {}
check(untimely_complaints, "called after MPI_Finalize", but=("MPI_Session_init",))
