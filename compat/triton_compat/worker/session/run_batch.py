"""The life of one pytest process: take up the cell's Triton, set up its device, and run the batch."""

import faulthandler
import os
import pickle
import shutil
import signal
import sys
from importlib import import_module, invalidate_caches
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

import pytest
import torch

from triton_compat.core.model.jobs import Job
from triton_compat.worker.gpu import compute_sanitizer, cuda_context
from triton_compat.worker.protocol import source_paths
from triton_compat.worker.protocol.batches import Batch, Files, Purpose
from triton_compat.worker.protocol.children import die_with_parent
from triton_compat.worker.protocol.events import CannotRun, Channel, Unusable
from triton_compat.worker.session import classify
from triton_compat.worker.session.collecting import CollectionPlugin
from triton_compat.worker.session.running import RunningPlugin
from triton_compat.worker.session.script_suite import ScriptPlugin
from triton_compat.worker.session.template import TemplatePlugin
from triton_compat.worker.startup import preload

_CONTINUE_UNDER_MEMCHECK = """import sys
sys.path.insert(0, sys.argv[1])
from triton_compat.worker.session import run_batch
run_batch.continue_under_memcheck(sys.argv[2])"""


def run(job: Job, batch: Batch, connection: Connection) -> None:
    channel = Channel(connection)
    faulthandler.register(signal.SIGUSR1, chain=True)  # The supervisor sends this to a test that hangs.
    try:
        if batch.trial.purpose is Purpose.MEMCHECK and compute_sanitizer.LOG_VARIABLE not in os.environ:
            _restart_under_memcheck(job, batch, connection)
        enter_cell(job, batch)
        _import_triton(job, batch)
        # This imports Triton, which only now is the cell's.
        from triton_compat.worker.session import instruments
        from triton_compat.worker.session.surveyor import Surveyor

        watching = instruments.set_up(job, batch, channel)
    except Exception as error:
        reason = str(error) if isinstance(error, CannotRun) else f"The cell cannot start: {error!r}"
        channel.send(Unusable(reason, starved=classify.out_of_memory(error)))
        raise
    collection = CollectionPlugin(job.root, batch, channel, watching)
    plugins: list[object] = [collection]
    if batch.trial.varies:
        from triton_compat.worker.session.varying import VaryingPlugin

        varying = VaryingPlugin(batch, collection.ids, channel, watching)
        plugins += [varying, varying.runs]
    else:
        plugins.append(RunningPlugin(batch, collection.ids, channel, watching))
    plugins += [watching.shared_work, watching.usage, *watching.plugins]
    if batch.trial.purpose is Purpose.SURVEY:
        watching.pipeline.add(surveyor := Surveyor(job, batch, collection.ids))
        plugins.append(surveyor)

    pytests_cache = Path(job.run.control, f"pytest-{os.getpid()}")

    def enter_a_fork(files: Files | None) -> None:
        shutil.rmtree(pytests_cache, ignore_errors=True)  # It holds what the template's earlier groups left.
        collection.files = files or collection.files
        watching.pipeline.device.enter_a_fork()

    if batch.first_files:
        plugins.append(TemplatePlugin(job.root, batch.first_files, channel, watching.usage.gather, enter_a_fork))
    arguments = _pytest_arguments(job, batch, pytests_cache)
    if batch.suite.is_script:
        script = ScriptPlugin(job.root, batch.suite)
        plugins, arguments = [*plugins, script], [*script.options(), *arguments]
    pytest.main(arguments, plugins=plugins)
    watching.usage.report()


def _restart_under_memcheck(job: Job, batch: Batch, connection: Connection) -> NoReturn:
    """compute-sanitizer has to start a process itself, so the batch is handed over in a file."""
    work = Path(job.run.control, f"memcheck-{batch.seat.cell.id}-{os.getpid()}")
    work.mkdir(exist_ok=True)
    os.set_inheritable(connection.fileno(), True)
    (work / "batch").write_bytes(pickle.dumps((job, batch, connection.fileno())))
    worker_folder = Path(__file__).parents[3]
    command = [sys.executable, "-c", _CONTINUE_UNDER_MEMCHECK, str(worker_folder), str(work / "batch")]
    compute_sanitizer.replace_this_process(command, work / "log")


def continue_under_memcheck(batch_file: str) -> NoReturn:
    job, batch, handle = pickle.loads(Path(batch_file).read_bytes())
    die_with_parent()
    preload.add_packages(job)
    run(job, batch, Connection(handle))
    os._exit(0)


def enter_cell(job: Job, batch: Batch) -> None:
    """Gives this process, and those that it starts, the cell's folder, variables and import path."""
    seat = batch.seat
    os.chdir(job.root)
    source_paths.use(job)
    inherited_path = os.environ.get("PYTHONPATH", "")
    os.environ.pop("TRITON_INTERPRET", None)
    os.environ.update(batch.suite.env | dict(seat.cell.env) | seat.tweak.env)
    python_path = os.environ.get("PYTHONPATH", "")
    # Python read the inherited path when it started, but it has not seen one that the suite sets.
    new_entries = [entry for entry in python_path.split(os.pathsep) if entry not in ("", inherited_path)]
    added = [str(Path(entry).absolute()) for entry in new_entries]
    # The project's own folder is importable, as under `python -m pytest`.
    sys.path[:0] = [seat.triton_folder, job.root, *added]
    os.environ["PYTHONPATH"] = os.pathsep.join(part for part in (seat.triton_folder, job.packages, python_path) if part)
    os.environ["TRITON_CACHE_DIR"] = seat.compile_cache
    if batch.threads:
        os.environ["OMP_NUM_THREADS"] = batch.suite.env.get("OMP_NUM_THREADS", str(batch.threads))
        torch.set_num_threads(batch.threads)
    if seat.cell.mode == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    invalidate_caches()


def _import_triton(job: Job, batch: Batch) -> None:
    # Under memcheck, opening a context is work for the CPU, so taking turns at it would only lose time.
    if batch.seat.cell.mode == "gpu" and batch.trial.purpose is not Purpose.MEMCHECK:
        with cuda_context.opened_meanwhile(Path(job.run.control)):
            import_module("triton")
    else:
        import_module("triton")


def _pytest_arguments(job: Job, batch: Batch, cache: Path) -> list[str]:
    return [
        f"--rootdir={job.root}",
        "--continue-on-collection-errors",
        "--maxfail=0",
        # The supervisor does the capturing, so that output survives a crash and takes bounded memory.
        "--capture=no",
        *("--tb=short", "--no-summary", "--color=no", "--verbosity=-2"),
        *("-o", f"cache_dir={cache}"),
        *batch.suite.select,
        *batch.seat.cell.pytest_args,
        *(str(Path(job.root, path)) for path in batch.suite.paths),
    ]
