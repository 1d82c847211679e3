"""A mission over ROS 2, from what the user asks for to a result folder."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import Field

from odrace_ros.errors import OdraceError
from odrace_ros.files import validate
from odrace_ros.mission.floor import Floor
from odrace_ros.mission.record import MISSION, MissionResult
from odrace_ros.mission.spec import MissionSpec, Search
from odrace_ros.mission.stage import world_of
from odrace_ros.mpda import read_instance
from odrace_ros.mpda.output import claim_folder
from odrace_ros.nodes.domain import Domain
from odrace_ros.results.writer import new_folder
from odrace_ros.simulation.controllers import read_controller
from odrace_ros.swarm.processes import Process, check_processes, hosts, node_process
from odrace_ros.swarm.simulated import checked_options
from odrace_ros.swarm.supervisor import Supervisor, to_stderr


class Request(Search):
    """The options of `odrace mission`, and the arguments of its launch file."""

    instance: str = "mission"
    """A .yaml, .csv, .dat or .txt file, or the name of a packaged one."""
    body: str = "arena"
    """arena, gazebo, webots or epuck."""
    speed: str | float | None = None
    """The most times real time to run a simulation at; max by default, and 1 with a window."""
    gui: bool = False
    """Open the window of Gazebo or Webots."""
    fleet: Path | None = None
    """The fleet file of the real robots."""
    driver: Path | None = None
    """An evolved phototaxis controller, or its result folder, to steer the vehicles."""
    arena: float | None = Field(None, ge=0.2, le=200)
    """The side of the arena, in metres; 3 by default."""
    service_radius: float = Floor.model_fields["service_radius"]  # type: ignore[assignment]
    out: Path | None = None
    """A new or empty folder for the result; by default one under results/."""
    processes: int | None = None
    """How many processes host the vehicles; by default one a vehicle, up to 8 vehicles."""
    timeout: float = 10.0
    """A simulation goes on without a vehicle that is silent for so many seconds of the wall clock."""


class Mission:
    """Making one checks the request, and starts nothing."""

    def __init__(self, request: Request) -> None:
        problem = read_instance(request.instance)
        check_processes(request.processes)
        arena = {} if request.arena is None else {"size": request.arena}
        floor = validate(Floor, {"arena": arena, "service_radius": request.service_radius})
        search = Search(**request.model_dump(include=set(Search.model_fields)))
        driver = read_controller(request.driver) if request.driver else None
        self.spec = MissionSpec.of(Path(request.instance).stem, problem, floor, search, driver)
        speed = int(request.gui) if request.speed is None else request.speed
        options: dict[str, Any] = {"speed": speed, "gui": request.gui, "timeout": request.timeout}
        self._options = checked_options(world_of(self.spec), request.body, **options).model_dump(exclude_defaults=True)
        self._processes, self.simulated = request.processes, True
        self.folder = request.out or new_folder("mission")
        claim_folder(self.folder)

    def processes(self, scratch: Path) -> list[Process]:
        """A vehicle that dies is not started again: the planner shares out its work."""
        file = scratch / MISSION
        file.write_text(self.spec.model_dump_json(), encoding="utf-8")
        shared = {"mission": str(file)}
        leader = node_process("planner", "mission", shared | self._options | {"out": str(self.folder)}, leads=True)
        vehicles = hosts("vehicle", len(self.spec.vehicles), shared, self._processes)
        return [leader, *(replace(process, revives=False) for process in vehicles)]

    def run(self, domain: Domain, log: Callable[[str], object] = to_stderr) -> MissionResult:
        """Returns also if the vehicles cannot finish: the result's `failure` then says why."""
        with TemporaryDirectory(prefix="odrace-") as name:
            try:
                Supervisor(domain, Path(name), log=log).run(self.processes(Path(name)))
            except OdraceError:
                if not ((self.folder / MISSION).exists() and MissionResult.read(self.folder).failure):
                    raise
        return MissionResult.read(self.folder)
