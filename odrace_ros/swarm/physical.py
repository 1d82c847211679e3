"""One host's processes for real e-pucks: the body alone, or a whole experiment."""

import json
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from odrace_ros.bodies.availability import require
from odrace_ros.errors import InputError
from odrace_ros.fleet.file import Fleet, fleet_of
from odrace_ros.fleet.fitting import calibration_steps, experiment_of, fit
from odrace_ros.fleet.ledger import BODY, FLEET, check_continuation, keep_fleet, state_file
from odrace_ros.fleet.ports import load_calibration, require_answers, stop_all
from odrace_ros.fleet.report import Station
from odrace_ros.folders import new_folder
from odrace_ros.nodes.brain import StateFile
from odrace_ros.nodes.domain import Domain
from odrace_ros.nodes.fleet_domain import FleetDomain
from odrace_ros.results.result import MANIFEST, Result
from odrace_ros.results.writer import ResultWriter
from odrace_ros.settings import robot_name
from odrace_ros.simulation.spec import Spec
from odrace_ros.swarm.processes import Process, check_processes, hosts, node_process
from odrace_ros.swarm.supervisor import Status, Supervisor, to_stderr


def station_of(fleet: Fleet, host: str | None = None, steps: Collection[str] = (), experiment: str = "") -> Station:
    """Raises unless this machine can run the host's robots, and each is calibrated for these steps."""
    require(BODY)
    host = fleet.host_named(host)
    calibrations = {number: load_calibration(number, robot, steps) for number, robot in fleet.robots_on(host).items()}
    return Station(fleet=fleet, host=host, calibrations=calibrations, experiment=experiment)


def body_processes(station: Station, scratch: Path, stamped: bool = True) -> list[Process]:
    """The host's robots, to be driven by `cmd_vel`, with no agents and no gate. Run them in a FleetDomain."""
    file = scratch / "station.json"
    file.write_text(station.model_dump_json(), encoding="utf-8")
    bridge = node_process("bridge", "bridge", {"station": str(file), "stamped": stamped})
    return [replace(bridge, after_death=partial(stop_all, station.fleet.robots_on(station.host)))]


@dataclass(frozen=True)
class FleetRun:
    spec: Spec
    station: Station
    out: Path | None
    continued: bool
    timeout: float = 10.0
    stamped: bool = True
    processes: int | None = None

    @classmethod
    def plan(
        cls,
        config: str | Path | None,
        overrides: Mapping[str, Any],
        out: Path | None = None,
        resume: bool = False,
        *,
        file: str | Path | None = None,
        ports: Collection[str] = (),
        host: str | None = None,
        **options: Any,
    ) -> "FleetRun":
        """Checks all that can be checked without the robots. A run that goes on has its last fleet by default."""
        continued = bool(resume and out and (out / MANIFEST).exists())
        if out and continued and not (file or ports) and (out / FLEET).exists():
            file = out / FLEET
        fleet = fleet_of(file, list(ports))
        if out and continued:
            check_continuation(out, fleet, fleet.host_named(host))
        spec = fit(fleet, config, overrides, out, resume)
        station = station_of(fleet, host, calibration_steps(fleet, spec), experiment_of(fleet, spec))
        run = cls(spec, station, out, continued, **options)
        check_processes(run.processes)
        if not run.timeout > 0:
            raise InputError(f"timeout: must be above 0, not {run.timeout}")
        return run

    @property
    def leads(self) -> bool:
        return self.station.host == self.station.fleet.hosts[0]

    def domain(self) -> FleetDomain:
        return FleetDomain.of(self.station.fleet, self.station.host)

    def open_folder(self) -> Path:
        """A new run needs all of this host's robots. One that goes on does without those that are away."""
        fleet, robots = self.station.fleet, self.station.fleet.robots_on(self.station.host)
        if not self.continued:
            require_answers(robots)
        folder = self.out or new_folder(self.spec.task.name)
        with self._writer(folder, self.continued):
            keep_fleet(folder, fleet)
            for robot in robots:  # This compiles the agent once, and finds a damaged file before anything moves.
                StateFile(state_file(folder, robot), self.spec, robot)
        return folder

    def _writer(self, folder: Path, resume: bool) -> ResultWriter:
        return ResultWriter(folder, self.spec, BODY, resume, self.station.fleet.gate)

    def describe(self, folder: Path, scratch: Path) -> list[Process]:
        spec = scratch / "spec.json"
        spec.write_text(self.spec.model_dump_json(), encoding="utf-8")
        leader = node_process("follower", "follower", {}, leads=True)
        if self.leads:
            parameters = {"spec": str(spec), "out": str(folder), "timeout": float(self.timeout)}
            leader = node_process("gate", "gate", parameters, leads=True)
        return [leader, *body_processes(self.station, scratch, self.stamped), *self._agents(folder, scratch, spec)]

    def _agents(self, folder: Path, scratch: Path, spec: Path) -> list[Process]:
        robots, file = list(self.station.calibrations), scratch / "agents.yaml"
        own = {
            f"/{robot_name(robot)}/odneat": {"ros__parameters": {"state_file": str(state_file(folder, robot))}}
            for robot in robots
        }
        file.write_text(json.dumps(own, ensure_ascii=False), encoding="utf-8")
        agents = hosts("agent", robots, {"spec": str(spec), "stamped": self.stamped}, self.processes)
        return [replace(agent, command=(*agent.command, "--params-file", str(file))) for agent in agents]

    def run(
        self,
        folder: Path,
        domain: Domain,
        progress: Callable[[Status], object] = len,
        log: Callable[[str], object] = to_stderr,
    ) -> Result | None:
        """The result, on the host that runs the gate. Raises KeyboardInterrupt if it was stopped early."""
        held = nullcontext() if self.leads else self._writer(folder, True)
        with held, TemporaryDirectory(prefix="odrace-") as name:
            supervisor = Supervisor(domain, Path(name), progress, log)
            if not supervisor.run(self.describe(folder, Path(name))).get("finished"):
                raise KeyboardInterrupt
        return Result(folder) if self.leads else None
