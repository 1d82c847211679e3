"""ros2 launch odrace_ros epuck.launch.py fleet:=fleet.yaml hours:=8 out:=monday"""

from functools import partial
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchContext, LaunchDescription
from odrace_ros.fleet.file import fleet_of
from odrace_ros.nodes.fleet_domain import FleetDomain
from odrace_ros.swarm.launching import EXPERIMENT_ARGUMENTS, experiment_in, launch_actions
from odrace_ros.swarm.physical import FleetRun, body_processes, station_of
from odrace_ros.validation import Model, validate


class Options(Model):
    fleet: str | None = None
    """The fleet file."""
    ports: str = ""
    """In place of a fleet file: each robot's port, with spaces between."""
    host: str | None = None
    """Which of the fleet's hosts this is; by default this computer's name."""
    agents: bool = True
    """With false, only the bridge starts, and cmd_vel is yours."""
    stamped: bool = True
    """Whether cmd_vel is a TwistStamped or a Twist."""


ARGUMENTS = {name: field.description for name, field in Options.model_fields.items()} | EXPERIMENT_ARGUMENTS


def fleet(context: LaunchContext) -> list[Any]:
    given = {name: value for name in ARGUMENTS if (value := context.launch_configurations[name])}
    options = validate(Options, {name: given[name] for name in given.keys() & Options.model_fields.keys()})
    ports, stamped = options.ports.split(), options.stamped
    if not options.agents:
        station = station_of(fleet_of(options.fleet, ports), options.host)
        domain = FleetDomain.of(station.fleet, station.host)
        return launch_actions(domain, partial(body_processes, station, stamped=stamped))
    run = FleetRun.plan(*experiment_in(given), file=options.fleet, ports=ports, host=options.host, stamped=stamped)
    return launch_actions(run.domain(), partial(run.describe, run.open_folder()))


def generate_launch_description() -> LaunchDescription:
    arguments = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in ARGUMENTS.items()]
    return LaunchDescription([*arguments, OpaqueFunction(function=fleet)])
