import fcntl
import os
import pty
import termios

import pytest
from launching import MPIRUN


def pytest_addoption(parser):
    parser.addoption("--repeat", type=int, default=1, help="run each test that is marked racy this many times")


def pytest_configure(config):
    config.addinivalue_line("markers", "racy: its outcome could depend on timing, so the soak repeats it")


def pytest_generate_tests(metafunc):
    rounds = metafunc.config.getoption("repeat")
    if rounds > 1 and metafunc.definition.get_closest_marker("racy"):
        metafunc.fixturenames.append("soak_round")
        metafunc.parametrize("soak_round", range(rounds))


@pytest.fixture
def terminal(shell):
    """Starts mpirun as the foreground job of a terminal, and returns it and the terminal's other side."""
    master, slave = pty.openpty()
    with os.fdopen(master, "r+b", buffering=0) as screen:

        def start(*arguments):
            streams = {"stdin": slave, "stdout": slave, "stderr": slave}
            take_terminal = {"start_new_session": True, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY)}
            return shell.start(MPIRUN, *arguments, **streams, **take_terminal), screen

        yield start
    os.close(slave)
