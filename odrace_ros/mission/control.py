"""Mission control: it keeps the tasks' states from the vehicles' poses, and decides when to plan again."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError
from odrace_ros.mission.board import Board
from odrace_ros.mission.pilot import Duty, Situation
from odrace_ros.mission.planning import Plan, Planning
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.mpda import Schedule, Unfinishable, Vehicle
from odrace_ros.settings import robot_name

# A task is behind once it is late by both of these: seconds, and a share of the time that its plan gave it.
SLACK_SECONDS, SLACK_SHARE = 3.0, 0.1
MOST_FRUITLESS_PLANS = 20
GRACE_SECONDS = 10.0
"""How long a mission that its survivors cannot finish waits for a vehicle to return."""
STUCK_SECONDS = 20.0

Event = dict[str, Any]


class Control:
    """In each cycle call `update`, and then `adopt`. `tell` hears of each event."""

    def __init__(
        self, spec: MissionSpec, tell: Callable[[Event], object] = len, replan_seconds: float | None = None
    ) -> None:
        count = len(spec.vehicles)
        self.spec, self.board = spec, Board(spec)
        self.situation = Situation(0.0, np.zeros((count, 3)), np.full(count, Duty.IDLE))
        self.plans: list[Plan] = []
        self.events: list[Event] = []
        self.planning: Planning | None = None
        self.failure = ""
        self._tell, self._replan_seconds = tell, replan_seconds
        self._schedule: Schedule | None = None
        self._reasons, self._asked = ["start"], (0.0, "")
        self._fit, self._stuck = set(range(count)), set[int]()
        self._moved = [(0.0, complex(math.inf))] * count
        self._work: dict[int, float] = {}
        self._fruitless, self._hopeless_since = 0, math.inf

    @property
    def time(self) -> float:
        return self.situation.time

    @property
    def over(self) -> bool:
        return bool(self.failure) or not self.board.open

    @property
    def orders(self) -> list[list[int]]:
        return self.plans[-1].orders if self.plans else [[] for _ in self.spec.vehicles]

    def vehicles(self) -> list[Vehicle]:
        """Where they are now."""
        places = zip(self.spec.vehicles, self.situation.poses.tolist(), strict=True)
        return [vehicle.model_copy(update={"x": x, "y": y}) for vehicle, (x, y, _) in places]

    def update(self, time: float, poses: Array, live: Collection[int]) -> None:
        """`live` are the vehicles that answer, and whose poses are fresh."""
        for state in self.board.advance(self.time, time, self._work):
            self._fruitless = 0
            self._note(state.finished or time, "done", f"task '{state.task.name}' is done")
        self.situation = self.situation._replace(time=time, poses=poses)
        self._watch_for_stuck()
        self._count_in(set(live) - self._stuck)
        self._assign_duties()
        if self.over:
            return
        if not (self._reasons or self.planning):
            self._check_progress()
        if self._reasons:
            self._plan()

    def adopt(self) -> None:
        """Put a finished search's plan in force. It never waits."""
        if not (self.planning and self.planning.future.done()):
            return
        (schedule, solver), (time, reason) = self.planning.future.result(), self._asked
        self.planning, self._schedule = None, schedule
        numbers = {state.task.name: number for number, state in enumerate(self.board.states)}
        tasks = [numbers[task.name] for task in schedule.problem.tasks]
        routes = {one.name: route for one, route in zip(schedule.problem.vehicles, schedule.plan, strict=True)}
        orders = [[tasks[task] for task in routes.get(vehicle.name, [])] for vehicle in self.spec.vehicles]
        ends = {task: time + (end or 0) for task, end in zip(tasks, schedule.finish_times, strict=True)}
        self.plans.append(plan := Plan(time=time, reason=reason, solver=solver, orders=orders, finish_times=ends))
        stand_in = f", by {solver} since {self.spec.solver} ended in a deadlock" * (solver != self.spec.solver)
        self._note(self.time, "plan", f"plan {len(self.plans)} ({reason}) ends at {plan.makespan:.1f} s{stand_in}")
        self._assign_duties()

    def add_task(self, text: str) -> None:
        """A task that cannot be taken is reported, and the mission goes on."""
        try:
            task = self.board.add(text, self.time)
        except InputError as error:
            self._note(self.time, "refused", f"a new task is refused: {error}")
            return
        self._note(self.time, "added", f"task '{task.name}' is added")
        self._reasons.append("new task")

    def close(self) -> None:
        if self.planning:
            self.planning.cancel()

    def _note(self, time: float, kind: str, text: str) -> None:
        self.events.append({"time": round(time, 3), "event": kind, "text": text})
        self._tell(self.events[-1])

    def _points(self) -> Array:
        return self.situation.poses[:, 0] + 1j * self.situation.poses[:, 1]

    def _watch_for_stuck(self) -> None:
        """One that should travel, has room to, and does not. It is counted in again if it moves, or is moved."""
        points, floor = self._points(), self.spec.floor
        for robot, point in enumerate(points.tolist()):
            since, anchor = self._moved[robot]
            hemmed_in = (np.abs(np.delete(points, robot) - point) < 1.2 * floor.spacing).sum() > 1
            if abs(point - anchor) > min(floor.robot.radius, self.spec.vehicles[robot].speed * STUCK_SECONDS / 4):
                self._moved[robot] = self.time, point
                self._stuck.discard(robot)
            elif self.situation.duties[robot] != Duty.TRAVELLING or hemmed_in:
                self._moved[robot] = self.time, anchor
            elif self.time - since > STUCK_SECONDS:
                self._stuck.add(robot)

    def _count_in(self, fit: set[int]) -> None:
        for robot in sorted(fit ^ self._fit):
            kind = "back" if robot in fit else "stuck" if robot in self._stuck else "silent"
            self._note(self.time, kind, f"vehicle '{self.spec.vehicles[robot].name}' ({robot_name(robot)}) is {kind}")
            self._reasons.append(f"vehicle {kind}")
        self._fit = fit

    def _assign_duties(self) -> None:
        duties, self._work = [], defaultdict(float)
        for robot, (order, point) in enumerate(zip(self.orders, self._points().tolist(), strict=True)):
            task = next((task for task in order if task in self.board.open), None)
            if robot not in self._fit:
                duties.append(Duty.LOST)
            elif task is None:
                duties.append(Duty.IDLE)
            elif abs(self.board.open[task].site - point) > self.spec.floor.service_radius:
                duties.append(Duty.TRAVELLING)
            else:
                duties.append(Duty.WORKING)
                self._work[task] += self.spec.vehicles[robot].ability
        self.situation = self.situation._replace(duties=np.array(duties))

    def _check_progress(self) -> None:
        plan = self.plans[-1]
        task = min(self.board.open, key=plan.finish_times.__getitem__)
        due = plan.finish_times[task]
        if self.time > due + max(SLACK_SECONDS, SLACK_SHARE * (due - plan.time)):
            self._fruitless += 1
            if self._fruitless > MOST_FRUITLESS_PLANS:
                name = self.board.open[task].task.name
                self._fail(f"{MOST_FRUITLESS_PLANS} plans in a row finished no task: the crew does not get to '{name}'")
            else:
                self._reasons.append("behind")

    def _plan(self) -> None:
        vehicles = [vehicle for robot, vehicle in enumerate(self.vehicles()) if robot in self._fit]
        try:
            problem = self.spec.problem(vehicles, [state.now() for state in self.board.open.values()])
        except Unfinishable as error:
            self._hopeless_since = min(self._hopeless_since, self.time)
            if self.time - self._hopeless_since >= GRACE_SECONDS:
                self._fail(f"the vehicles that are left cannot finish: {error}")
            return
        self.close()
        self.planning = Planning(self.spec, problem, self._schedule, self._replan_seconds if self.plans else None)
        self._asked = self.time, ", ".join(dict.fromkeys(self._reasons))
        self._reasons, self._hopeless_since = [], math.inf

    def _fail(self, why: str) -> None:
        self.failure = why
        self._note(self.time, "failed", why)
