"""How a test's outcome differs from an earlier one."""

from enum import StrEnum

from triton_compat.worker.results import FAILURES, Outcome

# A test that only compiles shows these to be gone, and no others.
_FIXED_BY_COMPILING = (Outcome.COMPILE_ERROR, Outcome.OUT_OF_RESOURCES)


class Change(StrEnum):
    BROKE = "broke"
    FIXED = "fixed"
    NEW = "new"
    GONE = "gone"
    CHANGED = "changed"
    """Such as a failure that is now skipped, which is not fixed."""


def between(old: Outcome | None, new: Outcome | None) -> Change | None:
    if old is new:
        return None
    if old is None or new is None:
        return Change.GONE if old else Change.NEW
    if new in FAILURES:
        return Change.CHANGED if old in FAILURES or old is Outcome.NOT_RUN else Change.BROKE
    shown_right = (
        new is Outcome.PASSED
        or (new is Outcome.INTERPRETED)
        or (new is Outcome.COMPILED and old in _FIXED_BY_COMPILING)
    )
    return Change.FIXED if old in FAILURES and shown_right else Change.CHANGED
