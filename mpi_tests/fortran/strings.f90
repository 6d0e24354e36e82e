! Each returned string is tried in variables longer than, as long as and shorter than its value, which held garbage.
program strings
    use checks
    use mpi_f08
    implicit none
    character(len=*), parameter :: name = "  a name", garbage = achar(0) // "#" // achar(127)
    character(len=12), parameter :: sources(*) = [character(len=12) :: "process set", "info value", "old info", &
        "info key", "communicator", "datatype", "window", "error", "processor", "library"]
    type(MPI_Session) :: session
    type(MPI_Info) :: info
    type(MPI_Datatype) :: datatype
    type(MPI_Win) :: win
    integer :: error_code, i

    call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session)
    call MPI_Init()
    call make_named_objects()

    call trailing_blanks_in_input_are_ignored()
    do i = 1, size(sources)
        call strings_fill_their_variables(trim(sources(i)))
    end do
    call a_length_of_zero_only_asks()
    call a_stated_length_limits_the_value()
    call a_missing_key_changes_nothing()
    call a_published_port_is_padded()

    call MPI_Win_free(win)
    call MPI_Type_free(datatype)
    call MPI_Info_free(info)
    call MPI_Finalize()
    call MPI_Session_finalize(session)
    call finish_checks()

contains

    subroutine make_named_objects()
        call MPI_Info_create(info)
        call MPI_Info_set(info, "  colour  ", "  light blue   ")
        call MPI_Comm_set_name(MPI_COMM_WORLD, name // "    ")
        call MPI_Type_contiguous(2, MPI_INTEGER, datatype)
        call MPI_Type_set_name(datatype, name // repeat(" ", 2 * MPI_MAX_OBJECT_NAME))
        call MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, win)
        call MPI_Win_set_name(win, name // " ")
        call MPI_Add_error_code(MPI_ERR_OTHER, error_code)
        call MPI_Add_error_string(error_code, name // "   ")
    end subroutine

    subroutine a_published_port_is_padded()
        character(len=40) :: service
        character(len=MPI_MAX_PORT_NAME) :: port
        interface
            integer(c_int) function own_process() bind(C, name="getpid")
                use, intrinsic :: iso_c_binding, only: c_int
            end function
        end interface

        ! Other tests may be running as the same user.
        write (service, "(a, i0)") "strings", own_process()
        call MPI_Publish_name(service, MPI_INFO_NULL, "a port   ")
        port = repeat(garbage, 9)
        call MPI_Lookup_name(trim(service), MPI_INFO_NULL, port)
        call check(port == "a port", "a published port comes back padded with blanks")
        call MPI_Unpublish_name(service, MPI_INFO_NULL, port)
    end subroutine

    ! `length` is what the call reports, or -1 if it reports none.
    subroutine fetch(source, text, length)
        character(len=*), intent(in) :: source
        character(len=*), intent(inout) :: text
        integer, intent(out) :: length
        logical :: found

        length = len(text)
        select case (source)
        case ("process set"); call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, text)
        case ("info value"); call MPI_Info_get_string(info, "colour ", length, text, found)
        case ("old info"); call MPI_Info_get(info, " colour", len(text), text, found); length = -1
        case ("info key"); call MPI_Info_get_nthkey(info, 0, text); length = -1
        case ("communicator"); call MPI_Comm_get_name(MPI_COMM_WORLD, text, length)
        case ("datatype"); call MPI_Type_get_name(datatype, text, length)
        case ("window"); call MPI_Win_get_name(win, text, length)
        case ("error"); call MPI_Error_string(error_code, text, length)
        case ("processor"); call MPI_Get_processor_name(text, length)
        case ("library"); call MPI_Get_library_version(text, length)
        end select
    end subroutine

    function value_of(source)
        character(len=*), intent(in) :: source
        character(len=:), allocatable :: value_of
        character(len=9999) :: text
        integer :: length
        text = repeat(garbage, 3333)
        call fetch(source, text, length)
        value_of = trim(text)
    end function

    subroutine trailing_blanks_in_input_are_ignored()
        type(MPI_Group) :: group
        integer :: length, ierror
        logical :: found

        call check(value_of("process set") == "mpi://WORLD", "the first process set has index 0")
        call MPI_Group_from_session_pset(session, "mpi://SELF      ", group, ierror)
        call check(ierror == MPI_SUCCESS, "a padded name finds its process set")
        call MPI_Group_free(group)
        call check(value_of("info key") == "colour", "an info key loses its blanks at both ends")
        call check(value_of("info value") == "light blue", "an info value loses its blanks at both ends")
        call MPI_Info_get_valuelen(info, "colour", length, found)
        call check(found .and. length == len("light blue"), "an info value is stored without padding")
        call check(value_of("communicator") == name, "a communicator's name keeps its leading blanks")
        call check(value_of("datatype") == name, "padding does not make a name too long")
        call check(value_of("window") == name .and. value_of("error") == name, "names and error strings come back")
    end subroutine

    subroutine strings_fill_their_variables(source)
        character(len=*), intent(in) :: source
        character(len=:), allocatable :: value, before, memory
        integer :: room, length, expected

        value = value_of(source)
        call check(len(value) > 0 .and. scan(value, garbage(1:1) // garbage(3:3)) == 0, source // " has no junk")
        before = repeat(garbage, len(value) + 9)
        do room = max(len(value) - 2, 1), len(value) + 2
            memory = before
            call fetch(source, memory(4:3 + room), length)
            call check(memory(4:3 + room) == value(:min(room, len(value))), source // " is cut or padded with blanks")
            call check(memory(:3) == before(:3) .and. memory(4 + room:) == before(4 + room:), &
                       source // " stays inside its variable")
            ! Two calls report the room that the value needs, and the others how much they stored.
            expected = merge(len(value), min(room, len(value)), source == "process set" .or. source == "info value")
            call check(length == -1 .or. length == expected, source // " has a length without a terminator")
        end do
    end subroutine

    subroutine a_length_of_zero_only_asks()
        character(len=20) :: text
        integer :: length
        logical :: found

        text = "untouched"
        length = 0
        call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, text)
        call check(length == len("mpi://WORLD") .and. text == "untouched", "length 0 asks for a process set's length")
        length = 0
        call MPI_Info_get_string(info, "colour", length, text, found)
        call check(found .and. length == len("light blue") .and. text == "untouched", "length 0 asks for a value's")
    end subroutine

    subroutine a_stated_length_limits_the_value()
        character(len=21) :: text
        integer :: length
        logical :: found

        text = repeat(garbage, 7)
        length = 3
        call MPI_Info_get_string(info, "colour", length, text, found)
        call check(text == "lig" .and. length == len("light blue"), "blanks follow a value cut to the stated length")
        length = huge(length)
        call MPI_Info_get_string(info, "colour", length, text(:2), found)
        call check(text == "lig", "a stated length beyond the variable's is not believed")
    end subroutine

    subroutine a_missing_key_changes_nothing()
        character(len=20) :: text
        integer :: length
        logical :: found

        text = "untouched"
        length = len(text)
        call MPI_Info_get_string(info, "flavour", length, text, found)
        call check(.not. found .and. length == len(text) .and. text == "untouched", "a missing key changes nothing")
    end subroutine
end program
