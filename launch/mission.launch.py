"""ros2 launch odrace_ros mission.launch.py instance:=mission body:=gazebo speed:=1"""

from functools import partial
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction

from launch import LaunchContext, LaunchDescription
from odrace_ros.swarm.launching import launch_actions
from odrace_ros.swarm.mission import Mission, Request
from odrace_ros.validation import validate


def mission(context: LaunchContext) -> list[Any]:
    given = {name: value for name in Request.model_fields if (value := context.launch_configurations[name])}
    asked = Mission(validate(Request, given))
    return launch_actions(asked.domain(), partial(asked.describe, asked.open_folder()))


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=field.description)
        for name, field in Request.model_fields.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=mission)])
