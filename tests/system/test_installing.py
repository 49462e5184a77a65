"""The package as users install it, away from the checkout. The other tests cover an editable install."""

import sys

import pytest
from uv import find_uv_bin

from projects import NEWEST, REPOSITORY, execute
from triton_compat.common.uv import run as run_uv


def uv(*arguments, cwd=None):
    done = execute(find_uv_bin(), *arguments, cwd=cwd)
    assert done.code == 0, done.text


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """uv builds the wheel from the source archive, so that is tested too."""
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder, REPOSITORY)
    return folder


@pytest.mark.parametrize("kind", ["whl", "git"])
def test_init_example_and_run(project, built, kind):
    if kind == "git" and not (REPOSITORY / ".git").exists():
        pytest.skip("needs a git checkout")
    source = f"git+{REPOSITORY.as_uri()}" if kind == "git" else next(built.glob("*.whl"))
    uv("venv", "--python", sys.executable, ".venv", cwd=project.root)
    uv("pip", "install", "--python", ".venv/bin/python", source, cwd=project.root)
    assert not list(project.root.glob(".venv/lib/*/site-packages/kernels"))
    command = project.root / ".venv/bin/triton-compat"
    assert execute(command, "init", "--example", cwd=project.root).code == 0
    one_test = ("--mode=cpu", f"--triton={NEWEST}", "--suite=rope", "--test=test_rotate[tokens1-head128*")
    assert execute(command, "run", *one_test, cwd=project.root).code == 0
    assert set(project.outcomes().values()) == {"interpreted"}
    assert "Which Triton can I use?" in (project.root / "compat-report/index.html").read_text()


def test_uv_finds_the_python_that_we_run_on_though_it_is_not_on_the_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    run_uv("venv", "--no-managed-python", "--python={}.{}".format(*sys.version_info), tmp_path / "venv")
    assert f"home = {sys.base_prefix}/bin" in (tmp_path / "venv/pyvenv.cfg").read_text()
