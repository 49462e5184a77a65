"""Watches Triton's compiler, so that its errors, its time and its aborts are told apart from the test's."""

from typing import Any

import triton

from triton_compat.worker import releases
from triton_compat.worker.events import Compiled, Compiling
from triton_compat.worker.results import Outcome
from triton_compat.worker.trace import Tracer


def watch(tracer: Tracer) -> None:
    compile_kernel = triton.compiler.compile
    backend = releases.BACKEND
    add_stages, misses = backend.add_stages, 0

    def on_a_miss(*arguments: Any) -> Any:
        nonlocal misses
        misses += 1
        return add_stages(*arguments)

    def watched(source: Any, *arguments: Any, **options: Any) -> Any:
        tracer.channel.send(Compiling(str(getattr(source, "name", source))))
        before = misses
        try:
            return compile_kernel(source, *arguments, **options)
        except Exception as error:
            tracer.trace.compiler_errors.append(error)
            raise
        finally:
            tracer.channel.send(Compiled(hit=misses == before))

    def refuse(*_: Any, **__: Any) -> None:
        raise tracer.verdict(Outcome.NOT_RUN, "The suite set TRITON_INTERPRET, so its kernel was never compiled.")

    backend.add_stages = on_a_miss
    triton.compile = triton.compiler.compile = watched
    releases.replace_stock_interpreter(refuse)
