"""Which robots have a live node: joining, questions, timeouts and the end of a run. It knows nothing of odNEAT.

A node says `hello` while nobody talks to it. The body answers `join` with a briefing, and counts the node in once it is
`ready`. Make a Roster or a Member after the node's other topics: DDS announces endpoints in order, so this exchange
then shows that the others are connected too.
"""

import time
import uuid
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal

import msgpack
from pydantic import BaseModel
from rclpy.node import Node
from std_msgs.msg import UInt8MultiArray

from odrace_ros.errors import OdraceError
from odrace_ros.nodes.runtime import TICK, Every, Runtime
from odrace_ros.nodes.topics import ORDERS, REPLIES, BytesPublisher
from odrace_ros.settings import robot_name

HELLO_SECONDS = 0.2
SILENCE_SECONDS = 1.0
REINVITE_SECONDS = 2.0
LINGER_SECONDS = 4.0  # `ros2 launch` allows five.
PATIENCE = 300.0

Content = dict[str, Any]


class Note(BaseModel):
    version: Literal[1] = 1
    kind: Literal["hello", "join", "ready", "question", "answer", "goodbye"]
    member: str
    """Tells one life of a robot's node from the next."""
    run: str = ""
    """Tells one life of the body from the next."""
    number: int = 0
    content: Content = {}

    def to_bytes(self) -> bytes:
        return msgpack.packb(self.model_dump())


def read_note(message: UInt8MultiArray) -> Note | None:
    try:
        return Note.model_validate(msgpack.unpackb(message.data))
    except (ValueError, TypeError, msgpack.UnpackException):
        return None


class Roster:
    """The body's side. `briefing` gives what a robot's node needs to start, and `on_loss` hears of each timeout."""

    def __init__(
        self,
        runtime: Runtime,
        node: Node,
        robots: int,
        timeout: float,
        briefing: Callable[[int], Content],
        on_loss: Callable[[int], object] = int,
    ) -> None:
        self.live: dict[int, str] = {}
        self.timeouts = 0
        self._runtime, self._log, self._robots, self._timeout = runtime, node.get_logger(), robots, timeout
        self._briefing, self._on_loss, self._run = briefing, on_loss, uuid.uuid4().hex
        self._callers: dict[int, str] = {}
        self._invited: dict[str, float] = {}
        self._ready: dict[int, str] = {}
        self._question, self._asked, self._answers = 0, set[int](), dict[int, Content]()
        self._orders = [BytesPublisher(ORDERS, node, robot) for robot in range(robots)]
        for robot in range(robots):
            REPLIES.subscribe(node, partial(self._on_reply, robot), robot)

    def missing(self) -> str:
        return ", ".join(robot_name(robot) for robot in range(self._robots) if robot not in self.live)

    def _send(self, robot: int, member: str, kind: Any, content: Content | None = None) -> None:
        note = Note(kind=kind, member=member, run=self._run, number=self._question, content=content or {})
        self._orders[robot].publish(note.to_bytes())

    def _on_reply(self, robot: int, message: UInt8MultiArray) -> None:
        if (note := read_note(message)) is None:
            return
        if note.member == self.live.get(robot):
            if note.kind == "answer" and note.number == self._question and robot in self._asked:
                self._answers[robot] = note.content
                self._asked.remove(robot)
        elif note.kind == "hello":
            self._callers[robot] = note.member
        elif note.kind == "ready" and note.run == self._run:
            self._ready[robot] = note.member

    def admit(self) -> None:
        """Between cycles: invite the nodes that call, and count in those that are ready. It never waits."""
        while self._ready:
            robot, member = self._ready.popitem()
            if self.live.setdefault(robot, member) == member and self.timeouts:
                self._log.info(f"{robot_name(robot)} has rejoined")
        while self._callers:
            robot, member = self._callers.popitem()
            if robot not in self.live and time.monotonic() >= self._invited.get(member, 0):
                self._send(robot, member, "join", self._briefing(robot))
                self._invited[member] = time.monotonic() + REINVITE_SECONDS

    def gather(self, least: int | None = None) -> None:
        """Wait for the nodes of all robots, or of so many, unless interrupted."""
        reminder = Every(15.0)
        reminder.postpone()

        def enough() -> bool:
            self.admit()
            if reminder():
                self._log.warning(f"waiting for the nodes of {self.missing()}")
            return len(self.live) >= (least or self._robots) or self._runtime.interrupted

        if not self._runtime.spin_until(enough, PATIENCE):
            raise OdraceError(f"no node has come for {self.missing()} in {PATIENCE:g} s")

    def wait_for(self, *debts: set[int]) -> None:
        """Spin until callbacks have emptied these sets of robots. A robot that stays in one is lost."""
        waited, last = 0.0, time.monotonic()
        while any(debts):
            self._runtime.spin_once()
            now = time.monotonic()
            waited, last = waited + min(now - last, 4 * TICK), now  # Time that we were suspended does not count.
            if waited > min(SILENCE_SECONDS, self._timeout):
                patience = min(self._timeout, LINGER_SECONDS) if self._runtime.interrupted else self._timeout
                for robot in set().union(*debts):
                    if waited > patience or robot in self._callers:  # Its successor is calling already.
                        self._lose(robot, debts)

    def _lose(self, robot: int, debts: Iterable[set[int]]) -> None:
        for debt in debts:
            debt.discard(robot)
        del self.live[robot]
        self.timeouts += 1
        self._log.warning(f"{robot_name(robot)} does not answer. It stands still until its node returns")
        self._on_loss(robot)

    def ask(self, question: Content, robots: Iterable[int] | None = None) -> dict[int, Content]:
        """The answers of the live nodes."""
        self._question += 1
        self._asked, self._answers = self.live.keys() & (self.live if robots is None else robots), {}
        for robot in self._asked:
            self._send(robot, self.live[robot], "question", question)
        self.wait_for(self._asked)
        return self._answers

    def dismiss(self) -> None:
        for robot, member in (self._callers | self._ready | self.live).items():
            self._send(robot, member, "goodbye")
        self._runtime.spin_until(lambda: False, 2 * TICK)  # For the notes to leave.


class Member:
    """A robot's side. `join` is called with the briefing, once for each body; `answer` with each question."""

    def __init__(
        self, runtime: Runtime, node: Node, join: Callable[[Content], object], answer: Callable[[Content], Content]
    ) -> None:
        self.run, self.dismissed = "", False
        self._join, self._answer, self._name = join, answer, uuid.uuid4().hex
        self._hello, self._silence = Every(HELLO_SECONDS), 0.0
        self._replies = BytesPublisher(REPLIES, node)
        ORDERS.subscribe(node, self._on_order)
        runtime.chores.append(self._call)

    def _send(self, kind: Any, number: int = 0, content: Content | None = None) -> None:
        note = Note(kind=kind, member=self._name, run=self.run, number=number, content=content or {})
        self._replies.publish(note.to_bytes())

    def _call(self) -> None:
        if time.monotonic() >= self._silence and self._hello():
            self._send("hello")

    def _on_order(self, message: UInt8MultiArray) -> None:
        if (note := read_note(message)) is None or note.member != self._name:
            return
        if note.kind == "join":
            if note.run != self.run:  # A node that was merely slow keeps what it has.
                self._join(note.content)
                self.run = note.run
            self._send("ready")
        elif note.kind == "question" and note.run == self.run:
            self._send("answer", note.number, self._answer(note.content))
        elif note.kind == "goodbye":
            self.dismissed = True
        self._silence = time.monotonic() + SILENCE_SECONDS


def serve(runtime: Runtime, members: list[Member]) -> None:
    """Spin until the body says goodbye. Ctrl-C reaches all processes at once, so stay for its last question."""
    runtime.spin_until(lambda: runtime.interrupted or all(member.dismissed for member in members))
    runtime.spin_until(lambda: all(member.dismissed or not member.run for member in members), LINGER_SECONDS)
