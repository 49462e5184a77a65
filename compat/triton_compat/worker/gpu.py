"""The real GPU: counts launches, and notices a fault in the test that made it."""

import re
from pathlib import Path
from typing import Any

import torch
import triton

from triton_compat.worker import releases
from triton_compat.worker.results import Outcome
from triton_compat.worker.trace import CannotRun, Tracer


class Gpu:
    success = Outcome.PASSED

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        try:
            torch.zeros(1, device="cuda").item()
        except Exception as error:
            raise CannotRun(
                f"torch {torch.__version__} cannot use the GPU: {error}\n"
                f"It needs a driver for CUDA {torch.version.cuda}; see `nvidia-smi`, or choose another --torch."
            ) from error
        try:
            self._watch(triton.runtime.driver.active.launcher_cls)
        except Exception as error:
            raise CannotRun(
                f"Triton cannot load its CUDA driver module: {error!r}\nIt needs a C compiler, Python.h and libcuda."
            ) from error

    def describe(self) -> dict[str, Any]:
        major, minor = torch.cuda.get_device_capability()
        capability = 10 * major + minor
        return {
            "arch": f"sm_{capability}",
            "gpu": torch.cuda.get_device_name(),
            "driver": _driver_version(),
            "ptxas": releases.ptxas_version(capability),
        }

    def begin_test(self) -> None:
        pass

    def synchronize(self) -> None:
        torch.cuda.synchronize()

    def end_test(self) -> bool:
        try:
            torch.cuda.synchronize()
        except RuntimeError:  # the context is lost for good
            return False
        if torch.cuda.memory_reserved() > 1 << 30:
            torch.cuda.empty_cache()  # other cells share the GPU
        return True

    def _watch(self, launcher: Any) -> None:
        launch = launcher.__call__

        def watched(this: Any, x: int, y: int, z: int, *arguments: Any, **options: Any) -> Any:
            self._tracer.trace.launches += x * y * z > 0
            return launch(this, x, y, z, *arguments, **options)

        launcher.__call__ = watched


def _driver_version() -> str | None:
    listing = Path("/proc/driver/nvidia/version")
    found = re.search(r"\s(\d{3}\.[\d.]+)\s", listing.read_text()) if listing.exists() else None
    return found[1] if found else None
