"""Starting a swarm's processes, from the command line, from Python or from a launch file. Nothing here imports ROS."""

from odrace_ros.swarm.simulated import run_swarm

__all__ = ["run_swarm"]
