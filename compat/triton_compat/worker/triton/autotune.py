"""Lets Triton's autotuner take its usual path, with hooks and repeated launches, while we decide which one wins.

Only one configuration is really run. That saves compiling the others, and makes the outcome the same every time.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from triton_compat.worker.launches.pipeline import Pipeline
from triton_compat.worker.launches.values import Tuning
from triton_compat.worker.triton import compile_cost, releases

# Triton expects three quantiles of a configuration's time.
FASTEST = [1.0] * 3
NOT_RUN = [math.inf] * 3


@dataclass(frozen=True)
class Choice:
    position: int
    """Which of its configurations each kernel takes. If that one is too large or missing, the first that fits runs."""
    timing_launches: int
    """How many launches stand for the many with which Triton times a configuration."""
    compile_all: bool = False
    """Whether to compile the other configurations too, for a GPU host that will try them."""
    cheapest_first: bool = False
    """Whether positions go by the cost of compiling, and not by the kernel's own list."""


@dataclass
class _Contest:
    """One tuning of one kernel."""

    candidates: list[Any]
    winner: Any = None


class Chooser:
    """Its methods take the place of those of Triton's autotuner. Each gets the stock method first."""

    def __init__(self, choice: Choice, pipeline: Pipeline) -> None:
        self._choice, self._pipeline = choice, pipeline
        self._contests: WeakKeyDictionary[Any, _Contest] = WeakKeyDictionary()
        self._winners: WeakKeyDictionary[Any, dict[str, Tuning]] = WeakKeyDictionary()
        """For each autotuner, the configurations that have won in it."""

    def prune_configs(self, stock: Callable[..., Any], tuner: Any, *arguments: Any, **options: Any) -> list[Any]:
        """Each tuning begins here."""
        candidates = list(stock(tuner, *arguments, **options))
        self._contests[tuner] = _Contest(candidates)
        # A winner that was stored would skip the timing runs, and ours must not be stored for others to find.
        tuner.cache_results = False
        return candidates

    def bench(self, stock: Callable[..., Any], tuner: Any, /, *arguments: Any, config: Any, **options: Any) -> Any:
        """Triton asks for each candidate's time. The first question of a tuning decides the winner."""

        def fits(candidate: Any) -> bool:
            with releases.timing_replaced(tuner, self._launch_repeatedly):
                return bool(stock(tuner, *arguments, config=candidate, **options) != NOT_RUN)

        contest = self._contests.get(tuner)
        if contest is None or not any(config is candidate for candidate in contest.candidates):
            # A subclass of the autotuner is timing a configuration of its own choice.
            return FASTEST if fits(config) else NOT_RUN
        if contest.winner is None:
            contest.winner = self._choose(tuner, contest.candidates, fits)
        if config is contest.candidates[-1]:
            del self._contests[tuner]
        return FASTEST if config is contest.winner else NOT_RUN

    def note_use(self, tuner: Any, configuration: Any) -> None:
        """Triton remembers each winner, so a later test may use one without any tuning."""
        if tuning := self._winners.get(tuner, {}).get(str(configuration)):
            self._pipeline.tuned(tuning)

    def _choose(self, tuner: Any, candidates: list[Any], fits: Callable[[Any], bool]) -> Any:
        if self._choice.compile_all:
            for candidate in candidates:
                with suppress(Exception):  # The run on the GPU will meet the error again.
                    fits(candidate)
        if self._choice.cheapest_first:
            candidates = sorted(candidates, key=compile_cost.of_configuration)
        wanted = self._choice.position
        wanted_first = sorted(range(len(candidates)), key=lambda position: position != wanted)
        for position in wanted_first:
            candidate = candidates[position]
            is_fallback = wanted < len(candidates) and position != wanted
            tuning = Tuning(tuner.base_fn.__name__, str(candidate), len(candidates), is_fallback)
            self._pipeline.tuned(tuning)
            if fits(candidate):
                self._remember(tuner, tuning)
                return candidate
        return candidates[0]  # As when Triton finds that none fits, launching this one raises the error.

    def _remember(self, tuner: Any, tuning: Tuning) -> None:
        """One configuration can win for several keys. The longest list counts, so that `all` tries every one."""
        winners = self._winners.setdefault(tuner, {})
        earlier = winners.get(tuning.configuration, tuning)
        winners[tuning.configuration] = replace(tuning, candidates=max(tuning.candidates, earlier.candidates))

    def _launch_repeatedly(self, launch: Callable[[], object], *_: Any, **__: Any) -> list[float]:
        self._pipeline.is_timing = True
        try:
            for _number in range(self._choice.timing_launches):
                launch()
        finally:
            self._pipeline.is_timing = False
        return FASTEST
