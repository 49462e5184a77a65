"""Triton's C modules, built with no driver, and then loaded as on a GPU host."""

import re
import subprocess
import sys

import pytest

from projects import NEWEST, OLDEST, execute
from triton_compat import layers
from triton_compat.plan import Triton

PRELUDE = "import os; from triton_compat.worker import c_modules, releases; cache = os.environ['TRITON_CACHE_DIR']\n"
BUILD = "c_modules.builder(cache)"
LOAD = "c_modules.use(cache); releases.DRIVER_GLOBALS['CudaUtils']()"
PLAIN_LOAD = "from triton.backends.nvidia.driver import CudaUtils; CudaUtils()"


def libcuda_for(module, folder):
    """With the driver's names, which is all that loading needs."""
    undefined = subprocess.check_output(["nm", "--dynamic", "--undefined-only", module], text=True)
    source = "".join(f"void {name}(void) {{}}\n" for name in re.findall(r"\bcu[A-Z]\w+", undefined))
    subprocess.run(["gcc", "-shared", "-xc", "-", "-o", folder / "libcuda.so.1"], input=source, text=True, check=True)


@pytest.mark.parametrize("release", [OLDEST, NEWEST])
def test_every_process_loads_them_and_none_compiles(release, torch_python, tmp_path):
    """Later ones, such as a test's own subprocess, find Triton's copy of the module, and never ask us for it."""
    triton = layers.triton_folder(Triton(release, f"triton=={release}"), "{}.{}".format(*sys.version_info))
    cell = {"PYTHONPATH": f"{triton}:{layers.worker()}", "TRITON_CACHE_DIR": str(tmp_path)}
    assert execute(torch_python, "-c", PRELUDE + BUILD, **cell).code == 0
    (module,) = tmp_path.glob("c-modules/*.so")
    libcuda_for(module, tmp_path)
    host = {"LD_LIBRARY_PATH": str(tmp_path), "TRITON_LIBCUDA_PATH": str(tmp_path), "CC": "false"}
    for program in (PRELUDE + LOAD, PRELUDE + LOAD, PLAIN_LOAD):
        done = execute(torch_python, "-c", program, **cell, **host)
        assert (done.code, done.err) == (0, "")
