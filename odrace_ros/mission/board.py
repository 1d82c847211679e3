"""The state of every task. Tasks are numbered in the order in which they came, and keep their numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from odrace_ros.errors import InputError
from odrace_ros.mission.spec import MissionSpec
from odrace_ros.mpda import Task, demand_after
from odrace_ros.mpda.instances import TaskEntry
from odrace_ros.validation import validate
from odrace_ros.yamls import parse_yaml

MAX_TASK_LETTERS = 2000


@dataclass
class TaskState:
    task: Task
    demand: float
    added: float = 0.0
    finished: float | None = None

    @property
    def site(self) -> complex:
        return complex(self.task.x, self.task.y)

    def now(self) -> Task:
        return self.task.model_copy(update={"demand": self.demand})

    def facts(self) -> dict[str, Any]:
        return dict(self.now()) | {"added": self.added, "finished": self.finished}


class Board:
    def __init__(self, spec: MissionSpec) -> None:
        self._spec = spec
        self.states = [TaskState(task, task.demand) for task in spec.tasks]
        self.open = dict(enumerate(self.states))
        """The tasks that are not done."""

    @property
    def done(self) -> int:
        return len(self.states) - len(self.open)

    @property
    def revision(self) -> int:
        """Rises whenever a task comes or is done."""
        return len(self.states) + self.done

    def advance(self, start: float, end: float, ability: Mapping[int, float]) -> list[TaskState]:
        """With that much ability at work on each task. Returns those that this finished."""
        finished = []
        for number, state in list(self.open.items()):
            before, growth, work = state.demand, state.task.growth, ability.get(number, 0.0)
            state.demand = demand_after(before, growth, work, end - start)
            if not state.demand:
                state.finished = start + before / (work - growth)
                finished.append(self.open.pop(number))
        return finished

    def add(self, text: str, time: float) -> Task:
        """`text` is a task as in an instance file. Raises InputError for one that the mission cannot take."""
        if len(text) > MAX_TASK_LETTERS:
            raise InputError(f"a task is {MAX_TASK_LETTERS} characters at most")
        if not isinstance(values := parse_yaml(text, "the task"), dict):
            raise InputError("write a task as {x: 1, y: 2, growth: 0.01, demand: 1}")
        task, names = validate(TaskEntry, values).task(), {state.task.name for state in self.states}
        if task.name in names:
            raise InputError(f"there is a task named '{task.name}' already")
        spare_names = (f"t{number}" for number in count(len(names)) if f"t{number}" not in names)
        task = task.model_copy(update={"name": task.name or next(spare_names)})
        self._spec.floor.check_task(task)
        self._spec.problem(self._spec.vehicles, [*(state.task for state in self.states), task])
        self.open[len(self.states)] = state = TaskState(task, task.demand, time)
        self.states.append(state)
        return task
