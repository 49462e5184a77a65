import os
import signal
import sys

import pytest
from hypothesis import settings

from projects import Done, Project, lacking
from triton_compat import index, layers
from triton_compat.cli import main
from triton_compat.engines import containers
from triton_compat.errors import CompatError

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """CI builds their image while the others run."""
    items.sort(key=lambda item: "docker" in item.fixturenames)


@pytest.fixture(autouse=True, scope="session")
def outside_a_workflow():
    os.environ.pop("GITHUB_ACTIONS", None)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my prój")


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, which is quicker, for those that start no worker."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["triton-compat", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Done(ending.value.code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def docker():
    try:
        return containers.connect()
    except CompatError:
        lacking("a Docker engine")


@pytest.fixture(scope="session")
def torch_python():
    """A Python with torch and pytest, and no Triton."""
    python = "{}.{}".format(*sys.version_info)
    return layers.torch_environment(index.newest_torch(python), python)
