"""One search for a plan, in a thread of its own."""

from concurrent.futures import ThreadPoolExecutor

from odrace_ros.mission.spec import MissionSpec
from odrace_ros.mpda import Problem, Schedule, Stop, score, solve
from odrace_ros.mpda.solver import DEFAULT_SOLVER
from odrace_ros.validation import Model

REPLAN_SHARE = 4


class Plan(Model):
    """With the mission's own numbers for vehicles and tasks, and on its clock."""

    time: float
    reason: str
    solver: str
    orders: list[list[int]]
    finish_times: dict[int, float]

    @property
    def makespan(self) -> float:
        return max(self.finish_times.values())


class Planning:
    """`earlier` is the schedule to start from. The search ends after `seconds` if its evaluations last that long."""

    def __init__(
        self, spec: MissionSpec, problem: Problem, earlier: Schedule | None, seconds: float | None = None
    ) -> None:
        self._spec, self._problem, self._earlier = spec, problem, earlier
        self._stop = Stop(seconds, max(spec.evaluations // REPLAN_SHARE, 1) if earlier else spec.evaluations)
        thread = ThreadPoolExecutor(1, "planning")
        self.future = thread.submit(self._search)
        thread.shutdown(wait=False)

    def cancel(self) -> None:
        self._stop.trip()

    def _search(self) -> tuple[Schedule, str]:
        """Vehicles get only the tasks that they work on. All then take them in the order of their finish times, so no
        delay can make two crews wait for each other, as it could with full orders."""
        for solver in (self._spec.solver, DEFAULT_SOLVER):  # The paper's solvers may end in a deadlock.
            result = solve(self._problem, self._stop, self._spec.seed, solver, self._earlier)
            if result.makespan is not None:
                break
        return score(self._problem, result.routes), solver
