"""One robot's agent, driven from Python just as the fast loop drives it. Needs no ROS."""

import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from odrace_ros.compiled.records import Array, blanks
from odrace_ros.errors import InputError
from odrace_ros.files import replacing
from odrace_ros.odneat.agent import hear, rejoin, step
from odrace_ros.odneat.packets import Codec, Envelope, open_envelope
from odrace_ros.odneat.rules import MAX_SENSORS, Anatomy
from odrace_ros.odneat.state import AGENT
from odrace_ros.results.checkpoint import Checkpoint
from odrace_ros.settings import Settings
from odrace_ros.simulation.logbook import take_events, take_samples
from odrace_ros.simulation.spec import Spec, code_hash


def pack_state(agents: Array) -> bytes:
    return Checkpoint.of(0, {"agents": agents}).to_bytes()


def unpack_state(data: bytes, agents: Array) -> None:
    Checkpoint.from_bytes(data, "an agent's state").restore({"agents": agents})


def briefing_of(spec: Spec, agents: Array) -> dict[str, Any]:
    """All that a node needs to carry on as the one agent in `agents`. It is data only: the task's code stays here."""
    return {
        "code": code_hash(),
        "settings": spec.settings.model_dump(mode="json"),
        "anatomy": asdict(spec.anatomy),
        "task": spec.task.name,
        "state": pack_state(agents),
    }


class Brain:
    def __init__(self, codec: Codec, agents: Array) -> None:
        """`agents` is an array of one."""
        self.codec, self.agents, self.agent = codec, agents, agents[0]
        self.sensors = codec.anatomy.inputs - 1
        self._readings, self._outbox = np.zeros(MAX_SENSORS), self.agent.outbox
        # Views, since looking up a field of a record takes longer than a step.
        self._speed, self._turn, self._gripper, self._event_count = (
            agents[name] for name in ("speed", "turn", "gripper", "event_count")
        )
        self._rehearse()

    @classmethod
    def new(cls, spec: Spec, robot: int) -> "Brain":
        return cls(spec.new_codec(), spec.new_agents(range(robot, robot + 1)))

    @classmethod
    def briefed(cls, briefing: dict[str, Any]) -> "Brain":
        if briefing.get("code") != code_hash():
            raise InputError("the body runs another version of odrace than this node")
        agents = blanks(AGENT, 1)
        unpack_state(briefing["state"], agents)
        settings = Settings.model_validate(briefing["settings"])
        return cls(Codec(settings, Anatomy(**briefing["anatomy"]), briefing["task"]), agents)

    def _rehearse(self) -> None:
        """Compile or load the machine code now, on a copy, and not in the first cycle."""
        if not step.entry.signatures:  # type: ignore[attr-defined]
            copy = self.agents.copy()
            hear(copy[0], self.codec.decode(open_envelope(self.packet(0))))
            step(copy[0], self._readings, 0.0)
            take_events(copy[0], 0)
            take_samples(copy, 0)

    def think(self, heard: Iterable[Envelope], readings: Sequence[float], reward: float) -> tuple[float, float, bool]:
        """Returns v, ω and the gripper."""
        for envelope in heard:
            hear(self.agent, self.codec.decode(envelope))
        self._readings[: self.sensors] = readings
        step(self.agent, self._readings, reward)
        return self._speed.item(), self._turn.item(), self._gripper.item()

    def packet(self, cycle: int) -> bytes:
        return self.codec.encode(self._outbox, cycle)

    def events(self, cycle: int) -> list[tuple[Any, ...]]:
        """The rows of EVENT since the last call."""
        return take_events(self.agent, cycle).tolist() if self._event_count.item() else []

    def sample(self, cycle: int) -> Array:
        return take_samples(self.agents, cycle)[0]


def owner_of(spec: Spec, robot: int) -> Array:
    return np.array([zlib.crc32(json.dumps(spec.conditions(), sort_keys=True).encode()), robot])


def as_state_file(state: bytes, owner: Array) -> bytes:
    """A state from `pack_state`, as a StateFile would have saved it."""
    checkpoint = Checkpoint.from_bytes(state, "an agent's state")
    checkpoint.columns |= Checkpoint.of(0, {"owner": owner}).columns
    return checkpoint.to_bytes()


class StateFile:
    """A real robot's own checkpoint. One that exists is continued, and one of another experiment is refused."""

    def __init__(self, path: Path, spec: Spec, robot: int) -> None:
        self._path, self._owner = path, owner_of(spec, robot)
        self.brain = Brain.new(spec, robot)
        if path.exists():
            checkpoint, owner = Checkpoint.from_bytes(path.read_bytes(), path), np.zeros_like(self._owner)
            checkpoint.restore({"owner": owner})
            if (owner != self._owner).any():
                raise InputError(f"{path} holds the state of another robot, or of an experiment with other settings")
            checkpoint.restore({"agents": self.brain.agents})
            rejoin(self.brain.agent)
        path.parent.mkdir(parents=True, exist_ok=True)
        self.save()

    def save(self) -> None:
        state = {"agents": self.brain.agents, "owner": self._owner}
        with replacing(self._path) as file:
            file.write(Checkpoint.of(int(self.brain.agent.cycle), state).to_bytes())
