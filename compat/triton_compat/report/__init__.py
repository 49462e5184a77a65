"""Renders a run: the page, matrix.json, the Markdown summary and the badge."""

import json
from pathlib import Path

from triton_compat import schemas
from triton_compat.report import badge, document, markdown, page
from triton_compat.report.answer import Answer
from triton_compat.worker.folders import replace_file


def write(answer: Answer, out: Path) -> None:
    replace_file(out / "matrix.json", document.render(answer))
    replace_file(out / "matrix.schema.json", json.dumps(schemas.of_matrix_json(), indent=1).encode())
    replace_file(out / "summary.md", markdown.render(answer).encode())
    replace_file(out / "badge.svg", badge.render(answer).encode())
    replace_file(out / "index.html", page.render(answer).encode())
