"""ros2 launch odrace_ros swarm.launch.py task:=foraging robots:=3 set:='arena.size=2 noise.wheels=0'"""

import shlex
from functools import partial
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchContext, LaunchDescription
from odrace_ros.errors import InputError
from odrace_ros.nodes.domain import Domain
from odrace_ros.nodes.options import BodyOptions
from odrace_ros.results.resuming import prepare
from odrace_ros.results.writer import new_folder
from odrace_ros.settings import Settings
from odrace_ros.settings.loading import parse_assignments
from odrace_ros.swarm.launching import launch_actions
from odrace_ros.swarm.processes import swarm_processes
from odrace_ros.swarm.simulated import checked_options

SETTINGS = ("task", "variant", "robots", "hours", "seed", "controller")
OPTIONS = ("body", "speed", "gui", "timeout", "stamped", "out", "resume")
ARGUMENTS = {
    "config": "A settings file, or the name of a packaged one.",
    **{name: Settings.model_fields[name].description for name in SETTINGS},
    "set": "Other settings, as key=value with spaces between.",
    **{name: BodyOptions.model_fields[name].description for name in OPTIONS},
}


def swarm(context: LaunchContext) -> list[Any]:
    given = {name: value for name in ARGUMENTS if (value := context.launch_configurations[name])}
    overrides = parse_assignments(shlex.split(given.get("set", "")))
    for name in given.keys() & SETTINGS:
        if overrides.setdefault(name, given[name]) is not given[name]:
            raise InputError(f"{name} is given both by itself and in `set`")
    out = Path(given["out"]) if "out" in given else None
    resume = BodyOptions(resume=given.get("resume", False)).resume
    spec = prepare(given.get("config"), overrides, out, resume)
    options = checked_options(spec, **{"body": "arena"} | {name: given[name] for name in given.keys() & OPTIONS})
    domain = Domain()
    options = options.model_copy(update={"out": str(out or new_folder(spec.task.name))})
    return launch_actions(domain, partial(swarm_processes, spec, options))


def generate_launch_description() -> LaunchDescription:
    arguments = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in ARGUMENTS.items()]
    return LaunchDescription([*arguments, OpaqueFunction(function=swarm)])
