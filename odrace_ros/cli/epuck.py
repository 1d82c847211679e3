"""`odrace epuck`: work with real robots, or emulate some."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from odrace_ros.cli import _fleet
from odrace_ros.cli._output import Json, show
from odrace_ros.errors import InputError, OdraceError

if TYPE_CHECKING:
    from firmware_bridge import Calibration
    from odrace_ros.fleet.file import Fleet

command = typer.Typer(help="Check, calibrate, stop or emulate e-pucks.", no_args_is_help=True, rich_markup_mode=None)


class Step(str, Enum):
    dark = "dark"
    light = "light"
    board = "board"


Port = Annotated[str, typer.Argument(metavar="PORT", help="A device such as /dev/rfcomm0, or a pyserial URL.")]
Name = Annotated[str | None, typer.Option(help="The name that the calibration is saved under. Default: the port.")]
Folder = Annotated[Path | None, typer.Option(help="Where calibrations are kept. Default: your config folder.")]
Cycles = Annotated[int, typer.Option(min=1, max=36000, help="How many 0.1 s cycles to measure for.")]
Wait = Annotated[int, typer.Option(min=0, max=600, help="Seconds to wait for the robot's first answer.")]

_INSTRUCTIONS = {
    Step.dark: "Switch the lamp off, and clear 10 cm around the robot.",
    Step.light: "Switch the lamp on, 25 cm from the robot, straight before one of its front sensors.",
    Step.board: "Put the two robots 25 cm apart, centre to centre, with nothing between them.",
}
_OWN_ID, _PEER_ID = 0, 1


@contextmanager
def _explained(port: str) -> Iterator[None]:
    from firmware_bridge import BridgeError

    try:
        yield
    except BridgeError as error:
        raise InputError(f"{port}: {error}") from None


@command.command()
def check(
    port: Port,
    fleet: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="With a tracker in it, the robot drives 8 cm ahead and turns, to verify it."),
    ] = None,
    host: _fleet.Host = None,
    name: Name = None,
    folder: Folder = None,
    cycles: Cycles = 50,
    wait: Wait = 6,
    as_json: Json = False,
) -> None:
    """Show the firmware, the sensors and the round-trip time. Exits with 1 unless the robot is fit to run."""
    from firmware_bridge import Calibration, Link, calibration_path, measure
    from odrace_ros.fleet.file import Robot, read_fleet
    from odrace_ros.fleet.ports import calibration_file

    whole = read_fleet(fleet) if fleet else None
    number = whole.robot_at(port, host) if whole else 0
    robot = whole.members[number] if whole else Robot.model_construct(port=port)
    port = robot.port
    path = calibration_path(name or port, folder) if name or folder else calibration_file(robot)
    with _explained(port), Link(port, patience=wait) as link:
        calibration = Calibration.load(path) if path.exists() else Calibration()
        facts = {"port": port, **measure.check(link, cycles), "calibrated": sorted(calibration.measured)}
    facts["onboard"] = calibration.onboard(facts["proximity"], facts["ambient"]).tolist()
    if whole and whole.tracker and not facts["battery_low"]:
        facts["tracker"] = _try_tracker(whole, number)
    show(as_json, facts, _describe(facts))
    if facts["battery_low"]:
        raise OdraceError("the battery is low; charge it")
    if not facts["holds_10_hz"]:
        raise OdraceError("10 Hz is not held; disable ModemManager, move nearer, or put fewer robots on one adapter")
    if faults := facts.get("tracker", {}).get("faults"):
        raise OdraceError("; ".join(faults))


def _try_tracker(fleet: "Fleet", robot: int) -> dict[str, Any]:
    from odrace_ros.bodies.availability import require

    require("epuck")
    from odrace_ros.nodes.fleet_domain import domain_of
    from odrace_ros.nodes.visitor import try_tracker, visit

    print("The robot now drives 8 cm ahead, and turns left.", file=sys.stderr)
    with visit("check", domain_of(fleet), fleet.is_local) as (runtime, node):
        return try_tracker(runtime, node, fleet, robot)


def _describe(facts: dict[str, Any]) -> str:
    volts, trip = facts["battery_volts"], facts["round_trip_ms"]
    state = {None: "not reported", True: "low", False: "good"}[facts["battery_low"]]
    rows = {
        "firmware": f"{facts['firmware']} ({facts['version']}), selector {facts['selector']}",
        "battery": state + (f", {volts:.2f} V" if volts is not None else ""),
        "proximity": " ".join(f"{count:4}" for count in facts["proximity"]),
        "ambient": " ".join(f"{count:4}" for count in facts["ambient"]),
        "calibrated": ", ".join(facts["calibrated"]) or "no; run `odrace epuck calibrate`",
        "round trip": f"{trip['median']:.1f} ms median, {trip['max']:.1f} ms at most",
        "10 Hz": f"{'held' if facts['holds_10_hz'] else 'NOT held'}: {facts['late_cycles']} of {facts['cycles']} "
        f"cycles late, {facts['errors']} errors",
    }
    if trial := facts.get("tracker"):
        rows["tracker"] = (
            f"{'WRONG' if trial['faults'] else 'agrees'}: scale {trial['scale']:.2f}, heading off by "
            f"{abs(trial['heading_error_degrees']):.0f} degrees, now at x = {trial['pose'][0]:.2f} m, "
            f"y = {trial['pose'][1]:.2f} m"
        )
    return "\n".join(f"{label:12}{text}" for label, text in rows.items())


@command.command()
def calibrate(
    port: Port,
    step: Annotated[list[Step] | None, typer.Option(help="Do only this step; may be repeated.")] = None,
    peer: Annotated[str | None, typer.Option(help="The port of a second robot. The board step needs it.")] = None,
    name: Name = None,
    folder: Folder = None,
    cycles: Cycles = 50,
    wait: Wait = 6,
    ready: Annotated[bool, typer.Option("--ready", help="The robot is in place for one --step: do not ask.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Measure again what is already saved.")] = False,
    as_json: Json = False,
) -> None:
    """Measure darkness, the lamp at 25 cm and the board's 25 cm threshold. Each step is saved once done."""
    from firmware_bridge import Calibration, Link, calibration_path, measure
    from odrace_ros.files import write_text

    steps = [each for each in Step if each in step] if step else [Step.dark, Step.light, *([Step.board] * bool(peer))]
    if Step.board in steps and not peer:
        raise InputError("the board step needs a second robot: give its port with --peer")
    if ready and len(steps) > 1:
        raise InputError("--ready takes one --step, since each needs another set-up")
    path = calibration_path(name or port, folder)
    with _explained(port), Link(port, patience=wait) as link:
        calibration = Calibration.load(path) if path.exists() else Calibration()
        assert link.identity
        firmware = link.identity.firmware.name
    if calibration.firmware not in (None, firmware):
        raise InputError(f"{path} is for a robot with {calibration.firmware}, not {firmware}; give another --name")
    calibration = calibration.model_copy(update={"firmware": firmware})
    _check_order(steps, calibration, path, force)
    path.parent.mkdir(parents=True, exist_ok=True)
    for each in steps:
        if not ready:
            _ask(each)
        calibration = _measure(each, calibration, port, peer, cycles, wait)
        write_text(path, calibration.model_dump_json(indent=2) + "\n")
    reach = measure.light_reach(calibration) if Step.light.value in calibration.measured else None
    summary = f"Saved {path}" + (f"\nThe robot sees the lamp from {100 * reach:.0f} cm." if reach else "")
    show(as_json, {"port": port, "path": str(path), "light_reach": reach, **calibration.model_dump()}, summary)


def _check_order(steps: list[Step], calibration: "Calibration", path: Path, force: bool) -> None:
    done = [step.value for step in steps if step.value in calibration.measured]
    if done and not force:
        raise InputError(f"{path} already holds {' and '.join(done)}; use --force to measure again, or pick a --step")
    if Step.light in steps and Step.dark not in steps and Step.dark.value not in calibration.measured:
        raise InputError("the light is measured against darkness: do --step dark first")


def _ask(step: Step) -> None:
    print(f"{_INSTRUCTIONS[step]} Then press Enter.", file=sys.stderr)
    if not sys.stdin.readline():
        raise InputError(f"the input ended before the {step.value} step; in a script, use --step {step.value} --ready")


def _measure(
    step: Step, calibration: "Calibration", port: str, peer: str | None, cycles: int, wait: int
) -> "Calibration":
    from firmware_bridge import Link, measure

    robots = [(port, _OWN_ID), (str(peer), _PEER_ID)] if step is Step.board else [(port, None)]
    with ExitStack() as stack, _explained(port):
        links = []
        for url, beacon_id in robots:
            with _explained(url):
                link = Link(url, beacon_id=beacon_id, beacon_power=calibration.board_power, patience=wait)
                links.append(stack.enter_context(link))
        readings = measure.collect(links, cycles)
        if step is Step.board:
            return measure.fit_board(calibration, readings, _PEER_ID)
        return (measure.fit_dark if step is Step.dark else measure.fit_light)(calibration, readings)


@command.command()
def stop(port: Port, wait: Wait = 6, as_json: Json = False) -> None:
    """Stop the wheels, whatever state the robot was left in. Succeeds only if the robot confirms it."""
    from firmware_bridge import stop_robot

    with _explained(f"{port} is NOT confirmed stopped"):
        stop_robot(port, wait)
    show(as_json, {"port": port, "stopped": True}, f"{port} has stopped.")


for verb in (_fleet.emulate, _fleet.emergency, _fleet.pause):
    command.command()(verb)
