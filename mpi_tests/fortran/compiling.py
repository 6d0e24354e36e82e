"""Compiles and runs programs with the wrappers."""

import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
BUILD = Path(os.environ["MESON_BUILD_ROOT"])


def run(*command, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120, check=False, **options)


def compiled(source, folder):
    program = folder / source.stem
    result = run(BUILD / "bin/mpifort", "-std=f2018", "-Wall", "-Werror", source, "-o", program, cwd=folder)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return program
