"""Instance files: our YAML, a CSV table, and the two published text formats. And plan files."""

import math
from pathlib import Path
from typing import Literal

import yaml
from pydantic import model_validator

from odrace_ros.errors import InputError
from odrace_ros.files import find_config, read_json, read_text
from odrace_ros.mpda.problem import Growth, Point, Positive, Problem, Task, Vehicle
from odrace_ros.mpda.published import check_distances, parse_published
from odrace_ros.mpda.schedule import Schedule, score
from odrace_ros.mpda.state import demand_of
from odrace_ros.mpda.table import parse_table
from odrace_ros.validation import Model, validate
from odrace_ros.yamls import read_yaml

VERSION = 1
MAX_BYTES = 16 << 20
MAX_TABLE_BYTES = 1 << 20


class TaskEntry(Point):
    """A task as it is written: linear with a demand, or exponential with a state."""

    growth: Growth
    demand: Positive | None = None
    state: Positive | None = None
    threshold: Positive = 0.1

    @model_validator(mode="after")
    def _has_work(self) -> "TaskEntry":
        if (self.demand is None) == (self.state is None):
            raise ValueError("give either a demand (a linear task) or a state (an exponential one)")
        if self.state is None and "threshold" in self.model_fields_set:
            raise ValueError("a threshold goes with a state; a demand is done at 0")
        if self.state is not None and demand_of(self.state, self.threshold) <= 0:
            raise ValueError(f"the state {self.state:g} is not above the threshold {self.threshold:g}")
        return self

    def task(self) -> Task:
        demand = demand_of(self.state, self.threshold) if self.state else self.demand
        return validate(Task, {**self.model_dump(include=set(Task.model_fields)), "demand": demand})


class InstanceFile(Model):
    version: Literal[1] = 1
    vehicles: list[Vehicle]
    tasks: list[TaskEntry]
    max_crew: int | None = None

    @model_validator(mode="after")
    def _all_speeds_or_none(self) -> "InstanceFile":
        """Beside other speeds, a missing one is more likely forgotten than meant to be 1."""
        given = ["speed" in vehicle.model_fields_set for vehicle in self.vehicles]
        if any(given) and not all(given):
            raise ValueError(
                f"vehicle {given.index(False) + 1} of {len(given)} has no speed; give all a speed, or none"
            )
        return self

    def problem(self) -> Problem:
        return Problem(self.vehicles, [entry.task() for entry in self.tasks], self.max_crew)


def read_instance(name: str | Path) -> Problem:
    """Read the user's file, or a packaged one such as `instances/wildfire`. The ending tells the format."""
    path = find_config(name)
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml", ".json"):
        return validate(InstanceFile, read_yaml(path), path).problem()
    if suffix in (".csv", ".tsv"):
        return _from_table(path)
    if suffix in (".dat", ".txt"):
        return _from_published(path)
    raise InputError(f"{path}: an instance file ends in .yaml, .csv, or .dat or .txt for the published formats")


def _from_table(path: Path) -> Problem:
    rows = parse_table(read_text(path, MAX_TABLE_BYTES), path)
    vehicles = [validate(Vehicle, row.values, row.origin) for row in rows if row.kind == "vehicle"]
    tasks = [validate(TaskEntry, row.values, row.origin) for row in rows if row.kind == "task"]
    return validate(InstanceFile, {"vehicles": vehicles, "tasks": tasks}, path).problem()


def _from_published(path: Path) -> Problem:
    content, distances = parse_published(read_text(path, MAX_BYTES), path)
    problem = validate(InstanceFile, content, path).problem()
    check_distances(problem, distances, path)
    return problem


def instance_text(problem: Problem) -> str:
    """The problem as a YAML file that reads back exactly."""
    lines = [f"version: {VERSION}", *([f"max_crew: {problem.max_crew}"] if problem.max_crew else [])]
    for key, points in (("vehicles", problem.vehicles), ("tasks", problem.tasks)):
        lines.append(f"{key}:")
        for point in points:
            # Quoted, since a name such as 1e3 or 010 would read back as a number.
            name = yaml.safe_dump(point.name, default_style='"', width=math.inf).strip()
            numbers = ", ".join(f"{field}: {value!r}" for field, value in point if field != "name")
            lines.append(f"  - {{name: {name}, {numbers}}}")
    return "\n".join(lines) + "\n"


def read_plan(path: Path, problem: Problem) -> Schedule:
    """Score a JSON file that holds the task orders, bare or under the key `plan`."""
    content = read_json(path, MAX_BYTES)
    if isinstance(content, dict):
        if content.get("version", VERSION) != VERSION:
            raise InputError(f"{path} has version {content['version']!r:.20}; this odrace reads version {VERSION}")
        content = content.get("plan")
    try:
        return score(problem, content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
