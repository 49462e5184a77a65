"""What a pytest process prints, cut at the marks that it leaves before each test."""

import os
import re
from contextlib import suppress

from triton_compat.core.model.results import OUTPUT_LIMIT
from triton_compat.worker.protocol.events import NEXT_TEST

KEPT_BYTES = OUTPUT_LIMIT // 2
# One read takes all that a pipe holds, so it never ends inside a mark.
READ_BYTES = 1 << 16
# Reading is bounded, so that endless printing cannot hold up the deadlines.
MOST_READS_AT_ONCE = 64
MOST_DIAGNOSTICS = 3
LONGEST_DIAGNOSTIC = 1000
# The compiler's C++ prints these, and then so much IR that they are no longer in the end of the output.
_DIAGNOSTIC = re.compile(rb"Assertion .* failed|LLVM ERROR: |UNREACHABLE|: error: ")


class Output:
    """The process does not wait for its supervisor, so it may be several tests ahead of what is read here."""

    def __init__(self, pipe: int) -> None:
        os.set_blocking(pipe, False)
        self.pipe = pipe
        self.has_ended = False
        self._marks_to_pass = 0
        self._ahead = b""
        self._tail = b""
        self._diagnostics: list[bytes] = []

    def go_to_the_next_test(self) -> str:
        """Returns the end of what was printed before it."""
        before = self.take()
        self._diagnostics = []
        self._marks_to_pass += 1
        return before

    def take(self) -> str:
        """Returns the end of what was printed since the last call."""
        self.read()
        tail, self._tail = self._tail, b""
        return tail.decode(errors="replace")

    def take_diagnostics(self) -> list[str]:
        """Returns the test's first lines in which a compiler said what it could not do."""
        self.read()
        lines, self._diagnostics = self._diagnostics, []
        return [line.decode(errors="replace").strip() for line in lines]

    def read(self) -> None:
        with suppress(BlockingIOError):
            for _ in range(MOST_READS_AT_ONCE):
                chunk = self._ahead or os.read(self.pipe, READ_BYTES)
                if not chunk:
                    self.has_ended = True
                    return
                printed, mark, self._ahead = chunk.partition(NEXT_TEST)
                self._keep(printed)
                if mark and not self._marks_to_pass:
                    self._ahead = mark + self._ahead
                    return
                if mark:
                    self._marks_to_pass -= 1

    def _keep(self, printed: bytes) -> None:
        # A line may be printed in pieces, so the unfinished line before this piece is read again.
        text = self._tail.rpartition(b"\n")[2] + printed
        for line in text.split(b"\n")[:-1]:
            if len(self._diagnostics) < MOST_DIAGNOSTICS and _DIAGNOSTIC.search(line[:LONGEST_DIAGNOSTIC]):
                self._diagnostics.append(line[:LONGEST_DIAGNOSTIC])
        self._tail = (self._tail + printed)[-KEPT_BYTES:]
