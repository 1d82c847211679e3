"""The verbs of `odrace epuck` that concern a whole fleet."""

import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

from odrace_ros.cli._output import Json, show
from odrace_ros.errors import InputError, unknown


class Gate(str, Enum):
    proximity = "proximity"
    range_bearing = "range_bearing"
    tracker = "tracker"


class Firmware(str, Enum):
    epuck2 = "epuck2"
    epuck1 = "epuck1"
    btcom = "btcom"


FleetFile = Annotated[str | None, typer.Option("--fleet", help="The fleet file of real e-pucks.", metavar="FILE")]
Host = Annotated[str | None, typer.Option(help="Which of the fleet's hosts this is; by default this computer's name.")]
Patience = Annotated[int, typer.Option(min=1, max=600, help="Seconds to wait for an answer.")]


def emulate(
    robots: Annotated[int, typer.Option(min=1, max=50)] = 5,
    folder: Annotated[Path, typer.Option(help="Where the ports and the fleet file appear.")] = Path("emulated"),
    gate: Annotated[Gate, typer.Option(help="The gate in the fleet file.")] = Gate.proximity,
    camera: Annotated[bool, typer.Option("--camera", help="Publish poses, as the tracker gate does anyway.")] = False,
    hosts: Annotated[int, typer.Option(min=1, help="Spread the robots over host_0, host_1 and so on.")] = 1,
    size: Annotated[float, typer.Option(help="The side of the arena, in metres.")] = 1.5,
    firmware: Firmware = Firmware.epuck2,
    latency: Annotated[float, typer.Option(max=10, help="Seconds added to a round trip, such as 0.03.")] = 0.0,
    loss: Annotated[float, typer.Option(help="The chance that a request or a reply loses bytes.")] = 0.0,
    disconnects_per_hour: float = 0.0,
    downtime: Annotated[float, typer.Option(help="Seconds that a disconnect or a battery swap lasts.")] = 2.0,
    reboots_per_hour: float = 0.0,
    battery_hours: Annotated[float | None, typer.Option(help="From full to flat; by default never.")] = None,
    swap_after: Annotated[float, typer.Option(help="Seconds until a flat battery is swapped.")] = 20.0,
    ambient_drift: Annotated[float, typer.Option(help="Counts by which the room brightens and dims again.")] = 0.0,
    drift_period: Annotated[float, typer.Option(help="Seconds that this takes.")] = 600.0,
    light_noise: Annotated[float, typer.Option(help="The deviation of an ambient reading, in counts.")] = 0.0,
    seconds: Annotated[float | None, typer.Option(min=0, help="How long to run; by default until Ctrl-C.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    as_json: Json = False,
) -> None:
    """Emulate e-pucks in an arena, on pseudo-terminals, to rehearse an experiment."""
    given = dict(locals())
    import signal

    from firmware_bridge import BridgeError, protocol
    from firmware_bridge.emulator import Build, Conditions
    from odrace_ros.bodies.availability import missing, require
    from odrace_ros.fleet.rehearsal import Rehearsal
    from odrace_ros.nodes.fleet_domain import FleetDomain
    from odrace_ros.validation import validate

    if camera or gate is Gate.tracker:
        require("epuck")
    conditions = validate(Conditions, {name: given[name] for name in Conditions.model_fields})
    rehearsal = Rehearsal(folder, robots, size, conditions, Build(getattr(protocol, firmware.name.upper())), seed)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        domain = stack.enter_context(FleetDomain(None, local=True))
        try:
            emulator = stack.enter_context(rehearsal.emulator)
        except BridgeError as error:
            raise InputError(str(error)) from None
        fleet = rehearsal.describe(gate.value, domain.id, camera, hosts)
        facts = {"ports": emulator.ports, "fleet": str(rehearsal.file), "domain": domain.id}
        advice = f"Run: odrace swarm --body epuck --fleet {folder / rehearsal.file.name}"
        show(as_json, facts, "\n".join([*emulator.ports, advice + " --host host_0" * (len(fleet.hosts) > 1)]))
        sys.stdout.flush()
        if missing("epuck"):
            emulator.wait(seconds)
        else:
            from odrace_ros.nodes.visitor import attend

            attend(rehearsal, fleet, math.inf if seconds is None else seconds)


@contextmanager
def _visit(name: str, file: str | None) -> Iterator[tuple[Any, Any, list[str]]]:
    """Yields ROS, a node, and the robots' names if there is a fleet file."""
    from odrace_ros.bodies.availability import require

    require("epuck")
    from odrace_ros.fleet.file import read_fleet
    from odrace_ros.nodes.fleet_domain import running_domain
    from odrace_ros.nodes.visitor import visit

    fleet = read_fleet(file) if file else None
    with visit(name, *running_domain(fleet)) as (runtime, node):
        yield runtime, node, list(fleet.robots if fleet else ())


def emergency(
    fleet: FleetFile = None,
    release: Annotated[bool, typer.Option("--release", help="Let the robots move again.")] = False,
    wait: Patience = 10,
    as_json: Json = False,
) -> None:
    """Stop a running swarm on all its hosts, until released. Succeeds only if the robots confirm it."""
    with _visit("emergency", fleet) as (runtime, node, names):
        from odrace_ros.nodes.emergency import StopOrder

        order = StopOrder(runtime, node, len(names), wait)
        robots = order.release() if release else order.stop()
    summary = f"{'Released' if release else 'Stopped'}: {', '.join(robots)}"
    show(as_json, {"stopped": not release, "robots": robots}, summary)


def pause(
    robot: Annotated[str | None, typer.Argument(help="Such as epuck_2; by default the whole experiment.")] = None,
    fleet: FleetFile = None,
    release: Annotated[bool, typer.Option("--release", help="End this pause.")] = False,
    wait: Patience = 10,
    as_json: Json = False,
) -> None:
    """Pause a robot of a running swarm, or all. Energy, age and races stand still."""
    from odrace_ros.fleet.file import MAX_ROBOTS
    from odrace_ros.settings import robot_name

    with _visit("pause", fleet) as (runtime, node, names):
        from odrace_ros.nodes.visitor import order_pause

        names = names or [*map(robot_name, range(MAX_ROBOTS))]
        if robot is not None and robot not in names:
            raise InputError(unknown("robot", robot, names))
        order_pause(runtime, node, robot, not release, wait)
    summary = f"{robot or 'The experiment'} is {'no longer ' * release}paused."
    show(as_json, {"robot": robot, "paused": not release}, summary)
