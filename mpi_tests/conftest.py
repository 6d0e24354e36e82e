import os

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized(reason): cannot work in a build with sanitizers")


def pytest_runtest_setup(item):
    marker = item.get_closest_marker("unsanitized")
    if marker and os.environ.get("SANITIZED") == "true":
        pytest.skip(marker.args[0])
