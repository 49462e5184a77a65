"""Each test gets its own output, however far its process has run ahead of the supervisor."""

import os

import pytest

from triton_compat.worker.protocol.events import NEXT_TEST
from triton_compat.worker.schedule.output import Output


@pytest.fixture
def pipe():
    reading, writing = os.pipe()
    yield Output(reading), lambda printed: os.write(writing, printed)
    os.close(reading)
    os.close(writing)


def test_what_later_tests_have_printed_waits_for_them(pipe):
    output, write = pipe
    write(NEXT_TEST.join([b"collecting", b"LLVM ERROR: first\n", b"", b"third"]))
    output.read()
    assert output.go_to_the_next_test() == "collecting"
    assert (output.take(), output.take_diagnostics()) == ("LLVM ERROR: first\n", ["LLVM ERROR: first"])
    assert (output.go_to_the_next_test(), output.take()) == ("", "")
    output.go_to_the_next_test()
    write(b", and more")
    assert (output.take(), output.take_diagnostics()) == ("third, and more", [])


def test_a_mark_that_comes_late_holds_nothing_up(pipe):
    output, write = pipe
    output.go_to_the_next_test()
    write(NEXT_TEST + b"first")
    assert output.take() == "first"
