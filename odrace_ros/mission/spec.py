"""All that decides a mission, in one value that its nodes read and its result keeps."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from odrace_ros.errors import InputError, unknown
from odrace_ros.files import read_text
from odrace_ros.mission.driver import trial_speed
from odrace_ros.mission.floor import Floor
from odrace_ros.mission.scaling import Scale, crew_limit, scale_for
from odrace_ros.mpda import SOLVERS, Problem, Task, Vehicle
from odrace_ros.mpda.solver import DEFAULT_SOLVER
from odrace_ros.settings.model import MAX_CROWDING
from odrace_ros.simulation.controllers import Controller
from odrace_ros.validation import Model, validate

CRUISE = 0.85
"""The share of the wheels' top speed that plans count on. The rest is for steering."""
MAX_VEHICLES = 100
MAX_BYTES = 64 << 20


class Search(Model):
    solver: str = DEFAULT_SOLVER
    """de-eda-ls, de-eda, eda, de-rand or de-best."""
    evaluations: int = Field(200_000, ge=1, le=10**12)
    """The plans that the solver tries at the start. A replan tries a quarter as many."""
    seed: int = Field(0, ge=0, lt=2**63)
    """Decides the search, and a simulation's headings and noise."""


class MissionSpec(Search):
    """In the arena's metres and seconds. Vehicle n is the robot epuck_n."""

    version: Literal[1] = 1
    name: str
    floor: Floor
    scale: Scale
    cruise: float
    """The speed of a vehicle that is not held back."""
    vehicles: list[Vehicle]
    tasks: list[Task]
    max_crew: int
    driver: Controller | None = None

    @classmethod
    def of(
        cls, name: str, problem: Problem, floor: Floor, search: Search, driver: Controller | None = None
    ) -> "MissionSpec":
        """Scale the instance, and check that it can be driven."""
        count = len(problem.vehicles)
        if search.solver not in SOLVERS:
            raise InputError(unknown("solver", search.solver, SOLVERS))
        if count > MAX_VEHICLES:
            raise InputError(f"{count} vehicles are more than a mission's limit of {MAX_VEHICLES}")
        if count * floor.spacing**2 > MAX_CROWDING * floor.arena.size**2:
            raise InputError(f"{count} vehicles cannot get past each other in an arena of {floor.arena.size:g} m")
        max_crew = crew_limit(problem, floor)
        cruise = trial_speed(driver, floor) if driver else CRUISE * floor.robot.top_speed
        scale = scale_for(problem, floor, cruise)
        problem = scale.apply(problem)
        for task in problem.tasks:
            floor.check_task(task)
        starts = floor.spread([complex(vehicle.x, vehicle.y) for vehicle in problem.vehicles])
        vehicles = [
            vehicle.model_copy(update={"x": start.real, "y": start.imag, "speed": min(vehicle.speed, cruise)})
            for vehicle, start in zip(problem.vehicles, starts, strict=True)
        ]
        fitted = {"vehicles": vehicles, "tasks": problem.tasks, "max_crew": max_crew, "driver": driver}
        return validate(cls, dict(search) | fitted | {"name": name, "floor": floor, "scale": scale, "cruise": cruise})

    @classmethod
    def read(cls, path: Path) -> "MissionSpec":
        text = read_text(path, MAX_BYTES)
        try:
            return cls.model_validate_json(text)
        except ValueError as error:
            raise InputError(f"{path} is not a mission as a launcher writes it: {error}") from None

    def problem(self, vehicles: list[Vehicle], tasks: list[Task]) -> Problem:
        return Problem(vehicles, tasks, self.max_crew, self.floor.service_radius)
