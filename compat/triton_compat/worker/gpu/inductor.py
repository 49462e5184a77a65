"""What we change in torch's compiler on a GPU."""

import os
from typing import Any

from triton_compat.worker.tensors import late_patches


def keep_the_cells_ptxas() -> None:
    """A torch for CUDA 13 has a ptxas of its own. The first torch.compile makes Triton use it for all later kernels.

    That could hide a miscompile by the release's own ptxas, and Triton up to 3.4 refuses it.
    """
    late_patches.install({"torch._inductor.runtime.compile_tasks": _leave_ptxas_alone})
    # With more threads, torch compiles in child processes, which the patch does not reach.
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")


def launch_through_triton() -> None:
    """By default torch starts its compiled kernels itself, where the hunt would not see them."""
    os.environ["TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER"] = "0"


def _leave_ptxas_alone(compile_tasks: Any) -> None:
    compile_tasks._set_triton_ptxas_path = lambda: None
