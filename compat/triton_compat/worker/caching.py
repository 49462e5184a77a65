"""Makes Triton's compile cache safe to keep, and able to move between machines."""

import ctypes
import hashlib
import inspect
import json
import os
import re
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import triton
from triton.runtime.cache import FileCacheManager

from triton_compat.worker import references, releases
from triton_compat.worker.folders import replace_file


class _Built(BaseException):
    """The C module is in the cache, and cannot be loaded here."""


def install(wheel_hash: str) -> None:
    releases.replace_build_key(lambda: wheel_hash)  # Triton's own reads hundreds of MB, and changes with `strip`
    FileCacheManager.get_group = _group_in_place
    stock_hash = triton.compiler.ASTSource.hash
    triton.compiler.ASTSource.hash = lambda source: _digest(stock_hash(source), _outside_values(source))


def _group_in_place(manager: Any, name: str) -> dict[str, str] | None:
    """The listing holds the paths of the machine that wrote it."""
    folder = Path(manager.cache_dir)
    try:
        members = json.loads((folder / f"__grp__{name}").read_bytes())["child_paths"]
    except (OSError, ValueError):
        return None
    return {member: str(folder / member) for member in members} if all((folder / m).exists() for m in members) else None


def _outside_values(source: Any) -> str:
    """Triton's key misses these, though they may come from anywhere: a library, a file or the environment."""
    given = [value for value in (source.fn, *source.constants.values()) if references.is_kernel(value)]
    read = (pair for kernel in references.reachable(given) for pair in references.of(kernel))
    return "\n".join(f"{path}={_stable(value)}" for path, value in read)


def _stable(value: Any) -> str:
    """The same in every process, and on every machine."""
    if references.is_kernel(value):
        return str(value.src)
    if not isinstance(value, triton.language.constexpr) and (callable(value) or inspect.ismodule(value)):
        return str(getattr(value, "__name__", ""))
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="backslashreplace")).hexdigest()


def _c_module(cache: str, source: str) -> Path:
    """Named by its source alone, where Triton's own key may hold paths."""
    return Path(cache, "c-modules", _digest(Path(source).read_text()) + sysconfig.get_config_var("EXT_SUFFIX"))


def use_c_modules(cache: str) -> None:
    """Those that were built ahead, if they load with this machine's C library."""

    def build(stock: Callable[..., str], name: str, source: str, *arguments: Any, **options: Any) -> str:
        with suppress(OSError):
            ctypes.CDLL("libcuda.so.1", ctypes.RTLD_GLOBAL)  # they were linked without it
            ctypes.CDLL(ahead := str(_c_module(cache, source)))
            return ahead
        return stock(name, source, *arguments, **options)

    releases.wrap_c_compiler(build)


def c_module_builder(cache: str) -> Callable[[Any, Any], None]:
    """Builds what the real driver would for a kernel, with no driver installed."""
    stubs = Path(cache, "c-modules", "stubs")
    for name in ("libcuda.so", "libcuda.so.1"):
        replace_file(stubs / name, b"/* To the linker, a script that asks for nothing. */\n")
    os.environ["TRITON_LIBCUDA_PATH"] = str(stubs)

    def build(stock: Callable[..., str], name: str, source: str, *arguments: Any, **options: Any) -> str:
        if not (module := _c_module(cache, source)).exists():
            replace_file(module, Path(stock(name, source, *arguments, **options)).read_bytes())
        raise _Built

    def attempt(make: Callable[..., object], *arguments: Any) -> None:
        with suppress(_Built, Exception):  # with no C compiler here, the GPU host builds it
            make(*arguments)

    releases.wrap_c_compiler(build)
    attempt(releases.DRIVER_GLOBALS["CudaUtils"])
    return lambda source, metadata: attempt(releases.DRIVER_GLOBALS["CudaLauncher"], source, metadata)
