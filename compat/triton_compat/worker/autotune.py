"""Chooses an autotuned kernel's configuration without timing anything."""

from typing import Any

from triton.runtime.autotuner import Autotuner

from triton_compat.worker import releases
from triton_compat.worker.job import Batch, Job
from triton_compat.worker.trace import Tracer


def install(job: Job, batch: Batch, tracer: Tracer) -> None:
    if job.autotune == "timed" and batch.seat.cell.mode == "gpu":
        return
    stock_run = Autotuner.run

    def run(tuner: Any, *arguments: Any, **options: Any) -> Any:
        declared = tuner.configs
        if len(declared) == 1:
            return stock_run(tuner, *arguments, **options)
        tuner.nargs = dict(zip(tuner.arg_names, arguments, strict=False))
        candidates = list(tuner.prune_configs(options))
        for config in candidates:
            tracer.trace.tuned[tuner.base_fn.__name__] = f"1 of {len(candidates)} configurations ({config})"
            tuner.configs = [config]  # given just one, Triton neither times it nor stores a winner
            try:
                return stock_run(tuner, *arguments, **options)
            except releases.UNFIT:
                if config is candidates[-1]:
                    raise
            finally:
                tuner.configs = declared
        return stock_run(tuner, *arguments, **options)  # nothing is left after pruning: Triton says so

    Autotuner.run = run
