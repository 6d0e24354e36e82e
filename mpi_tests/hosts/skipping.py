import contextlib

import pytest
from cluster import Unavailable


@contextlib.contextmanager
def skipping_if_unavailable():
    try:
        yield
    except Unavailable as reason:
        pytest.skip(str(reason))
