"""Calls uv. What all projects share is installed with the user's indexes, and with none of a project's settings."""

import os
import subprocess
import sys
from pathlib import Path

import platformdirs
from uv import find_uv_bin

from triton_compat.core.errors import BuildError
from triton_compat.core.safe_text import redacted

INDEX_VARIABLES = (
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "UV_INDEX",
    "UV_EXTRA_INDEX_URL",
    "UV_FIND_LINKS",
    "UV_INDEX_STRATEGY",
)
"""They say where packages come from, as for a company's mirror, so they always apply."""

PROJECT_VARIABLES = (
    "UV_OVERRIDE",
    "UV_CONSTRAINT",
    "UV_BUILD_CONSTRAINT",
    "UV_EXCLUDE",
    "UV_EXCLUDE_NEWER",
    "UV_RESOLUTION",
    "UV_PRERELEASE",
    "UV_TORCH_BACKEND",
    "UV_REQUIRE_HASHES",
    "UV_PROJECT",
    "UV_WORKING_DIR",
)
"""They choose among versions, as a project's shell or CI job may. They apply only to that project's `install`."""


class Failed(BuildError):
    """uv failed. `output` is all that it said."""

    def __init__(self, output: str) -> None:
        super().__init__(f"uv failed: {output}")
        self.output = output


class NoSolution(Failed):
    """The index answered, and has nothing that fits."""


def run(*arguments: str | Path, stdin: str = "") -> str:
    """Returns what uv printed. It reads the user's and the system's uv.toml, but no project's settings."""
    env = {name: value for name, value in os.environ.items() if name not in PROJECT_VARIABLES}
    # uv looks for settings from this folder upwards. Changing the working folder would break relative paths.
    return _call(["--project=/", *arguments], stdin, None, env)


def run_in_project(root: Path, *arguments: str | Path, stdin: str = "", env: dict[str, str] | None = None) -> str:
    """Like `run`, but with the project's settings. Whatever keeps the result needs `project_settings` in its key."""
    return _call(list(arguments), stdin, root, os.environ | (env or {}))


def user_settings() -> list[str]:
    """Returns what may make `run` take other packages than it would by default. It is empty for most users."""
    files = [
        platformdirs.user_config_path("uv") / "uv.toml",
        platformdirs.site_config_path("uv") / "uv.toml",
        Path("/etc/uv/uv.toml"),
        Path(os.environ.get("UV_CONFIG_FILE", "")),
    ]
    return [*_variables(INDEX_VARIABLES), *_contents(files)]


def project_settings(root: Path) -> list[str]:
    """Returns all that may make `run_in_project` take other packages in this folder than in another."""
    files = [folder / name for folder in (root, *root.parents) for name in ("uv.toml", "pyproject.toml")]
    files += [root / word for name in PROJECT_VARIABLES for word in os.environ.get(name, "").split()]
    return [str(root), *user_settings(), *_variables(PROJECT_VARIABLES), *_contents(files)]


def _variables(names: tuple[str, ...]) -> list[str]:
    # Credentials are left out, since a token may be new in each job.
    return [f"{name}={redacted(os.environ[name])}" for name in names if os.environ.get(name)]


def _contents(files: list[Path]) -> list[str]:
    return [redacted(file.read_text(errors="replace")) for file in files if os.access(file, os.R_OK) and file.is_file()]


def _call(arguments: list[str | Path], stdin: str, cwd: Path | None, env: dict[str, str]) -> str:
    command = [find_uv_bin(), "--quiet", "--color=never", *arguments]
    # uv looks for a Python on the path, and otherwise downloads one. The one that we run on need not be on the path.
    env = env | {"PATH": os.pathsep.join([*os.get_exec_path(env), str(Path(sys.base_prefix, "bin"))])}
    done = subprocess.run(command, input=stdin, cwd=cwd, env=env, capture_output=True, text=True, errors="replace")
    if done.returncode == 0:
        return done.stdout
    output = redacted(done.stderr.strip())
    words = " ".join(output.split())  # uv wraps its lines.
    # uv also finds no solution when it could not ask, and then says why in a hint.
    could_not_ask = "network was disabled" in words or "could not be queried" in words
    if "No solution found" in words and not could_not_ask:
        raise NoSolution(output)
    raise Failed(output)
