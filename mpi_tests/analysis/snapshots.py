"""Made-up snapshots in the layout of src/control/profile_record.hpp, for mpirun --report-profile."""

import struct
from dataclasses import dataclass, field

from launching import MPIRUN
from profiles import MILLISECOND, Profile

LATE_SENDER, LATE_RECEIVER, LATE_MEMBER = range(3)
NOBODY = -1
SECOND = 1000 * MILLISECOND


@dataclass
class Rank:
    rank: int
    size: int
    host: bytes = b"ash"
    program: bytes = b"solver"
    cpus: int = 0  # A mask.
    start: int = 100 * SECOND
    duration: int = SECOND
    is_cut_short: bool = False
    clock_samples: tuple = (0, 0, 0, 0)  # Twice its own time and the reference's.
    to_real_time: int = 0
    sizes: dict = field(default_factory=dict)  # Numbers of messages by their length.
    files: tuple = (0,) * 6
    dropped: int = 0
    uncounted: int = 0
    sites: list = field(default_factory=list)  # Function, module, address, calls and time.
    waits: list = field(default_factory=list)  # Site, rank, cause and time.
    traffic: list = field(default_factory=list)  # Rank, messages and bytes.
    events: list = field(default_factory=list)  # Time since the start, duration, site and the rank waited for.

    def __bytes__(self):
        texts, tables = b"", []
        for function, module, address, calls, time in self.sites:
            tables.append(struct.pack("IIQ4q", len(texts), len(texts + function) + 1, address, calls, time, time, 0))
            texts += function + b"\0" + module + b"\0"
        tables += [struct.pack("IiIIqq", site, rank, cause, 0, 1, time) for site, rank, cause, time in self.waits]
        tables += [struct.pack("5q", *traffic, 0, 0) for traffic in self.traffic]
        tables += [struct.pack("qqHHi", self.start + at, time, site, 0, late) for at, time, site, late in self.events]
        sizes = [0] * 128
        for length, messages in self.sizes.items():
            sizes[2 * length.bit_length() : 2 * length.bit_length() + 2] = messages, messages * length
        recording = (0, self.start) if self.is_cut_short else (self.duration, 0)
        figures = [self.start, self.start + self.duration, *recording, 0, 0, *self.clock_samples, self.to_real_time]
        figures += [*sizes, *self.files, self.dropped, 1000 if self.dropped else 0, self.uncounted]
        counts = [len(texts), *map(len, (self.sites, self.waits, self.traffic, self.events))]
        identity = self.rank, self.size, self.host, self.program, self.cpus.to_bytes(128, "little")
        return struct.pack("ii256s64s128s148q4IQ", *identity, *figures, *counts) + texts + b"".join(tables)


def framed(ranks):
    return b"".join(struct.pack("Q", len(snapshot)) + snapshot for snapshot in map(bytes, ranks))


def report_on(shell, ranks):
    result = shell.run(MPIRUN, "--report-profile", input=framed(ranks), text=False, env={"COHORT_PROFILE_DIR": "out"})
    result.stderr = result.stderr.decode()
    assert result.returncode == 0, result.stderr
    return Profile(shell.directory / "out", result)


def solver(size, steps, late):
    """In each step of 10 ms, an exchange with neighbours, and a reduction in which all wait for the rank `late`."""
    for rank in range(size):
        work = 9 * MILLISECOND if rank == late else 3 * MILLISECOND + rank * 7919 % 2000 * 1000
        exchange, reduction = MILLISECOND // 2, 9 * MILLISECOND + MILLISECOND // 2 - work
        step = [(0, exchange, 1, NOBODY), (exchange + work, reduction, 0, NOBODY if rank == late else late)]
        yield Rank(
            rank,
            size,
            host=b"node%d" % (rank // 32),
            duration=steps * 10 * MILLISECOND,
            sizes={4096: 4 * steps},
            sites=[
                (b"MPI_Allreduce", b"solver", 0x1100, steps, steps * reduction),
                (b"MPI_Waitall", b"solver", 0x1200, steps, steps * exchange),
            ],
            waits=[] if rank == late else [(0, late, LATE_MEMBER, steps * (9 * MILLISECOND - work))],
            traffic=[((rank + far) % size, steps, 4096 * steps) for far in (-16, -1, 1, 16)],
            events=[(number * 10 * MILLISECOND + at, *rest) for number in range(steps) for at, *rest in step],
        )


HOSTILE = b'<img src=x onerror=hit=1><!--<script>\x1b[2J\xc2\x9b\xff\xe2\x80\xae"\\\n@DATA@'


def hostile():
    function = b"</script><script>hit=1</script>"
    for rank in range(2):
        yield Rank(
            rank,
            2,
            host=HOSTILE,
            program=HOSTILE,
            cpus=1,
            sites=[(function, HOSTILE, 0x10, 1, SECOND)],
            waits=[(0, 1 - rank, LATE_RECEIVER, SECOND)],
            events=[(0, SECOND, 0, 1 - rank)],
        )
