"""What the pytest plugin needs from a GPU, real or stand-in."""

from typing import Any, Protocol

from triton_compat.worker.results import Outcome


class Device(Protocol):
    success: Outcome
    """What a test earns here by not failing."""

    def describe(self) -> dict[str, Any]:
        """Fields of the cell."""

    def begin_test(self) -> None: ...

    def synchronize(self) -> None:
        """Raises what the device has to report about the work so far."""

    def end_test(self) -> bool:
        """Whether this process can run another test."""
