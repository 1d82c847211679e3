"""The gate: packets from ir/tx go to the ir/rx of the robots that hear their sender, one cycle later."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from rclpy.node import Node
from std_msgs.msg import UInt8MultiArray

from odrace_ros.nodes.topics import IR_RX, IR_TX, BytesPublisher
from odrace_ros.odneat.packets import BadPacket, open_envelope


class Relay:
    """In lock-step each robot sends one packet a cycle, if only an empty one. `owing` have yet to send theirs."""

    def __init__(self, node: Node, robots: int) -> None:
        self.in_flight: dict[int, bytes] = {}
        self.owing: set[int] = set()
        self.dropped: Counter[str] = Counter()
        self.delivered = 0
        self._cycle = -1
        self._receivers = [BytesPublisher(IR_RX, node, robot) for robot in range(robots)]
        for robot in range(robots):
            IR_TX.subscribe(node, partial(self._on_packet, robot), robot)

    def deliver(self, cycle: int, robots: Iterable[int], contacts: Sequence[Sequence[int]]) -> dict[int, int]:
        """Hand these robots the last cycle's packets, and expect their next. Returns how many each one got."""
        counts = {}
        for robot in robots:
            packets = [self.in_flight[sender] for sender in contacts[robot] if sender in self.in_flight]
            for packet in packets:
                self._receivers[robot].publish(packet)
            counts[robot] = len(packets)
        self.delivered += sum(counts.values())
        self.in_flight, self._cycle = {}, cycle
        self.owing.update(counts)
        return counts

    def _on_packet(self, robot: int, message: UInt8MultiArray) -> None:
        data = message.data.tobytes()
        try:
            envelope = open_envelope(data)
            if robot not in self.owing or (envelope.sender, envelope.cycle) != (robot, self._cycle):
                raise BadPacket("out of turn")
        except BadPacket as error:
            self.dropped[error.reason] += 1
            return
        self.owing.remove(robot)
        if envelope.broadcast or envelope.handshake:
            self.in_flight[robot] = data
