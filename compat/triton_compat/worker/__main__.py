"""Runs the job in the file that the first argument names."""

import fcntl
import sys
from contextlib import suppress
from pathlib import Path

from triton_compat.worker import explain
from triton_compat.worker.job import Job
from triton_compat.worker.locks import Lease, locked
from triton_compat.worker.supervisor import Supervisor, leave, say

job = Job.load(Path(sys.argv[1]))
with locked(Path(job.out, "cells"), fcntl.LOCK_SH), suppress(KeyboardInterrupt):
    if not Lease(Path(job.control)).expired():
        try:
            explain.run(job) if job.purpose == "explain" else Supervisor(job).run()
        except OSError as error:  # such as a full disk
            say(f"The worker cannot go on: {error}")
leave(0)
