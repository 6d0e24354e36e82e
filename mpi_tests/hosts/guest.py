#!/usr/bin/env python3
"""An emulated host with a verbs device: Debian's kernel under QEMU, with Soft-RoCE on a dummy interface.

It has no network card, and sees this machine's files read-only. It shows correctness, never speed. As a command, this
runs a shell command there, once `.ci/run verbs` has installed what it needs:

    guest.py COMMAND
"""

import base64
import os
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cluster import SKIPPED, SOURCE, Unavailable

DEBIAN = SOURCE / "external/amd64"
MODULES = ["virtio_pci", "9pnet_virtio", "9p", "dummy", "crc32_generic", "rdma_rxe", "rdma_ucm"]
DEVICE = "rxe0"
BOOT_LIMIT = 300

INIT = """#!/busybox sh
/busybox --install -s /bin
set -e
for module in /modules/*; do insmod "$module"; done
mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=512000 host /host
mount -t proc proc /host/proc
mount -t sysfs sys /host/sys
mount -t devtmpfs dev /host/dev
mkdir /host/dev/shm /host/dev/pts
mount -t devpts pts /host/dev/pts
for folder in /dev/shm /run; do mount -t tmpfs tmp /host$folder; done
printf '127.0.0.1 localhost\\n10.88.0.1 guest\\n' >/hosts
mount --bind /hosts /host/etc/hosts
hostname guest
stty -F /host/dev/ttyS1 raw -echo
exec chroot /host /bin/sh -ec "$(cat /serve)" </host/dev/ttyS1 >/host/dev/ttyS1
"""

# Answers each line with one that has the command's status, output and errors.
SERVE = f"""
export PATH=/usr/bin:/usr/sbin:/bin:/sbin HOME=/run TMPDIR=/run
ip link set lo up
ip link add d0 type dummy
ip address add 10.88.0.1/24 dev d0
ip link set d0 up
rdma link add {DEVICE} type rxe netdev d0
ulimit -l unlimited
mkdir /run/work
cd /run/work
echo ready
while read -r command; do
    status=0
    sh -c "$(echo "$command" | base64 -d)" </dev/null >/run/output 2>/run/errors || status=$?
    echo "$status,$(base64 -w0 /run/output),$(base64 -w0 /run/errors)"
done
"""


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


def make_initramfs(version, folder):
    root = folder / "root"
    for name in "bin", "host", "modules":
        (root / name).mkdir(parents=True)
    if not (DEBIAN / "lib/modules" / version / "modules.dep").exists():
        output_of("/sbin/depmod", "--basedir", DEBIAN, version)
    steps = output_of("/sbin/modprobe", "--dirname", DEBIAN, "--set-version", version, "-aD", *MODULES, text=True)
    paths = dict.fromkeys(line.split()[1] for line in steps.splitlines() if line.startswith("insmod"))
    for index, path in enumerate(paths):
        shutil.copy(path, root / f"modules/{index:02}.ko")
    shutil.copy(DEBIAN / "bin/busybox", root)
    (root / "serve").write_text(SERVE)
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    archive = output_of(root / "busybox", "cpio", "-o", "-H", "newc", cwd=root, input=names.encode())
    (folder / "initramfs").write_bytes(archive)


class Guest:
    def __init__(self):
        kernel = next(DEBIAN.glob("boot/vmlinuz-*"), None)
        if not (kernel and shutil.which("qemu-system-x86_64") and os.uname().machine == "x86_64"):
            raise Unavailable("the guest needs x86-64, and what `.ci/run verbs` installs")
        self._folder = tempfile.TemporaryDirectory(prefix="cohort")
        folder = Path(self._folder.name)
        make_initramfs(kernel.name.removeprefix("vmlinuz-"), folder)
        self._console = folder / "console"
        command = ["setpriv", "--pdeathsig", "KILL", "qemu-system-x86_64", "-nodefaults", "-no-reboot"]
        command += ["-accel", "tcg", "-cpu", "Nehalem", "-smp", "2", "-m", "2G", "-nic", "none", "-display", "none"]
        command += ["-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"]
        command += ["-serial", f"file:{self._console}", "-serial", "stdio"]
        command += ["-kernel", kernel, "-initrd", folder / "initramfs"]
        command += ["-append", "console=ttyS0 quiet panic=-1 mitigations=off"]
        self._qemu = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._read_line(BOOT_LIMIT)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._qemu.kill()
        self._qemu.communicate()
        self._folder.cleanup()

    def _read_line(self, seconds):
        line, deadline = b"", time.monotonic() + seconds
        while not line.endswith(b"\n"):
            is_ready = select.select([self._qemu.stdout], [], [], max(0, deadline - time.monotonic()))[0]
            if not (more := is_ready and self._qemu.stdout.read(1 << 16)):
                self._qemu.kill()
                raise RuntimeError(f"the guest has stopped answering:\n{self._console.read_text(errors='replace')}")
            line += more
        return line

    def run(self, *command, env=None, seconds=300):
        """A command that outlasts `seconds` ends with status 124 or 137."""
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        text = shlex.join(map(str, ["timeout", "--kill-after=5", seconds, "env", *settings, *command]))
        self._qemu.stdin.write(base64.b64encode(text.encode()) + b"\n")
        status, *streams = self._read_line(seconds + 60).split(b",")
        output, errors = (base64.b64decode(stream).decode(errors="replace") for stream in streams)
        return subprocess.CompletedProcess(text, int(status), output, errors)


if __name__ == "__main__":
    try:
        with Guest() as guest:
            result = guest.run("sh", "-c", " ".join(sys.argv[1:]), seconds=3600)
    except Unavailable as reason:
        print(f"skipped: {reason}", file=sys.stderr)
        sys.exit(SKIPPED)
    print(result.stdout, end="")
    print(result.stderr, end="", file=sys.stderr)
    sys.exit(result.returncode)
