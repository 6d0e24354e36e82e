"""Java programs under mpirun. -Xcheck:jni only prints what it finds, so each test compares all of the output."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["MESON_BUILD_ROOT"])
CHECKED_JAVA = ["java", "-Xcheck:jni", "-XX:TieredStopAtLevel=1", "-cp", BUILD / "mpi_tests/java/tests.jar"]
PLAIN = {name: value for name, value in os.environ.items() if name not in ("CLASSPATH", "LD_LIBRARY_PATH")}
SKIPPED = 77


def output(*command, env=PLAIN, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=170, env=env, check=False, **options)
    if result.returncode == SKIPPED:
        pytest.skip(result.stderr)
    assert result.returncode == 0, result.stdout + result.stderr
    return sorted(result.stdout.splitlines())


def greetings(ranks):
    total = sum(range(ranks))
    return [f"Process {n} of {ranks} is on {socket.gethostname()}; the ranks add up to {total}" for n in range(ranks)]


def test_the_cases_pass_over_shared_memory():
    assert output(BUILD / "bin/mpirun", "-n", "4", *CHECKED_JAVA, "Cases") == ["passed"] * 4


@pytest.mark.parametrize("configuration", ["ofi", "hosts"])
def test_the_cases_pass_over_libfabric(configuration):
    cluster = [sys.executable, SOURCE / "mpi_tests/hosts/cluster.py", configuration, "4"]
    assert output(*cluster, *CHECKED_JAVA, "Cases") == ["passed"] * 4


def test_sessions_need_no_init():
    assert output(BUILD / "bin/mpirun", "-n", "2", *CHECKED_JAVA, "Sessions") == ["passed"] * 2


def test_java_spawns_java_and_connects():
    assert output(BUILD / "bin/mpirun", "-n", "2", *CHECKED_JAVA, "Dynamic") == ["passed"] * 2


def test_the_example_needs_no_paths_in_the_build_tree(tmp_path):
    shutil.copy(SOURCE / "examples/Hello.java", tmp_path)
    output(BUILD / "bin/mpijavac", "-Xlint:all", "-Werror", "Hello.java", cwd=tmp_path)
    assert output(BUILD / "bin/mpirun", "-n", "4", "java", "Hello", cwd=tmp_path) == greetings(4)


def test_the_example_runs_as_a_jar_from_an_installed_tree_that_was_moved(tmp_path):
    output("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", tmp_path / "stage")
    prefix = next(tmp_path.glob("stage/**/bin/mpijavac")).parents[1].rename(tmp_path / "my cohort")
    output(prefix / "bin/mpijavac", "-cp", "elsewhere", "-d", tmp_path, SOURCE / "examples/Hello.java")
    output("jar", "cfe", "hello.jar", "Hello", "Hello.class", cwd=tmp_path)
    assert output(prefix / "bin/mpirun", "-n", "2", "java", "-jar", "hello.jar", cwd=tmp_path) == greetings(2)


def test_mpijavac_keeps_every_class_path_and_adds_the_jar(tmp_path):
    (tmp_path / "javac").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "javac").chmod(0o755)
    arguments = ["-classpath", "a", "--class-path=b", "A.java"]
    [line] = output(BUILD / "bin/mpijavac", *arguments, env={"PATH": str(tmp_path), "CLASSPATH": "usual"})
    jar = BUILD.resolve() / "bindings/java/mpi.jar"
    assert line == f"-cp {jar}:usual -classpath {jar}:a --class-path={jar}:b A.java"
