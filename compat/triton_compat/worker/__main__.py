"""Runs the job in the file that the first argument names."""

import sys
from pathlib import Path

from triton_compat.worker.job import Job
from triton_compat.worker.supervisor import Supervisor

Supervisor(Job.load(Path(sys.argv[1]))).run()
