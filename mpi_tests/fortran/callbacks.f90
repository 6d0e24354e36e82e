! Subroutines that MPI calls: operations, attribute callbacks, error handlers and generalized requests.
module recorded_callbacks
    use, intrinsic :: iso_c_binding
    use mpi_f08
    implicit none
    type(MPI_Datatype) :: seen_datatype
    integer :: seen_handle, seen_code
    integer(MPI_ADDRESS_KIND) :: seen_value, seen_state
    logical :: seen_complete

contains

    subroutine append_digit(invec, inoutvec, len, datatype)
        type(c_ptr), value :: invec, inoutvec
        integer :: len
        type(MPI_Datatype) :: datatype
        integer, pointer :: in(:), inout(:)
        call c_f_pointer(invec, in, [len])
        call c_f_pointer(inoutvec, inout, [len])
        inout = 10 * in + inout
        seen_datatype = datatype
    end subroutine

    subroutine add(invec, inoutvec, len, datatype)
        type(c_ptr), value :: invec, inoutvec
        integer :: len
        type(MPI_Datatype) :: datatype
        call add_many(invec, inoutvec, int(len, MPI_COUNT_KIND), datatype)
    end subroutine

    subroutine add_many(invec, inoutvec, len, datatype)
        type(c_ptr), value :: invec, inoutvec
        integer(MPI_COUNT_KIND) :: len
        type(MPI_Datatype) :: datatype
        integer, pointer :: in(:), inout(:)
        call c_f_pointer(invec, in, [len])
        call c_f_pointer(inoutvec, inout, [len])
        inout = in + inout
    end subroutine

    subroutine add_state(comm, keyval, state, in, out, flag, ierror)
        type(MPI_Comm) :: comm
        integer :: keyval, ierror
        integer(MPI_ADDRESS_KIND) :: state, in, out
        logical :: flag
        seen_handle = comm%MPI_VAL
        out = in + state
        flag = .true.
        ierror = MPI_SUCCESS
    end subroutine

    subroutine note_deletion(comm, keyval, value, state, ierror)
        type(MPI_Comm) :: comm
        integer :: keyval, ierror
        integer(MPI_ADDRESS_KIND) :: value, state
        seen_handle = comm%MPI_VAL
        seen_value = value
        ierror = MPI_SUCCESS
    end subroutine

    subroutine note_comm_error(comm, code)
        type(MPI_Comm) :: comm
        integer :: code
        seen_handle = comm%MPI_VAL
        seen_code = code
    end subroutine

    subroutine note_session_error(session, code)
        type(MPI_Session) :: session
        integer :: code
        seen_handle = session%MPI_VAL
        seen_code = code
    end subroutine

    subroutine note_win_error(win, code)
        type(MPI_Win) :: win
        integer :: code
        seen_handle = win%MPI_VAL
        seen_code = code
    end subroutine

    subroutine query(state, status, ierror)
        integer(MPI_ADDRESS_KIND) :: state
        type(MPI_Status) :: status
        integer :: ierror
        status%MPI_TAG = int(state)
        call MPI_Status_set_cancelled(status, .true.)
        call MPI_Status_set_elements(status, MPI_INTEGER, 3, ierror)
    end subroutine

    subroutine release(state, ierror)
        integer(MPI_ADDRESS_KIND) :: state
        integer :: ierror
        seen_state = state
        state = -1
        ierror = MPI_SUCCESS
    end subroutine

    subroutine cancel(state, complete, ierror)
        integer(MPI_ADDRESS_KIND) :: state
        logical :: complete
        integer :: ierror
        seen_complete = complete
        ierror = MPI_SUCCESS
    end subroutine
end module

program callbacks
    use checks
    use recorded_callbacks
    implicit none
    integer(MPI_ADDRESS_KIND), parameter :: wide = 2_MPI_ADDRESS_KIND**40
    integer(MPI_ADDRESS_KIND) :: value
    type(MPI_Win) :: win
    integer :: exposed(3), ranks
    logical :: found

    call MPI_Init()
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call MPI_Win_create(exposed, 12_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)

    call each_operation_calls_its_own_subroutine()
    call attribute_callbacks_get_values_and_handles()
    call predefined_attribute_callbacks_work()
    call predefined_attributes_are_values()
    call error_handlers_get_fortran_handles()
    call generalized_requests_keep_their_state()
    call too_many_subroutines_are_an_error()

    call MPI_Win_free(win)
    call MPI_Finalize()
    call finish_checks()

contains

    subroutine each_operation_calls_its_own_subroutine()
        type(MPI_Op) :: append, sum, large_sum
        type(MPI_Datatype) :: single
        integer :: values(2), i

        do i = 1, 1000 ! More than there is room for different subroutines.
            call MPI_Op_create(add, .true., sum)
            call MPI_Op_free(sum)
        end do
        call MPI_Op_create(append_digit, .false., append)
        call MPI_Op_create(add, .true., sum)
        call MPI_Op_create_c(add_many, .true., large_sum)
        call MPI_Type_contiguous(1, MPI_INTEGER, single)
        call MPI_Type_commit(single)

        values = [3, 4]
        call MPI_Reduce_local([1, 2], values, 2, single, append)
        call check(all(values == [13, 24]) .and. seen_datatype == single, "an operation gets operands and datatype")
        call MPI_Allreduce([1, 2], values, 2, MPI_INTEGER, sum, MPI_COMM_WORLD)
        call check(all(values == [1, 2] * ranks), "a second operation has its own subroutine")
        call MPI_Allreduce([3, 4], values, 2_MPI_COUNT_KIND, MPI_INTEGER, large_sum, MPI_COMM_WORLD)
        call check(all(values == [3, 4] * ranks), "an operation may take a large count")
        call MPI_Op_commutative(append, found)
        call check(.not. found, "an operation need not commute")

        call MPI_Type_free(single)
        call MPI_Op_free(append)
        call MPI_Op_free(sum)
        call MPI_Op_free(large_sum)
    end subroutine

    subroutine attribute_callbacks_get_values_and_handles()
        type(MPI_Comm) :: first, second
        integer :: keyval, handle

        value = wide
        call MPI_Comm_create_keyval(add_state, note_deletion, keyval, value)
        call MPI_Comm_dup(MPI_COMM_WORLD, first)
        value = -5
        call MPI_Comm_set_attr(first, keyval, value)
        value = 0
        call MPI_Comm_dup(first, second)
        call MPI_Comm_get_attr(second, keyval, value, found)
        call check(found .and. value == wide - 5 .and. seen_handle == first%MPI_VAL, "a copy callback makes the value")
        call MPI_Comm_free_keyval(keyval)
        handle = second%MPI_VAL
        call MPI_Comm_free(second)
        call check(seen_value == wide - 5 .and. seen_handle == handle, "a delete callback outlives its keyval")
        call MPI_Comm_free(first)
        call check(seen_value == -5, "each communicator has its own value")
    end subroutine

    subroutine predefined_attribute_callbacks_work()
        type(MPI_Datatype) :: first, second
        integer :: copied, dropped

        call MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, copied, wide)
        call MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, dropped, wide)
        call MPI_Type_dup(MPI_REAL, first)
        call MPI_Type_set_attr(first, copied, wide)
        call MPI_Type_set_attr(first, dropped, wide)
        call MPI_Type_dup(first, second)
        call MPI_Type_free(first)
        call MPI_Type_get_attr(second, copied, value, found)
        call check(found .and. value == wide, "MPI_TYPE_DUP_FN copies")
        call MPI_Type_get_attr(second, dropped, value, found)
        call check(.not. found, "MPI_TYPE_NULL_COPY_FN does not")
        call MPI_Type_free(second)
        call MPI_Type_free_keyval(copied)
        call MPI_Type_free_keyval(dropped)
    end subroutine

    subroutine predefined_attributes_are_values()
        integer(MPI_ADDRESS_KIND) :: address

        call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found)
        call check(found .and. value >= 32767 .and. value <= huge(0), "MPI_TAG_UB is a tag")
        call MPI_Get_address(exposed, address)
        call MPI_Win_get_attr(win, MPI_WIN_BASE, value, found)
        call check(found .and. value == address, "MPI_WIN_BASE is the address")
        call MPI_Win_get_attr(win, MPI_WIN_SIZE, value, found)
        call check(found .and. value == 12, "MPI_WIN_SIZE is the size")
        call MPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, value, found)
        call check(found .and. value == 4, "MPI_WIN_DISP_UNIT is the unit")
        call MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, value, found)
        call check(found .and. value == MPI_WIN_FLAVOR_CREATE, "MPI_WIN_CREATE_FLAVOR is the flavor")
    end subroutine

    subroutine error_handlers_get_fortran_handles()
        type(MPI_Errhandler) :: handler
        type(MPI_Session) :: session
        type(MPI_Comm) :: comm
        integer :: ierror, class

        call MPI_Comm_dup(MPI_COMM_WORLD, comm)
        call MPI_Comm_create_errhandler(note_comm_error, handler)
        call MPI_Comm_set_errhandler(comm, handler)
        call MPI_Errhandler_free(handler)
        call MPI_Send(ranks, 1, MPI_INTEGER, ranks, 0, comm, ierror)
        call MPI_Error_class(ierror, class)
        call check(seen_handle == comm%MPI_VAL .and. seen_code == ierror .and. class == MPI_ERR_RANK, &
                   "a communicator's handler sees the error that is returned")
        call MPI_Comm_free(comm)

        call MPI_Win_create_errhandler(note_win_error, handler)
        call MPI_Win_set_errhandler(win, handler)
        call MPI_Errhandler_free(handler)
        call MPI_Win_call_errhandler(win, MPI_ERR_RMA_SYNC)
        call check(seen_handle == win%MPI_VAL .and. seen_code == MPI_ERR_RMA_SYNC, "a window's handler is called")

        call MPI_Session_create_errhandler(note_session_error, handler)
        call MPI_Session_init(MPI_INFO_NULL, handler, session)
        call MPI_Errhandler_free(handler)
        call MPI_Session_call_errhandler(session, MPI_ERR_ARG)
        call check(seen_handle == session%MPI_VAL .and. seen_code == MPI_ERR_ARG, "a session's handler is called")
        call MPI_Session_finalize(session)
    end subroutine

    subroutine generalized_requests_keep_their_state()
        integer(MPI_ADDRESS_KIND), volatile :: state
        type(MPI_Request) :: request
        type(MPI_Status) :: status
        integer :: count

        state = 17
        call MPI_Grequest_start(query, release, cancel, state, request)
        state = 0
        seen_complete = .true.
        call MPI_Cancel(request)
        call check(.not. seen_complete, "the cancel callback learns that the request is not complete")
        call MPI_Grequest_complete(request)
        call MPI_Wait(request, status)
        call MPI_Get_count(status, MPI_INTEGER, count)
        call MPI_Test_cancelled(status, found)
        call check(status%MPI_TAG == 17 .and. count == 3 .and. found, "the query callback fills in the status")
        call check(seen_state == 17 .and. state == -1, "a callback gets the first state, and the program its change")
    end subroutine

    subroutine too_many_subroutines_are_an_error()
        procedure(MPI_User_function), pointer :: never_called
        character(len=MPI_MAX_ERROR_STRING) :: message
        integer(c_intptr_t) :: address
        type(MPI_Op) :: op
        integer :: ierror, length

        call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN)
        do address = 1, 200
            call c_f_procpointer(transfer(address, c_null_funptr), never_called)
            call MPI_Op_create(never_called, .true., op, ierror)
            if (ierror /= MPI_SUCCESS) exit
            call MPI_Op_free(op)
        end do
        call MPI_Error_string(ierror, message, length)
        ! Two real subroutines have their places already.
        call check(address == 127 .and. index(message, "at most 128") > 0, "the limit on subroutines is reported")
    end subroutine
end program
