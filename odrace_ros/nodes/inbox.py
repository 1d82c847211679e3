"""What arrives on ir/rx between two steps. Bad packets are dropped and counted, and a flood costs a bounded time."""

from collections import Counter

from odrace_ros.odneat.packets import BadPacket, Codec, Envelope, open_envelope

SPARE_ALLOWANCE = 100
BYTES_A_UNIT = 1 << 14


class Inbox:
    def __init__(self, codec: Codec, robot: int) -> None:
        self.dropped: Counter[str] = Counter()
        self.irregular = 0
        """The lock-step cycles in which the robot may not have heard just what the body sent."""
        self._codec, self._robot, self._robots = codec, robot, codec.settings.robots
        self._held: dict[tuple[int, int], Envelope] = {}
        self._counts: Counter[int] = Counter()
        self._last_taken: int | None = None
        self._allowance = self._full_allowance = 2 * self._robots + SPARE_ALLOWANCE

    def receive(self, data: bytes) -> None:
        """Past the cycle's allowance, packets are dropped unread."""
        self._allowance -= 1
        if self._allowance < 0:
            self.dropped["flood"] += 1
            return
        try:
            self._hold(open_envelope(data))
        except BadPacket as error:
            self.dropped[error.reason] += 1
            self._allowance -= len(data) // BYTES_A_UNIT

    def _hold(self, envelope: Envelope) -> None:
        self._codec.decode(envelope)
        if envelope.sender == self._robot or envelope.sender >= self._robots:
            raise BadPacket("unknown sender")
        key = envelope.sender, envelope.cycle
        if key in self._held or envelope.cycle == self._last_taken:
            self.irregular += self._held.get(key) != envelope
            raise BadPacket("repeated" if key in self._held else "out of turn")
        self._held[key] = envelope
        self._counts[envelope.cycle] += 1

    def is_complete(self, sent_in: int, expected: int) -> bool:
        """In a flood, the packets that are due may be among those dropped, so waiting is no use."""
        return self._counts[sent_in] >= expected or self._allowance < 0

    def take(self, sent_in: int, expected: int) -> list[Envelope]:
        """In lock-step: the packets of one cycle, in order of sender."""
        held = self.take_all()
        due = [envelope for envelope in held if envelope.cycle == sent_in]
        if len(due) < len(held):
            self.dropped["out of turn"] += len(held) - len(due)
        self.irregular += len(due) != expected
        self._last_taken = sent_in
        return due

    def take_all(self) -> list[Envelope]:
        """On the wall clock: whatever has come, in order of sender."""
        self._allowance = self._full_allowance
        held = [self._held[key] for key in sorted(self._held)]
        self._held.clear()
        self._counts.clear()
        return held
