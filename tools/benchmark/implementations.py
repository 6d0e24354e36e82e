"""The MPIs that are compared: how to build a program for each, and how to launch it."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

from cells import INTOLERANT, WITHOUT_THREAD, Cell, Method

SOURCES = Path(__file__).resolve().parent
COHORT = "cohort"
NAMES = (COHORT, "openmpi", "ucx", "mpich5", "mpich4", "intel")

# Writing and reading a fresh payload must not outweigh sending it. job.cpp also has to run under valgrind.
OPTIMISATION = {
    "measure": ["-O3", "-march=native", "-funroll-loops"],
    "job": ["-O2"],
    "cpp_api": ["-O2"],
    "faults": ["-O2"],
}


def is_oversubscribed(cell: Cell) -> bool:
    return cell.ranks > len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Transport:
    """What selects a transport: options of the launcher, and environment variables."""

    options: str = ""
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Implementation:
    name: str
    version: str
    compiler: list[str]
    link_options: list[str]
    launcher: Path
    shared_memory: Transport | None
    tcp: Transport | None = None
    oversubscribed_options: str = ""  # For a job with more ranks than cores.
    thread_options: str = ""  # For one whose threads share their rank's core.
    spawning: Transport | None = None  # For a job that spawns.
    spins: bool = False  # Never yields the core, so that with more ranks than cores each call takes time slices.

    @property
    def library(self) -> str:
        """The name of the implementation that this one is a variant of, or else its own."""
        return self.name.partition("-")[0]

    @property
    def is_variant(self) -> bool:
        return self.name != self.library

    def variant(self, name: str, setting: str, value: str) -> "Implementation":
        """The same MPI with something switched by an environment variable."""
        shared_memory, tcp, spawning = (
            each and replace(each, environment=each.environment | {setting: value})
            for each in (self.shared_memory, self.tcp, self.spawning)
        )
        version = f"{self.version} with {setting}={value}"
        return replace(self, name=name, version=version, shared_memory=shared_memory, tcp=tcp, spawning=spawning)

    def with_progress_thread(self, setting: str) -> "Implementation":
        return replace(self.variant(f"{self.name}-async", setting, "1"), spins=True)

    def transport(self, cell: Cell) -> Transport | None:
        return self.spawning if cell.kind == "spawn" else self.tcp if cell.tcp else self.shared_memory

    def takes_part_in(self, cell: Cell) -> bool:
        if INTOLERANT in (cell.baseline, self.name):
            return cell.baseline == INTOLERANT and self.name in (COHORT, INTOLERANT)
        if cell.method is Method.FAULT:
            return self.name in (COHORT, "openmpi")
        if cell.cohort_only:
            return self.name == COHORT
        if cell.binary_for:
            return self.name in (COHORT, cell.binary_for)
        if cell.uses_files:
            return self.name in (COHORT, "openmpi", "mpich5")  # One each with OMPIO and ROMIO, even if it spins.
        if self.is_variant and cell.group != "progress":
            return False
        return not (self.spins and is_oversubscribed(cell)) and self.transport(cell) is not None

    def build(self, program: str, folder: Path) -> Path:
        """Compiles the named program of this folder into `folder`, unless what is there is up to date."""
        executable = folder / f"{program}-{self.library}"
        record = executable.with_suffix(".command")
        source = str(SOURCES / f"{program}.cpp")
        command = [
            *self.compiler,
            "-std=c++20",
            "-g",
            *OPTIMISATION[program],
            source,
            "-o",
            str(executable),
            *self.link_options,
        ]
        newest = max(path.stat().st_mtime for path in SOURCES.glob("*.[ch]pp"))
        if not (record.exists() and record.read_text() == repr(command) and record.stat().st_mtime > newest):
            subprocess.run(command, check=True)
            record.write_text(repr(command))
        return executable

    def launch(self, cell: Cell, program: list[str]) -> tuple[list[str], dict[str, str]]:
        """The command and the environment that run `program` as `cell` asks."""
        transport = self.transport(cell)
        assert transport, f"{self.name} takes no part in {cell.name}"
        sharing = self.oversubscribed_options if is_oversubscribed(cell) or cell.kind == "spawn" else ""
        if cell.kind == "threads":
            sharing = self.thread_options
        options = f"{transport.options} {sharing}".split() + [f"--{cell.option}"] * bool(cell.option)
        options += ["--with-ft", "ulfm"] * (cell.method is Method.FAULT)
        command = [str(self.launcher), *options, "-n", str(1 if cell.spawns_partner else cell.ranks), *program]
        return command, os.environ | transport.environment


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def cohort(build: Path) -> Implementation:
    wrapper = build / "bin/mpicxx"
    # Before version 2, libfabric calls its TCP provider "net", and "tcp" is an older one.
    # Single copy would let a window reach its target on this host without the network.
    tcp = Transport(environment={"COHORT_TRANSPORT": "ofi", "FI_PROVIDER": "tcp,net", "COHORT_SINGLE_COPY": "off"})
    version = output_of(wrapper, "--showme:version")
    return Implementation(
        COHORT, version, [str(wrapper)], [], build / "bin/mpirun", Transport(), tcp, spawning=Transport()
    )


def without_progress_thread(own: Implementation) -> Implementation:
    return own.variant(WITHOUT_THREAD, "COHORT_ASYNC_PROGRESS", "off")


def with_and_without_fault_tolerance(own: Implementation) -> list[Implementation]:
    return [own.variant(name, "COHORT_FAULT_TOLERANCE", value) for name, value in ((COHORT, "on"), (INTOLERANT, "off"))]


def conda_version(prefix: Path, package: str) -> str | None:
    """The version of `package` that is installed in `prefix`, if one is."""
    records = prefix.glob(f"conda-meta/{package}-[0-9]*.json")
    return next((record.name.split("-")[1] for record in records), None)


def compiler(headers: Path) -> list[str]:
    """The system's, since conda-forge's wrappers want conda-forge's own. No peer's old C++ binding is used."""
    return ["g++", f"-I{headers}/include", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"]


def linking(prefix: Path) -> list[str]:
    return [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-Wl,--allow-shlib-undefined", "-lmpi"]


def open_mpi(prefix: Path) -> list[Implementation]:
    if not (version := conda_version(prefix, "openmpi")):
        return []
    own = "--allow-run-as-root --mca pml ob1 --mca osc ^ucx"
    ucx = "--allow-run-as-root --mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any"
    local = "--mca btl self,sm"  # Left to try libfabric too, each rank sleeps for a second in MPI_Init.
    plain = Implementation(
        "openmpi",
        f"Open MPI {version}",
        compiler(prefix),
        linking(prefix),
        prefix / "bin/mpirun",
        Transport(f"{own} {local}"),
        Transport(f"{own} --mca btl self,tcp --mca btl_tcp_if_include lo"),
        oversubscribed_options="--oversubscribe",  # Only where it is needed, since it also leaves the ranks unbound.
        thread_options="--mca mpi_yield_when_idle 1",
        spawning=Transport(f"{own} --mca btl self,sm,tcp --mca btl_tcp_if_include lo"),  # Its jobs share no memory.
    )
    version = f"{plain.version} with UCX {conda_version(prefix, 'ucx')}"
    over_ucx = Transport(f"{ucx} {local}", {"UCX_TLS": "self,sm"})
    # Of the transports measured here, only TCP has a progress thread.
    threaded = replace(plain.with_progress_thread("OMPI_MCA_btl_tcp_progress_thread"), shared_memory=None)
    return [
        plain,
        threaded,
        replace(plain, name="ucx", version=version, shared_memory=over_ucx, tcp=None, spawning=None),
    ]


def mpich_5(prefix: Path) -> list[Implementation]:
    if not (version := conda_version(prefix, "mpich")):
        return []
    network = {"MPIR_CVAR_NOLOCAL": "1", "MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp"}
    transports = Transport("-bind-to core"), Transport("-bind-to core", network)
    tools = compiler(prefix), linking(prefix), prefix / "bin/mpiexec"
    plain = Implementation("mpich5", f"MPICH {version}", *tools, *transports, spins=True, spawning=Transport())
    return [plain, plain.with_progress_thread("MPIR_CVAR_ASYNC_PROGRESS")]


def system_mpich() -> list[Implementation]:
    launcher, wrapper = shutil.which("mpiexec.mpich"), shutil.which("mpicxx.mpich")
    if not (launcher and wrapper):
        return []
    version = output_of("dpkg-query", "--show", "--showformat=MPICH ${source:Upstream-Version}", "mpich")
    tools = [wrapper, "-DMPICH_SKIP_MPICXX"], list[str](), Path(launcher)
    plain = Implementation("mpich4", version, *tools, Transport("-bind-to core"), spins=True)
    return [plain, plain.with_progress_thread("MPIR_CVAR_ASYNC_PROGRESS")]


def intel_mpi(prefix: Path, mpich: Path) -> list[Implementation]:
    """The package has no headers, but keeps MPICH's binary interface."""
    if not ((version := conda_version(prefix, "impi_rt")) and conda_version(mpich, "mpich")):
        return []
    home = {"I_MPI_ROOT": str(prefix), "FI_PROVIDER_PATH": f"{prefix}/lib", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    shared_memory = Transport(environment=home | {"I_MPI_FABRICS": "shm"})
    tcp = Transport(environment=home | {"I_MPI_FABRICS": "ofi", "FI_PROVIDER": "tcp"})
    spawning = Transport(environment=home | {"I_MPI_SPAWN": "on", "I_MPI_FABRICS": "shm:ofi", "FI_PROVIDER": "tcp"})
    tools = compiler(mpich), linking(prefix), prefix / "bin/mpiexec"
    plain = Implementation("intel", f"Intel MPI {version}", *tools, shared_memory, tcp, spawning=spawning)
    return [plain, plain.with_progress_thread("I_MPI_ASYNC_PROGRESS")]


def installed_peers(folder: Path) -> list[Implementation]:
    open_mpi_prefix, mpich, intel = ((folder / name).resolve() for name in ("openmpi", "mpich", "impi"))
    return open_mpi(open_mpi_prefix) + mpich_5(mpich) + system_mpich() + intel_mpi(intel, mpich)
