"""A process list as the actions of a ROS 2 launch file."""

import atexit
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from odrace_ros.errors import InputError
from odrace_ros.nodes.domain import Domain
from odrace_ros.nodes.options import BodyOptions
from odrace_ros.settings import Settings
from odrace_ros.settings.loading import parse_assignments
from odrace_ros.swarm.processes import Process, environment_of
from odrace_ros.swarm.supervisor import SAVING_SECONDS
from odrace_ros.validation import validate

SETTINGS = ("task", "variant", "robots", "hours", "seed", "controller")
EXPERIMENT_ARGUMENTS = {
    "config": "A settings file, or the name of a packaged one.",
    **{name: Settings.model_fields[name].description for name in SETTINGS},
    "set": "Other settings, as key=value with spaces between.",
    **{name: BodyOptions.model_fields[name].description for name in ("out", "resume")},
}


def experiment_in(given: Mapping[str, str]) -> tuple[str | None, dict[str, Any], Path | None, bool]:
    """The settings file, the overrides, the result folder and whether to resume, from a launch file's arguments."""
    overrides = parse_assignments(shlex.split(given.get("set", "")))
    for name in given.keys() & SETTINGS:
        if overrides.setdefault(name, given[name]) is not given[name]:
            raise InputError(f"{name} is given both by itself and in `set`")
    options = validate(BodyOptions, {name: given[name] for name in given.keys() & {"out", "resume"}})
    return given.get("config"), overrides, Path(options.out) if options.out else None, options.resume


def _on_exit(process: Process) -> Callable[[Any, Any], None]:
    def handle(event: Any, context: Any) -> None:
        if event.returncode:
            process.after_death()

    return handle


def launch_actions(domain: Domain, describe: Callable[[Path], Sequence[Process]]) -> list[Any]:
    """`describe` is given a scratch folder. That and the domain are held until the launch process ends."""
    from launch.actions import ExecuteProcess, LogInfo, Shutdown

    scratch = TemporaryDirectory(prefix="odrace-")
    atexit.register(scratch.cleanup)
    actions = [LogInfo(msg=domain.advice)]
    for process in describe(Path(scratch.name)):
        role: dict[str, Any] = {"respawn": process.revives, "respawn_delay": 2.0, "on_exit": _on_exit(process)}
        if process.leads:
            role = {"on_exit": Shutdown(reason="the run has ended"), "sigkill_timeout": str(SAVING_SECONDS)}
        environment = environment_of(domain)
        actions.append(ExecuteProcess(cmd=process.command, name=process.name, env=environment, output="screen", **role))
    return actions
