"""Results for the tests of what reads them."""

from triton_compat.worker import folders
from triton_compat.worker.results import Cell, Column, Outcome, Result

PUBLISHED = ("3.3.1", "3.4.0", "3.5.0", "3.5.1", "3.6.0", "3.7.0", "3.7.1")


def result(name, outcome="passed", suite="suite", launches=1, **fields):
    return Result(suite, f"test_file.py::{name}", Outcome(outcome), launches=launches, **fields)


def column(triton, *results, mode="gpu", **fields):
    measured = {"state": "finished", "wheel_hash": triton, "arch": "sm_90", "published": PUBLISHED} | fields
    suites = tuple(dict.fromkeys(one.suite for one in results))
    return Column(Cell(f"triton-{triton}-{mode}", triton, mode, suites=suites, **measured), results)


def run(folder, *columns):
    for one in columns:
        folders.write_column(folder, one)
    return folder
