"""Plays a GitHub workflow: each job in a fresh folder, with its own commands, and artifacts passed along."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

from projects import REPOSITORY, execute


class Workflow:
    def __init__(self, name, project, mode):
        """`mode` replaces `gpu` in the commands."""
        self.jobs = yaml.safe_load((REPOSITORY / ".github/workflows" / name).read_text())["jobs"]
        self.project, self.mode = project, mode
        self.artifacts = project.root.parent / "artifacts"
        self.path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    def play(self, job, context=None):
        """Returns the job's folder, and its exit code."""
        folder, code = Path(tempfile.mkdtemp(dir=self.project.root.parent)), 0
        for step in self.jobs[job]["steps"]:
            if not code or step.get("if") == "always()":
                step = yaml.safe_load(re.sub(r"\$\{\{\s+(\S+)\s+}}", _lookup(context or {}), yaml.dump(step)))
                code = self._take(step, folder) or code
        return folder, code

    def _take(self, step, folder):
        given = step.get("with", {})
        match step.get("uses", "").partition("@")[0]:
            case "":
                command = step["run"].replace("--mode gpu", f"--mode {self.mode}")
                command = command.replace("compat bundle", f"compat bundle --mode {self.mode}")
                variables = {name: value or "" for name, value in step.get("env", {}).items()}
                variables |= {"PATH": self.path, "GITHUB_OUTPUT": str(folder / ".output")}
                return execute("bash", "-ec", command, cwd=folder, **variables).code
            case "actions/checkout":
                shutil.copytree(self.project.root, folder, dirs_exist_ok=True)
            case "actions/upload-artifact" if (folder / given["path"]).exists():
                shutil.copytree(folder / given["path"], self.artifacts / given["name"])
            case "actions/download-artifact":
                found = list(self.artifacts.glob(given.get("pattern") or given["name"]))
                for artifact in found:  # a single one is unpacked without its own folder
                    shutil.copytree(artifact, folder / given["path"] / (artifact.name if len(found) > 1 else ""))
        return 0


def _lookup(context):
    return lambda expression: context.get(expression[1], "")
