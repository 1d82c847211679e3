"""One settings model for YAML files, `--set`, ROS parameters and the reference page."""

from odrace_ros.settings.loading import flatten, load_settings
from odrace_ros.settings.model import CYCLES_PER_HOUR, MAX_ROBOTS, PERIOD, Settings, cycles_in, robot_name

__all__ = ["CYCLES_PER_HOUR", "MAX_ROBOTS", "PERIOD", "Settings", "cycles_in", "flatten", "load_settings", "robot_name"]
