"""The subscription to ir/rx, which leaves the topic for a moment in a flood.

Dropping packets is not enough: each still costs a callback, and `sensors` would queue behind them.
"""

import math
import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.subscription import Subscription

from odrace_ros.nodes.topics import Topic

DEAF_SECONDS = 1.0
RECONNECTING_SECONDS = 2.0


class Receiver:
    def __init__(self, node: Node, topic: Topic, receive: Callable[[bytes], object]) -> None:
        self.pauses = 0
        self._node, self._topic, self._receive = node, topic, receive
        self._flooded, self._deaf_until = 0, -math.inf
        self._subscription: Subscription | None = self._subscribe()

    def _subscribe(self) -> Subscription:
        return self._topic.subscribe(self._node, lambda message: self._receive(message.data.tobytes()))

    def may_miss_packets(self) -> bool:
        return self.pauses > 0 and time.monotonic() < self._deaf_until + RECONNECTING_SECONDS

    def regulate(self, flooded: int) -> None:
        """Between callbacks. `flooded` is the count of the packets that were dropped unread."""
        if self._subscription and flooded > self._flooded:
            self._node.destroy_subscription(self._subscription)
            self._subscription, self._deaf_until = None, time.monotonic() + DEAF_SECONDS
            self.pauses += 1
        elif not self._subscription and time.monotonic() >= self._deaf_until:
            self._subscription = self._subscribe()
        self._flooded = flooded
