"""A node's line on /diagnostics, once a second."""

from collections.abc import Callable, Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from odrace_ros.nodes.runtime import Every, Runtime
from odrace_ros.nodes.topics import DIAGNOSTICS

Health = tuple[str, Mapping[str, object]]
"""A warning, which is empty when all is well, and values to show."""


class Diagnostics:
    def __init__(self, runtime: Runtime, node: Node, hardware_id: str, health: Callable[[], Health]) -> None:
        self._node, self._hardware_id, self._health = node, hardware_id, health
        self._publisher, self._due = DIAGNOSTICS.publisher(node), Every(1.0)
        runtime.chores.append(self._publish)

    def _publish(self) -> None:
        if not self._due():
            return
        warning, values = self._health()
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if warning else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=warning or "OK",
            hardware_id=self._hardware_id,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)


def drop_counts(dropped: Mapping[str, int]) -> dict[str, int]:
    return {"packets dropped": sum(dropped.values())} | {f"dropped: {reason}": n for reason, n in dropped.items()}
