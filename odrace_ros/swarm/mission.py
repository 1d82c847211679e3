"""A mission over ROS 2, from what the user asks for to a result folder."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import Field

from odrace_ros.errors import InputError, OdraceError, unknown
from odrace_ros.fleet.file import Fleet, read_fleet
from odrace_ros.fleet.fitting import experiment_of
from odrace_ros.fleet.ledger import BODY, FLEET, keep_fleet
from odrace_ros.fleet.ports import require_answers
from odrace_ros.folders import claim, new_folder
from odrace_ros.mission.floor import Floor
from odrace_ros.mission.record import MISSION, MissionResult
from odrace_ros.mission.spec import MissionSpec, Search
from odrace_ros.mission.stage import world_of
from odrace_ros.mpda import read_instance
from odrace_ros.nodes.domain import Domain
from odrace_ros.nodes.fleet_domain import FleetDomain
from odrace_ros.simulation.controllers import read_controller
from odrace_ros.swarm.physical import body_processes, station_of
from odrace_ros.swarm.processes import Process, check_processes, hosts, node_process
from odrace_ros.swarm.simulated import BODIES, checked_options
from odrace_ros.swarm.supervisor import Supervisor, to_stderr
from odrace_ros.validation import validate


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


def _fleet_for(request: Request, vehicles: int) -> Fleet | None:
    if request.body not in (*BODIES, BODY):
        raise InputError(unknown("body", request.body, (*BODIES, BODY)))
    if (request.body == BODY) != bool(request.fleet):
        raise InputError(f"--body {BODY} and --fleet FILE go together")
    if not request.fleet:
        return None
    fleet = read_fleet(request.fleet)
    faults = {
        "--speed and --gui are for simulations": request.gui or request.speed is not None,
        f"the instance has {vehicles} vehicles, and the fleet {len(fleet.robots)}": vehicles != len(fleet.robots),
        "a mission needs poses: give the fleet a `tracker`, or each robot a `start`": not (
            fleet.tracker or all(robot.start for robot in fleet.members)
        ),
        "a mission needs the arena's side: give the fleet an `arena_size`": not (fleet.arena_size or request.arena),
        f"--arena differs from the fleet's arena_size of {fleet.arena_size} m": (
            fleet.arena_size and request.arena not in (None, fleet.arena_size)
        ),
        "a mission's robots must all be on one host": len(fleet.hosts) > 1,
    }
    if any(faults.values()):
        raise InputError("\n".join(fault for fault, found in faults.items() if found))
    return fleet


class Mission:
    """Making one checks the request, and starts nothing. Run it in its `domain`."""

    def __init__(self, request: Request) -> None:
        problem, self._request = read_instance(request.instance), request
        check_processes(request.processes)
        fleet = _fleet_for(request, len(problem.vehicles))
        size = request.arena or (fleet and fleet.arena_size)
        floor = validate(Floor, {"arena": {"size": size} if size else {}, "service_radius": request.service_radius})
        search = Search(**request.model_dump(include=set(Search.model_fields)))
        driver = read_controller(request.driver) if request.driver else None
        self.spec = MissionSpec.of(Path(request.instance).stem, problem, floor, search, driver)
        world = world_of(self.spec)
        self._station = station_of(fleet, experiment=experiment_of(fleet, world)) if fleet else None
        if fleet:
            self._options: dict[str, Any] = {}
        else:
            speed = int(request.gui) if request.speed is None else request.speed
            options = checked_options(world, request.body, speed=speed, gui=request.gui, timeout=request.timeout)
            self._options = options.model_dump(exclude_defaults=True)

    def domain(self) -> Domain:
        return FleetDomain.of(self._station.fleet, self._station.host) if self._station else Domain()

    def open_folder(self) -> Path:
        if self._station:
            require_answers(self._station.fleet.robots_on(self._station.host))
        folder = self._request.out or new_folder("mission")
        claim(folder)
        return folder

    def describe(self, folder: Path, scratch: Path) -> list[Process]:
        """A vehicle that dies is not started again: the planner shares out its work."""
        file = scratch / MISSION
        file.write_text(self.spec.model_dump_json(), encoding="utf-8")
        shared, options, bridges = {"mission": str(file)}, self._options | {"out": str(folder)}, []
        if self._station:
            keep_fleet(scratch, self._station.fleet)
            options["fleet"], bridges = str(scratch / FLEET), body_processes(self._station, scratch)
        leader = node_process("planner", "mission", shared | options, leads=True)
        vehicles = hosts("vehicle", range(len(self.spec.vehicles)), shared, self._request.processes)
        return [leader, *bridges, *(replace(process, revives=False) for process in vehicles)]

    def run(self, folder: Path, domain: Domain, log: Callable[[str], object] = to_stderr) -> MissionResult:
        """Returns also if the vehicles cannot finish: the result's `failure` then says why."""
        with TemporaryDirectory(prefix="odrace-") as name:
            try:
                Supervisor(domain, Path(name), log=log).run(self.describe(folder, Path(name)))
            except OdraceError:
                if not ((folder / MISSION).exists() and MissionResult.read(folder).failure):
                    raise
        return MissionResult.read(folder)
