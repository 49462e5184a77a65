"""Which edits are copied into the last install, and which need a build."""

import json
import shutil

import pytest

from triton_compat.common import cache
from triton_compat.envs.packages import python_edits

FILES = {
    "setup.py": "from tools import needs\nsetup(name='lib')\n",
    "tools/needs.py": "NEEDS = []\n",
    "tests/test_ops.py": "",
    "src/lib/__init__.py": "__version__ = '1'\n",
    "src/lib/ops.py": "BLOCK = 1\n",
    "src/lib/table.json": "[]",
}


@pytest.mark.parametrize(
    ("name", "added", "generated", "setup", "builds"),
    [
        ("src/lib/ops.py", "BLOCK = 2", None, "", 1),
        ("src/lib/ops.py", "BLOCK = 2", "lib/native.so", "", 1),
        ("src/lib/__init__.py", "# A comment.", None, "", 1),
        ("tests/test_ops.py", "import lib", None, "", 1),
        ("src/lib/__init__.py", "__version__ = '2'", None, "", 2),
        ("src/lib/ops.py", "BLOCK = 2", "lib/native.so", "cythonize('src')", 2),
        ("src/lib/ops.py", "BLOCK = 2", "lib/native.so", "import lib", 2),
        ("src/lib/ops.py", "BLOCK = 2", "lib/made.py", "", 2),
        ("src/lib/ops.py", "BLOCK = 2", None, "open('src/lib/ops.py')", 2),
        ("src/lib/new.py", "", None, "", 2),
        ("src/lib/table.json", " ", None, "", 2),
        ("tools/needs.py", "NEEDS = ['numpy']", None, "", 2),
        ("setup.py", "pass", None, "", 2),
    ],
)
def test_an_edit(tmp_path, monkeypatch, name, added, generated, setup, builds):
    monkeypatch.setenv("TRITON_COMPAT_CACHE", str(tmp_path / "cache"))
    project, built = tmp_path / "project", []

    def append(file, text):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as content:
            content.write(text)

    def build(target):
        built.append(target)
        shutil.copytree(project / "src", target, dirs_exist_ok=True)
        if generated:
            append(target / generated, "generated")
        record = "".join(f"{file.relative_to(target)},,\n" for file in target.glob("lib/*"))
        append(target / "lib-1.dist-info/RECORD", record)
        append(target / "lib-1.dist-info/direct_url.json", json.dumps({"url": project.as_uri(), "dir_info": {}}))

    def installed(state):
        def fill(target):
            python_edits.copy_or_install([project], "request", target, lambda: build(target))

        return cache.entry("packages", "packages", state, fill)

    for file, text in FILES.items():
        append(project / file, text)
    append(project / "setup.py", setup + "\n")
    first = installed("first")
    append(project / name, added)
    second = installed("second")
    assert len(built) == builds
    for source in project.glob("src/lib/*"):
        assert (second / "lib" / source.name).read_text() == source.read_text()
    assert (first / "lib/ops.py").read_text() == FILES["src/lib/ops.py"]
