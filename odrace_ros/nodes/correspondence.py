"""A roster for robots on the wall clock, which never waits for one of them."""

import time
from collections.abc import Callable

from rclpy.node import Node
from std_msgs.msg import UInt8MultiArray

from odrace_ros.nodes.roster import Content, Roster, read_note
from odrace_ros.nodes.runtime import Runtime


class Correspondence(Roster):
    """`on_answer` is called with each answer whenever it comes. Real robots' agents need no briefing."""

    def __init__(
        self, runtime: Runtime, node: Node, robots: int, timeout: float, on_answer: Callable[[int, Content], object]
    ) -> None:
        self._on_answer = on_answer
        self._silent_since: dict[int, float] = {}
        super().__init__(runtime, node, robots, timeout, briefing=lambda _: {})

    def _on_reply(self, robot: int, message: UInt8MultiArray) -> None:
        note = read_note(message)
        if note and note.kind == "answer" and note.run == self._run:
            self._silent_since.pop(robot, None)
            self._on_answer(robot, note.content)
        else:
            super()._on_reply(robot, message)

    def write(self, robot: int, question: Content) -> None:
        """A node is lost once it has left questions unanswered for too long."""
        if robot not in self.live:
            return
        now = time.monotonic()
        if now - self._silent_since.setdefault(robot, now) > self._timeout:
            del self._silent_since[robot]
            self._lose(robot, ())
        else:
            self._send(robot, self.live[robot], "question", question)
