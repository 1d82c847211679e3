"""All that decides a run, in one value that can be stored or sent to another machine."""

import hashlib
import json
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from odrace_ros.compiled.cache import hash_sources
from odrace_ros.compiled.records import Array, Record
from odrace_ros.errors import InputError
from odrace_ros.odneat.agent import new_agents
from odrace_ros.odneat.genes import genome_from
from odrace_ros.odneat.packets import Codec
from odrace_ros.odneat.rules import Anatomy
from odrace_ros.settings import Settings
from odrace_ros.simulation.controllers import Controller, read_controller
from odrace_ros.tasks.definition import BUILTIN, Task, load_task, read_source
from odrace_ros.validation import Model

DECIDES_RESULTS = ("compiled", "odneat", "settings", "simulation", "tasks", "world")
LEAST_SAMPLES = 100


@cache
def code_hash() -> str:
    """Of the code that decides a run's outcome. Runs with the same hash and spec are the same run."""
    return hash_sources(DECIDES_RESULTS)


class Spec(Model):
    settings: Settings
    source: str
    """Of the task."""
    controller: Controller | None = None

    @classmethod
    def of(cls, settings: Settings, like: "Spec | None" = None) -> "Spec":
        """Read the files that the settings name, fill in what was left open, and check that all fits together.

        `like` is the run being continued. It supplies its controller, and its task if that file is gone.
        """
        settings = _with_absolute_paths(settings)
        if like and like.settings.controller == settings.controller:
            controller = like.controller
        else:
            controller = read_controller(Path(settings.controller)) if settings.controller else None
        gone = settings.task not in BUILTIN and not Path(settings.task).exists()
        source = like.source if like and gone and like.settings.task == settings.task else read_source(settings.task)
        task = load_task(settings.task, source)
        for parameters in (settings.parameters, *(change.parameters or {} for change in settings.changes)):
            task.check_parameters(parameters)
        record = settings.record.model_copy(
            update={"sample_cycles": settings.record.sample_cycles or _sample_cycles(settings)}
        )
        resolved = {"parameters": task.declared.PARAMETERS | settings.parameters, "record": record}
        spec = cls(settings=settings.model_copy(update=resolved), source=source, controller=controller)
        spec.check_sensors()
        spec.first_genome()
        return spec

    @property
    def task(self) -> Task:
        return load_task(self.settings.task, self.source)

    @cached_property
    def anatomy(self) -> Anatomy:
        return self.task.anatomy(self.settings.robot.layout)

    def check_sensors(self) -> None:
        sensors = self.anatomy.inputs - 1
        for number, change in enumerate(self.settings.changes):
            if max(change.dead_sensors or [0]) >= sensors:
                raise InputError(f"changes.{number}.dead_sensors: the sensors are numbered 0 to {sensors - 1}")

    def first_genome(self) -> Record | None:
        if self.controller is None:
            return None
        file = self.settings.controller
        if self.controller.anatomy != self.anatomy.name:
            raise InputError(
                f"{file} was evolved for\n  {self.controller.anatomy}\nbut this run has\n  {self.anatomy.name}"
            )
        if self.controller.network != self.settings.network:
            raise InputError(f"{file} was evolved with other `network` settings: {self.controller.network}")
        try:
            return genome_from(self.controller.best["genes"], self.anatomy, self.settings.network.max_weight)
        except ValueError as error:
            raise InputError(f"{file} is not a valid controller: {error}") from None

    def new_agents(self, robots: range | None = None) -> Array:
        return new_agents(self.settings, self.anatomy, robots or range(self.settings.robots), self.first_genome())

    def new_codec(self) -> Codec:
        return Codec(self.settings, self.anatomy, self.task.name)

    def identity(self) -> dict[str, Any]:
        """What tells runs apart. Files count by their content, not their path."""
        settings = self.settings.model_dump(mode="json", exclude={"record": {"checkpoint_seconds"}})
        controller = self.controller and _short_hash(self.controller.model_dump_json())
        return settings | {"task": self.task.name, "source": _short_hash(self.source), "controller": controller}

    def conditions(self) -> dict[str, Any]:
        """The identity, less what may change when a run goes on."""
        return {key: value for key, value in self.identity().items() if key not in ("hours", "record")}

    def key(self) -> str:
        """Equal for two runs only if they have the same settings, task, controller and code."""
        return _short_hash(json.dumps([self.identity(), code_hash()], sort_keys=True))


def _with_absolute_paths(settings: Settings) -> Settings:
    files = {"controller": settings.controller, "task": settings.task if settings.task.endswith(".py") else None}
    return settings.model_copy(
        update={key: str(Path(file).expanduser().resolve()) for key, file in files.items() if file}
    )


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _sample_cycles(settings: Settings) -> int:
    return next((cycles for cycles in (3600, 360, 36, 4) if settings.cycles >= LEAST_SAMPLES * cycles), 1)
