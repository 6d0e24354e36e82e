#!/usr/bin/env python3
"""Hosts made of network namespaces, with names of their own and a switch between them.

Nothing in a cluster can reach this machine's network, and every process in it ends with it. As a command, this runs a
program on libfabric over loopback (ofi) or on up to three hosts under PRRTE (hosts):

    cluster.py ofi|hosts RANKS PROGRAM [ARGUMENT]...
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MESON_BUILD_ROOT", SOURCE / "build")).resolve()
MPIRUN = BUILD / "bin/mpirun"
SCRIPTED = BUILD / "mpi_tests/launcher/scripted"
LONG_WAITS = BUILD / "mpi_tests/launcher/long_waits"
SCENARIOS = BUILD / "mpi_tests/hosts/scenarios"
DEVICES = BUILD / "mpi_tests/hosts/devices"
FAMILY = BUILD / "mpi_tests/dynamic/family"
PRRTE = SOURCE / "external/openmpi/bin"
NEW_LIBFABRIC = SOURCE / "external/libfabric/lib/libfabric.so.1"
TIME_LIMIT = 180
SKIPPED = 77

HOSTS = {"ash": "10.77.0.1", "birch": "10.77.0.2", "cedar": "10.77.0.3"}

# Runs a command on a host, which has its own /etc/hosts.
ENTER = """#!/bin/sh
host=$1
shift
exec nsenter --net=/run/netns/"$host" --uts=/run/"$host" unshare --mount \\
    sh -c 'mount --bind "$0" /etc/hosts && exec "$@"' "$(dirname "$0")/$host.hosts" "$@"
"""

# What PRRTE uses in place of ssh. Like ssh, it starts a shell with a fresh environment.
REMOTE_SHELL = """#!/bin/sh
host=$1
shift
exec "$(dirname "$0")/enter" "$host" \\
    env -i PATH="$PATH" HOME="$HOME" TMPDIR="$TMPDIR" \\
    ASAN_OPTIONS="$ASAN_OPTIONS" LSAN_OPTIONS="$LSAN_OPTIONS" sh -c "$*"
"""

SLURM_CONFIGURATION = """
ClusterName=test
SlurmctldHost=ash({controller})
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
MailProg=/bin/true
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
{nodes}
PartitionName=all Nodes=ALL Default=YES
"""


class Unavailable(Exception):
    """This machine lacks something that the test needs."""


def link_new_libfabric(folder):
    """Returns the variables that make a program load libfabric 2 through links in this folder."""
    if not NEW_LIBFABRIC.exists():
        raise Unavailable("libfabric 2 is not in external/libfabric; .ci/full installs it")
    # Only this library, and those that it alone needs: the rest of its prefix must not replace the system's.
    for name in "fabric", "rdmacm", "efa", "ibverbs", "nl-3", "nl-route-3", "atomic":
        for library in NEW_LIBFABRIC.parent.glob(f"lib{name}.so.*"):
            (folder / library.name).symlink_to(library)
    return {"LD_LIBRARY_PATH": str(folder)}


class Cluster:
    def __init__(self, host_count=1):
        self.hosts = list(HOSTS)[:host_count]
        self._folder = tempfile.TemporaryDirectory(prefix="cohort")
        self.folder = Path(self._folder.name)
        foreign = ("SLURM_", "PMIX_", "PMI_", "PRTE_", "PBS_", "LSB_", "PE_HOSTFILE")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self.environment |= {
            "PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin:{PRRTE}",
            "TMPDIR": str(self.folder),
            "PRTE_MCA_plm_ssh_agent": str(self.folder / "remote-shell"),
            "PRTE_MCA_plm_ssh_no_tree_spawn": "1",
            "PRTE_MCA_prte_if_include": "10.77.0.0/24",
        }
        self.require("unshare", "nsenter", "ip", *(["prterun"] if host_count > 1 else []))
        for name, text in ("enter", ENTER), ("remote-shell", REMOTE_SHELL):
            (self.folder / name).write_text(text)
            (self.folder / name).chmod(0o755)
        self._start_namespaces()
        self._add_hosts()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._holder.communicate()
        self._folder.cleanup()

    def require(self, *programs):
        for program in programs:
            if not shutil.which(program, path=self.environment["PATH"]):
                raise Unavailable(f"{program} is not installed")

    def _start_namespaces(self):
        """The first process of the new PID namespace ends when its input does, and takes the others with it."""
        is_root = os.getuid() == 0
        unshare = "unshare --net --uts --mount --pid --fork --mount-proc" + ("" if is_root else " --map-root-user")
        # libfabric's verbs provider reads all of the kernel's symbols as it loads, which costs more than a small job.
        script = (
            "mount -t tmpfs tmpfs /run; [ ! -e /proc/kallsyms ] || mount --bind /dev/null /proc/kallsyms; echo; cat"
        )
        self._holder = subprocess.Popen(
            [*unshare.split(), "sh", "-ec", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        if not self._holder.stdout.readline():
            raise Unavailable(f"namespaces are not allowed here: {self._holder.communicate()[1].strip()}")
        pid = self._holder.pid
        self._inside = ["nsenter", f"--target={pid}", "--net", "--uts", "--mount"]
        self._inside += [f"--pid=/proc/{pid}/ns/pid_for_children"]
        self._inside += [] if is_root else ["--user", "--preserve-credentials"]

    def _add_hosts(self):
        script = ["ip link add name switch up type bridge"] if len(self.hosts) > 1 else []
        for host in self.hosts:
            self.resolve_own_name(host, HOSTS[host] if len(self.hosts) > 1 else "127.0.0.1")
            script += [
                f"ip netns add {host}",
                f"ip -n {host} link set lo up",
                f"touch /run/{host}",
                f"unshare --uts=/run/{host} hostname {host}",
            ]
        self.configure(*script)
        if len(self.hosts) > 1:
            self.add_network("eth0", HOSTS, "switch")

    def add_network(self, interface, addresses, switch=None):
        """Without a switch, the interfaces are up but lead nowhere."""
        for host in self.hosts:
            master = f"master {switch}" if switch else ""
            self.configure(
                f"ip link add name {host}-{interface} up {master} type veth peer name {interface} netns {host}",
                f"ip -n {host} address add {addresses[host]}/24 dev {interface}",
                f"ip -n {host} link set {interface} up",
            )

    def add_rail(self, number, is_connected=True):
        """A further network like the first, with a switch of its own."""
        addresses = {host: address.replace("10.77.0", f"10.77.{number}") for host, address in HOSTS.items()}
        if is_connected:
            self.configure(f"ip link add name switch{number} up type bridge")
        self.add_network(f"eth{number}", addresses, f"switch{number}" if is_connected else None)

    def resolve_own_name(self, host, address):
        """To nothing at all, if `address` is None."""
        names = {"localhost": "127.0.0.1"} | HOSTS | {host: address}
        (self.folder / f"{host}.hosts").write_text("".join(f"{to} {name}\n" for name, to in names.items() if to))

    def use_new_libfabric(self):
        self.environment |= link_new_libfabric(self.folder)

    def start_slurm(self):
        """With its controller on the first host, and two CPUs on each."""
        if os.getuid() != 0:
            raise Unavailable("Slurm needs root")
        self.require("srun", "slurmctld", "slurmd")
        nodes = "\n".join(f"NodeName={host} NodeAddr={address} CPUs=2" for host, address in HOSTS.items())
        path = self.folder / "slurm.conf"
        path.write_text(SLURM_CONFIGURATION.format(controller=HOSTS["ash"], folder=self.folder, nodes=nodes))
        self.environment["SLURM_CONF"] = str(path)
        quietly = {"stdout": subprocess.DEVNULL, "stderr": None}
        self.start("slurmctld", "-D", **quietly)
        for host in self.hosts:
            (self.folder / host).mkdir()
            self.start("slurmd", "-D", host=host, **quietly)
        self.output("srun", f"--nodes={len(HOSTS)}", "true")  # Waits for all, or a job would get those that came first.

    def configure(self, *lines):
        """Runs shell commands where the switch is."""
        command = [*self._inside, "sh", "-ec", "\n".join(lines)]
        subprocess.run(command, env=self.environment, check=True, timeout=TIME_LIMIT)

    def start(self, *command, host="ash", env=None, **options):
        entry = [*self._inside, self.folder / "enter", host, "env", f"--chdir={Path.cwd()}"]
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        words = [str(word) for word in (*entry, *command)]
        return subprocess.Popen(words, env=self.environment | (env or {}), text=True, **options)

    def run(self, *command, **options):
        return finish(self.start(*command, **options))

    def output(self, *command, **options):
        """The sorted lines of a command that must succeed."""
        result = self.run(*command, **options)
        assert result.returncode == 0, (shlex.join(result.args), result.stdout, result.stderr)
        return sorted(result.stdout.splitlines())

    def mpirun(self, ranks):
        """Spreads the ranks over the hosts as unevenly as leaves none empty: 2, 1 and 1 of 4; 3, 2 and 1 of 6."""
        if len(self.hosts) == 1:
            return [MPIRUN, "-n", ranks]
        hosts = self.hosts[:ranks]
        counts = [max(1, ranks // (3 * place)) for place in range(1, len(hosts))]
        slots = ",".join(f"{host}:{count}" for host, count in zip(hosts, [ranks - sum(counts), *counts]))
        return [MPIRUN, "--host", slots, "-n", ranks]


def figures_in(lines):
    """What a scenario of devices.cpp has printed."""
    return {name: float(figure) for name, figure in map(str.split, lines)}


def finish(process):
    stdout, stderr = process.communicate(timeout=TIME_LIMIT)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def main(configuration, ranks, *program):
    with Cluster({"ofi": 1, "hosts": 3}[configuration]) as cluster:
        settings = {"COHORT_TRANSPORT": "ofi"} if configuration == "ofi" else {}
        return cluster.start(*cluster.mpirun(int(ranks)), *program, env=settings, stdout=None, stderr=None).wait()


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except Unavailable as reason:
        print(f"skipped: {reason}", file=sys.stderr)
        sys.exit(SKIPPED)
