"""Where things are, and how to run them."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
BUILD = Path(os.environ.get("MESON_BUILD_ROOT", CHECKOUT / "build")).resolve()
BIN = BUILD / "bin"
LIBRARY = BUILD / "src/libmpi_abi.so.1"


def run(*command, status=0, environment=None, **options):
    """Runs a command, which must end with `status` unless that is None."""
    result = subprocess.run(
        command, env=os.environ | (environment or {}), capture_output=True, text=True, timeout=500, **options
    )
    assert status in (None, result.returncode), f"status {result.returncode}\n{result.stdout}{result.stderr}"
    return result
