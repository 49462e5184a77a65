"""Notes which of the project's functions run, in every thread. It leaves `sys.settrace` to coverage and debuggers."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from cProfile import Profile
from functools import wraps
from types import CodeType, FrameType
from typing import Any

import torch
from _pytest.logging import catching_logs

# Python has set 0, 1, 2 and 5 aside for debuggers, coverage, profilers and optimisers.
TOOL_ID = 4


class Calls:
    """From Python 3.12, `sys.monitoring` lets all other code run at full speed after its first call."""

    def __init__(self, is_the_projects: Callable[[str], object]) -> None:
        self.has_missed_some = False
        self._is_the_projects = is_the_projects
        self._moment = 0
        # Code objects of two files can be equal, so they go by their identity.
        self._last_ran: dict[int, tuple[CodeType, int]] = {}

    def start(self) -> None:
        monitoring = vars(sys)["monitoring"]
        if monitoring.get_tool(TOOL_ID):
            self.has_missed_some = True
            return
        monitoring.use_tool_id(TOOL_ID, "triton-compat")
        on_start = monitoring.events.PY_START
        monitoring.register_callback(TOOL_ID, on_start, lambda code, _: self.note(code) or monitoring.DISABLE)
        monitoring.set_events(TOOL_ID, on_start)

    def note(self, code: CodeType) -> bool:
        if is_the_projects := bool(self._is_the_projects(code.co_filename)):
            self._last_ran[id(code)] = code, self._moment
        return is_the_projects

    def now(self) -> int:
        self._catch_up()
        self._moment += 1
        return self._moment

    def take(self) -> list[CodeType]:
        """Returns all that has run, and forgets it."""
        self._catch_up()
        ran, self._last_ran = self._last_ran, {}
        return [code for code, _ in ran.values()]

    def since(self, moment: int) -> list[CodeType]:
        self._catch_up()
        return [code for code, last in list(self._last_ran.values()) if last >= moment]

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Saves time around long work in which none of the project's code runs."""
        yield

    def _catch_up(self) -> None:
        pass


class ProfiledCalls(Calls):
    """Before Python 3.12 only a profiler is told of calls. cProfile's is written in C, and so is much the cheapest."""

    def __init__(self, is_the_projects: Callable[[str], object]) -> None:
        super().__init__(is_the_projects)
        self._profiles: list[Profile] = []
        self._here = threading.local()

    def start(self) -> None:
        self._watch_this_thread()
        threading.setprofile(self._on_a_threads_first_event)
        # On a GPU, a backward pass runs in threads that Python did not start.
        backward = torch.autograd.function.BackwardCFunction
        for name in {"apply", "apply_boxed"} & vars(backward).keys():
            setattr(backward, name, self._watching_its_thread(getattr(backward, name)))
        stock_register = torch.Tensor.register_hook

        @wraps(stock_register)
        def register_hook(tensor: Any, hook: Any) -> Any:
            return stock_register(tensor, self._watching_its_thread(hook))

        torch.Tensor.register_hook = register_hook
        # Several times in each test, pytest visits all of torch's loggers. That is half of a short test's calls.
        for name in ("__enter__", "__exit__"):
            setattr(catching_logs, name, self.paused()(getattr(catching_logs, name)))

    @contextmanager
    def paused(self) -> Iterator[None]:
        if not self._is_in_charge():
            yield
            return
        profile, self._here.profile = self._here.profile, None
        profile.disable()
        try:
            yield
        finally:
            profile.enable()
            self._here.profile = profile

    def _catch_up(self) -> None:
        # If this thread's profiler is neither paused nor in charge, a test has used another.
        self.has_missed_some |= bool(getattr(self._here, "profile", None)) and not self._is_in_charge()
        own = self._here.profile if self._is_in_charge() else None
        with self.paused():
            for profile in list(self._profiles):
                for entry in profile.getstats():
                    if isinstance(entry.code, CodeType):
                        self.note(entry.code)
            if own:
                own.clear()

    def _is_in_charge(self) -> bool:
        own = getattr(self._here, "profile", None)
        return own is not None and sys.getprofile() is own

    def _watch_this_thread(self) -> None:
        self._here.profile = Profile(subcalls=False, builtins=False)
        self._profiles.append(self._here.profile)
        self._here.profile.enable()

    def _on_a_threads_first_event(self, frame: FrameType, _event: str, _argument: object) -> None:
        self.note(frame.f_code)
        self._watch_this_thread()

    def _watching_its_thread(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def watched(*arguments: Any, **options: Any) -> Any:
            if not hasattr(self._here, "profile"):
                self._watch_this_thread()
            return function(*arguments, **options)

        return watched


def for_this_python(is_the_projects: Callable[[str], object]) -> Calls:
    return Calls(is_the_projects) if hasattr(sys, "monitoring") else ProfiledCalls(is_the_projects)
