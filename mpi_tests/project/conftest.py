import pytest
from project import BUILD, install


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """An installed tree, moved to a path with spaces."""
    return install(BUILD, tmp_path_factory.mktemp("install") / "my cohort")


@pytest.fixture
def as_a_user(tmp_path, monkeypatch):
    """Works in an empty folder, and without the path to the build's libraries that Meson gives to tests."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
