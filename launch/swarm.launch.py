"""ros2 launch odrace_ros swarm.launch.py task:=foraging robots:=3 set:='arena.size=2 noise.wheels=0'"""

from functools import partial
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchContext, LaunchDescription
from odrace_ros.folders import new_folder
from odrace_ros.nodes.domain import Domain
from odrace_ros.nodes.options import BodyOptions
from odrace_ros.results.resuming import prepare
from odrace_ros.swarm.launching import EXPERIMENT_ARGUMENTS, experiment_in, launch_actions
from odrace_ros.swarm.processes import swarm_processes
from odrace_ros.swarm.simulated import checked_options

OPTIONS = ("body", "speed", "gui", "timeout", "stamped")
ARGUMENTS = EXPERIMENT_ARGUMENTS | {name: BodyOptions.model_fields[name].description for name in OPTIONS}


def swarm(context: LaunchContext) -> list[Any]:
    given = {name: value for name in ARGUMENTS if (value := context.launch_configurations[name])}
    config, overrides, out, resume = experiment_in(given)
    spec = prepare(config, overrides, out, resume)
    options = checked_options(spec, **{"body": "arena"} | {name: given[name] for name in given.keys() & OPTIONS})
    domain = Domain()
    options = options.model_copy(update={"out": str(out or new_folder(spec.task.name)), "resume": resume})
    return launch_actions(domain, partial(swarm_processes, spec, options))


def generate_launch_description() -> LaunchDescription:
    arguments = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in ARGUMENTS.items()]
    return LaunchDescription([*arguments, OpaqueFunction(function=swarm)])
