"""Multi-point dynamic aggregation: which vehicle goes to which growing task, and in what order. No ROS."""

from odrace_ros.mpda.budget import Stop
from odrace_ros.mpda.generator import generate
from odrace_ros.mpda.instances import read_instance, read_plan
from odrace_ros.mpda.problem import Problem, Task, Unfinishable, Vehicle
from odrace_ros.mpda.schedule import Schedule, Visit, score
from odrace_ros.mpda.solver import SOLVERS, Result, prepare, solve
from odrace_ros.mpda.state import demand_after, demand_of

__all__ = [
    "SOLVERS",
    "Problem",
    "Result",
    "Schedule",
    "Stop",
    "Task",
    "Unfinishable",
    "Vehicle",
    "Visit",
    "demand_after",
    "demand_of",
    "generate",
    "prepare",
    "read_instance",
    "read_plan",
    "score",
    "solve",
]
