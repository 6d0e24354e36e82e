import os
import signal

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized(reason): cannot work in a build with sanitizers")
    # Under nohup or in the background these signals are ignored. Jobs inherit SIG_IGN, but not a handler.
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


def pytest_runtest_setup(item):
    marker = item.get_closest_marker("unsanitized")
    if marker and os.environ.get("SANITIZED") == "true":
        pytest.skip(marker.args[0])
