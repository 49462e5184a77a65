"""What a compiled kernel needs of a GPU, read from its binary with the cuobjdump that Triton ships."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import triton


@dataclass(frozen=True)
class Usage:
    registers: int
    stack: int
    """Bytes for each thread, which is where registers spill."""


def of(binary: bytes) -> Usage:
    tool = Path(triton.__file__).parent / "backends/nvidia/bin/cuobjdump"
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        Path(file.name).write_bytes(binary)
        listing = subprocess.run([tool, "--dump-resource-usage", file.name], capture_output=True, text=True).stdout
    found = re.search(r"REG:(\d+) STACK:(\d+)", listing)
    return Usage(int(found[1]), int(found[2])) if found else Usage(0, 0)
