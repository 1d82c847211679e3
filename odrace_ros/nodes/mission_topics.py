"""A mission's topics, and the messages that standard types carry for it."""

from array import array
from typing import NamedTuple

import numpy as np
from std_msgs.msg import Float64MultiArray, Int32MultiArray, MultiArrayDimension, String

from odrace_ros.mission.pilot import Situation
from odrace_ros.nodes.topics import LATEST_TIME, Topic

VERSION = 1
VISIT_ORDER = Topic("visit_order", Int32MultiArray, depth=1, latched=True)
PLAN = Topic("/mpda/plan", String, depth=1, latched=True)
TASKS = Topic("/mpda/tasks", String, depth=1, latched=True)
POSES = Topic("/mpda/poses", Float64MultiArray, depth=1)
ADD_TASK = Topic("/mpda/add_task", String, depth=100)
MISSION_EVENTS = Topic("/mpda/events", String, depth=100, latched=True)

POSES_LABEL = f"v{VERSION}: time, plan, revision, then x, y, heading and duty for each vehicle"
ORDER_LABEL = f"v{VERSION}: plan "


class Cue(NamedTuple):
    """A cycle's message. Topics are not ordered against each other, so it names the order and tasks to go by."""

    plan: int
    revision: int
    situation: Situation

    def message(self) -> Float64MultiArray:
        time, poses, duties = self.situation
        data = array("d", [time, self.plan, self.revision, *np.column_stack([poses, duties]).ravel()])
        message = Float64MultiArray(data=data)
        message.layout.dim = [MultiArrayDimension(label=POSES_LABEL, size=len(data), stride=len(data))]
        return message

    @classmethod
    def read(cls, message: Float64MultiArray, vehicles: int) -> "Cue | None":
        data = np.array(message.data)
        if len(data) != 3 + 4 * vehicles or not np.isfinite(data).all() or not 0 <= data[0] < LATEST_TIME:
            return None
        rows = data[3:].reshape(vehicles, 4)
        return cls(int(data[1]), int(data[2]), Situation(float(data[0]), rows[:, :3], rows[:, 3]))


def order_message(plan: int, order: list[int]) -> Int32MultiArray:
    message = Int32MultiArray(data=order)
    message.layout.dim = [MultiArrayDimension(label=f"{ORDER_LABEL}{plan}", size=len(order), stride=len(order))]
    return message


def plan_number(message: Int32MultiArray) -> int | None:
    number = "".join(dimension.label for dimension in message.layout.dim).removeprefix(ORDER_LABEL)
    return int(number) if number.isdecimal() else None
