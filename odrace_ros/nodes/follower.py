"""The leading process on a host that does not run the gate. It shows the gate's status, and ends with the run."""

import json
from contextlib import suppress
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from odrace_ros.nodes.fleet_topics import STATUS
from odrace_ros.nodes.runtime import Runtime, run_process
from odrace_ros.nodes.supervision import post_status

SILENCE_SECONDS = 15.0


def follow_gate() -> None:
    news: list[dict[str, Any]] = []

    def note(message: String) -> None:
        with suppress(ValueError, AttributeError):
            if (status := json.loads(message.data)).get("version") == 1:
                news.append(status)

    with Runtime() as runtime:
        runtime.impatient = True
        node = runtime.add(Node("follower", start_parameter_services=False))
        STATUS.subscribe(node, note)
        status: dict[str, Any] = {}
        while "finished" not in status:
            if runtime.spin_until(lambda: news, SILENCE_SECONDS):
                post_status(status := news.pop(0))
            else:
                node.get_logger().warning("waiting for the gate, which runs on the host of epuck_0")


def main() -> None:
    run_process(follow_gate)


if __name__ == "__main__":
    main()
