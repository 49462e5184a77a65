"""The life of one pytest process: take up the cell's Triton, prove that it is the right one, run the batch."""

import faulthandler
import os
import signal
import sys
from importlib import invalidate_caches
from multiprocessing.connection import Connection
from pathlib import Path

import pytest

from triton_compat.worker.device import Device
from triton_compat.worker.events import Channel, Measured, Unusable
from triton_compat.worker.job import Batch, Job
from triton_compat.worker.plugin import Plugin
from triton_compat.worker.trace import CannotRun, Tracer


def run(job: Job, batch: Batch, connection: Connection) -> None:
    channel = Channel(connection)
    tracer = Tracer(channel)
    faulthandler.register(signal.SIGUSR1, chain=True)
    _enter(job, batch)
    try:
        device = _set_up(job, batch, tracer)
    except Exception as error:
        reason = str(error) if isinstance(error, CannotRun) else f"The cell cannot start: {error!r}"
        channel.send(Unusable(reason))
        raise
    arguments = [
        *(f"--rootdir={job.root}", "--continue-on-collection-errors", "--maxfail=0", "--tb=short", "--no-summary"),
        # The supervisor does the capturing, so that output survives a crash and takes bounded memory.
        *("--capture=no", "--color=no", "-o", f"cache_dir={job.control}/pytest-{os.getpid()}"),
        *batch.suite.select,
        *batch.seat.cell.pytest_args,
        *(str(Path(job.root, path)) for path in batch.suite.paths),
    ]
    pytest.main(arguments, plugins=[Plugin(job, batch, device, tracer)])


def _enter(job: Job, batch: Batch) -> None:
    os.chdir(job.root)
    seat = batch.seat
    inherited = os.environ.get("PYTHONPATH")
    os.environ.pop("TRITON_INTERPRET", None)
    os.environ.update(batch.suite.env)
    added = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path and path != inherited]
    # As under `python -m pytest`, the project's own folder is importable.
    sys.path[:0] = [seat.triton, job.root, *(str(Path(path).absolute()) for path in added)]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (seat.triton, job.packages, os.environ.get("PYTHONPATH"))))
    os.environ["TRITON_CACHE_DIR"] = seat.compile_cache
    if seat.cell.mode == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    invalidate_caches()


def _set_up(job: Job, batch: Batch, tracer: Tracer) -> Device:
    # These import Triton, which only now is the cell's.
    from triton_compat.worker import autotune, compiling, identity

    identity.check(batch.seat)
    compiling.watch(tracer)
    device: Device
    if batch.seat.cell.mode == "gpu":
        from triton_compat.worker.gpu import Gpu

        device = Gpu(tracer)
    else:
        from triton_compat.worker.standin import StandIn

        device = StandIn(job, batch, tracer)
    autotune.install(job, batch, tracer)
    tracer.channel.send(Measured(identity.measure() | device.describe()))
    return device
