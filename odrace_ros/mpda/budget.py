"""When a solver stops, and the best that it has found until then."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError
from odrace_ros.mpda.decoder import DEADLOCK


@dataclass(frozen=True)
class Stop:
    """Stop at the first limit reached, or when any thread calls `trip`. Without a limit, only that or Ctrl-C stops."""

    seconds: float | None = None
    evaluations: int | None = None
    clock: Callable[[], float] = time.monotonic
    tripped: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        for name, limit in (("seconds", self.seconds), ("evaluations", self.evaluations)):
            if limit is not None and not 0 < limit <= 1e18:
                raise InputError(f"{name} must be above 0 and at most 1e18 (got {limit})")

    def trip(self) -> None:
        self.tripped.set()


class Budget:
    """One run's account. It always grants a first evaluation, so that there is a plan to return."""

    def __init__(self, stop: Stop, on_improvement: Callable[[float], None] | None = None) -> None:
        self.stop = stop
        self.on_improvement = on_improvement
        self.started = stop.clock()
        self.evaluations = 0
        self.interrupted = False
        self.best_cost = math.inf
        self.best_plan: Array = None
        self.history: list[tuple[int, float]] = []

    @property
    def seconds(self) -> float:
        return self.stop.clock() - self.started

    @property
    def used(self) -> float:
        """The share of the budget that is gone."""
        return max(
            self.evaluations / (self.stop.evaluations or math.inf), self.seconds / (self.stop.seconds or math.inf)
        )

    @property
    def spent(self) -> bool:
        return self.evaluations > 0 and (self.interrupted or self.stop.tripped.is_set() or self.used >= 1)

    def take(self, wanted: int) -> int:
        """Book up to that many evaluations, and return how many."""
        if self.stop.evaluations:
            wanted = min(wanted, math.ceil(self.stop.evaluations) - self.evaluations)
        granted = 0 if self.spent else wanted
        self.evaluations += granted
        return granted

    def offer(self, cost: float, plan: Array) -> None:
        if cost < self.best_cost:
            self.best_cost, self.best_plan = cost, plan.copy()
            if cost < DEADLOCK:
                self.history.append((self.evaluations, float(cost)))
                if self.on_improvement:
                    self.on_improvement(float(cost))
