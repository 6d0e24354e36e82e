"""The man pages of the functions, and the generator's refusal to write an incomplete one."""

import re
import shutil

import descriptions
import pytest
from project import BIN, BUILD, man_page_found, run

PAGES = BUILD / "share/man/man3"

with_mandoc = pytest.mark.skipif(not shutil.which("mandoc"), reason="mandoc is not installed")


def rendered(*pages):
    return re.sub(".\b", "", run("mandoc", "-T", "ascii", "-O", "width=80", *pages).stdout)


def test_every_function_in_the_header_has_a_page_that_names_it():
    header = (BUILD / "include/mpi.h").read_text()
    names = re.findall(r"^(?:static inline )?\w+ (MPI_\w+)\(", header, re.MULTILINE)
    names += re.findall(r"^#define (MPI_\w+) MPI_[A-Z][a-z]+_\w+$", header, re.MULTILINE)
    assert {"MPI_Send_c", "MPI_Comm_c2f", "MPI_Status_f2f08"} <= set(names)
    for name in names:
        assert re.search(rf"\.SH NAME\n[\w,\s]*\b{name}\b", (PAGES / f"{name}.3").read_text()), name


@with_mandoc
def test_no_page_draws_a_warning():
    assert run("mandoc", "-T", "lint", "-W", "warning", *PAGES.iterdir()).stdout == ""


@with_mandoc
def test_every_page_fits_a_terminal_and_shows_none_of_the_notation():
    lines = rendered(*PAGES.iterdir()).splitlines()
    assert len(lines) > 10_000
    assert [line for line in lines if len(line) > 80 or re.search(r"[`$\\]|\*\w+\*", line)] == []


@with_mandoc
@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        (
            "MPI_Allreduce",
            [
                "int MPI_Allreduce_c(const void* sendbuf, void* recvbuf, MPI_Count count, MPI_Datatype datatype,",
                "use mpi_f08 subroutine MPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm,",
                "integer(MPI_COUNT_KIND), intent(in) :: count",
                "integer, intent(in) :: count, datatype, op, comm integer :: ierror",
                "recvbuf (out) Where the result goes.",
                "IN COHORT Every rank gets the same bits.",
                "MPI_Iallreduce(3)",
                "docs/collectives.md",
            ],
            ["request"],
        ),
        (
            "MPI_Iallreduce",
            ["Starts what MPI_Allreduce does", "MPI_Allreduce combines", "request (out) The new request.", "same bits"],
            ["MPI_Start"],
        ),
        ("MPI_Bcast_init", ["each time that MPI_Start starts it", "buffer (inout)", "info (in) Hints"], []),
        ("MPI_File_write_all_end", ["MPI_File_write_all_begin has started", "for files returns the code"], ["count ("]),
        ("MPI_Win_set_name", ["Gives a window a name", "win_name (in) The name."], ["a communicator", "Comm"]),
        ("MPI_Op_create", ["typedef void MPI_User_function(", "subroutine MPI_Op_create_c("], []),
        ("MPI_Comm_spawn", ["command (in) The program. Matters only at the root."], []),
        ("MPI_Attr_get", ["use mpi ! or include 'mpif.h'"], ["mpi_f08"]),
        ("MPI_T_cvar_read", ["No error handler is called."], ["Fortran"]),
        ("MPI_Wtime", ["double precision function MPI_Wtime()", "before MPI is initialized"], ["RETURN VALUE"]),
    ],
)
def test_a_page_says_what_holds_for_its_function(name, present, absent):
    text = " ".join(rendered(PAGES / f"{name}.3").split())
    assert [phrase for phrase in present if phrase not in text] == []
    assert [phrase for phrase in absent if phrase in text] == []


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
@pytest.mark.parametrize(("name", "page"), [("MPI_Allreduce", "MPI_Allreduce.3"), ("mpicxx", "mpicc.1")])
def test_man_finds_a_page_of_the_build_tree_through_the_path(name, page):
    [expected] = BUILD.glob(f"share/man/*/{page}")
    assert man_page_found(BIN, name).resolve() == expected.resolve()


@pytest.mark.parametrize(
    ("pattern", "replacement", "complaint"),
    [
        (r"^Wtick: .*\n.*\n", "", "no entry for MPI_Wtick"),
        (r"^(Wtick: .*\n).*\n", r"\1", "does not say what MPI_Wtick does"),
        (r"^  - color: .*\n", "", "no words for the argument color of MPI_Comm_split"),
        (r"^Wtick: ", "Wtime: ", "two entries for Wtime"),
        (r"^Wtick: ", "Wtock: ", "MPI_Wtock"),
        (r"step of MPI_Wtime", "step of MPI_Clock", "MPI_Clock"),
        (r"step of MPI_Wtime", "step of *clock*", "'clock'"),
        (r"\] windows.md", "] rma.md", "rma.md"),
    ],
)
def test_the_generator_refuses_words_that_are_missing_or_wrong(pattern, replacement, complaint):
    text = re.sub(pattern, replacement, descriptions.FILE.read_text(), flags=re.MULTILINE)
    with pytest.raises(ValueError, match=complaint):
        descriptions.descriptions(text)
