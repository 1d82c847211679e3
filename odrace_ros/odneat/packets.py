"""Packets as versioned msgpack. Bytes from a peer become a record only once all of them have been checked."""

import zlib
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgpack
from pydantic import Field, ValidationError

from odrace_ros.compiled.records import Record, blank
from odrace_ros.odneat.genes import Strict, genes_of, genome_from
from odrace_ros.odneat.rules import Anatomy
from odrace_ros.odneat.state import ACCEPT, CLONES, OFFER, PACKET, SILENT
from odrace_ros.settings import MAX_ROBOTS, Settings
from odrace_ros.settings.evolution import MAX_POPULATION, VARIANTS

VERSION = 1
MAX_BYTES = 1 << 20  # A full population of the largest genomes takes 0.7 MB.
STAGES = {"offer": OFFER, "accept": ACCEPT, "clones": CLONES}
STAGE_NAMES = {stage: name for name, stage in STAGES.items()}
ROUNDING = 1e-6  # A running mean may stray past its samples by a few bits.
MAX_RATE = 1e15  # A rate has no natural bound, but a false claim only buys a short trial.

Robot = Annotated[int, Field(ge=0, lt=MAX_ROBOTS)]
Count = Annotated[int, Field(ge=0, lt=2**53)]


class BadPacket(ValueError):
    """The peer's fault, not ours: count it under its `reason`, and carry on."""

    def __init__(self, reason: str, detail: object = "") -> None:
        super().__init__(f"{reason} {detail}".strip())
        self.reason = reason


class Parcel(Strict):
    fitness: float
    samples: Count
    genes: bytes
    """Packed on its own, so that a genome that comes again is neither packed nor checked again."""


class Handshake(Strict):
    stage: Literal["offer", "accept", "clones"]
    id: Count
    criterion: float
    addressee: Robot = 0
    clones: list[Parcel] = Field([], max_length=MAX_POPULATION)


class Envelope(Strict):
    version: int
    experiment: int
    sender: Robot
    cycle: Count
    """Of the sender's body."""
    energy: float = 0.0
    step: float = Field(1.0, ge=0)
    slumped: bool = False
    broadcast: Parcel | None = None
    handshake: Handshake | None = None


def open_envelope(data: bytes) -> Envelope:
    """Enough for a body to route a packet; the genes stay packed."""
    if len(data) > MAX_BYTES:
        raise BadPacket("oversized")
    try:
        content = msgpack.unpackb(data)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise BadPacket("unreadable", error) from None
    if isinstance(content, dict) and content.get("version") != VERSION:
        raise BadPacket("another version")
    try:
        return Envelope.model_validate(content)
    except ValidationError as error:
        raise BadPacket("malformed", error.errors()[0]["loc"]) from None


class Codec:
    """Packets of one experiment. Those of another task, layout or kind of fitness are refused."""

    def __init__(self, settings: Settings, anatomy: Anatomy, task_name: str) -> None:
        self.anatomy, self.settings = anatomy, settings
        self.experiment = zlib.crc32(f"{task_name}/{anatomy.name}/{settings.variant}".encode())
        energies = (-ROUNDING * settings.odneat.max_energy, (1 + ROUNDING) * settings.odneat.max_energy)
        self._fitness_range = (-MAX_RATE, MAX_RATE) if VARIANTS[settings.variant].champion else energies
        self._packet = blank(PACKET)
        self._last_sent: tuple[int, bytes] = (0, b"")
        self._genome = lru_cache(maxsize=128)(self._read_genome)

    def encode(self, packet: Record, cycle: int) -> bytes:
        """A packet with nothing to say is still an envelope, so that lock-step has one message to wait for."""
        content: dict[str, Any] = {
            "version": VERSION,
            "experiment": self.experiment,
            "sender": int(packet["sender"]),
            "cycle": cycle,
        }
        if packet["has_genome"]:
            content |= {name: packet[name].item() for name in ("energy", "step", "slumped")}
            content["broadcast"] = self._parcel(packet["broadcast"])
        if stage := int(packet["stage"]):
            handshake = {
                "stage": STAGE_NAMES[stage],
                "id": int(packet["handshake"]),
                "criterion": float(packet["criterion"]),
            }
            if stage != OFFER:
                handshake["addressee"] = int(packet["addressee"])
            if stage == CLONES:
                handshake["clones"] = [self._parcel(clone) for clone in packet["clones"][: packet["clone_count"]]]
            content["handshake"] = handshake
        return msgpack.packb(content)

    def _parcel(self, scored: Record) -> dict[str, Any]:
        genome = scored["genome"]
        if self._last_sent[0] != genome["id"]:
            self._last_sent = int(genome["id"]), msgpack.packb(genes_of(genome))
        return {"fitness": float(scored["fitness"]), "samples": int(scored["samples"]), "genes": self._last_sent[1]}

    def decode(self, envelope: Envelope) -> Record:
        """The packet for `hear`, valid until the next call. Raises BadPacket."""
        if envelope.experiment != self.experiment:
            raise BadPacket("another experiment")
        packet, handshake = self._packet, envelope.handshake
        packet["sender"], packet["has_genome"] = envelope.sender, envelope.broadcast is not None
        packet["stage"] = STAGES[handshake.stage] if handshake else SILENT
        if envelope.broadcast:
            packet["energy"] = self._possible(envelope.energy)
            packet["step"], packet["slumped"] = envelope.step, envelope.slumped
            self._unpack(envelope.broadcast, packet["broadcast"])
        if handshake:
            packet["addressee"], packet["handshake"] = handshake.addressee, handshake.id
            packet["criterion"], packet["clone_count"] = self._possible(handshake.criterion), len(handshake.clones)
            for number, clone in enumerate(handshake.clones):
                self._unpack(clone, packet["clones"][number])
        return packet

    def _possible(self, fitness: float) -> float:
        if not self._fitness_range[0] <= fitness <= self._fitness_range[1]:
            raise BadPacket("impossible fitness", fitness)
        return fitness

    def _unpack(self, parcel: Parcel, scored: Record) -> None:
        scored["fitness"], scored["samples"] = self._possible(parcel.fitness), parcel.samples
        scored["genome"] = self._genome(parcel.genes)

    def _read_genome(self, genes: bytes) -> Record:
        try:
            return genome_from(msgpack.unpackb(genes), self.anatomy, self.settings.network.max_weight)
        except (ValueError, TypeError, msgpack.UnpackException) as error:
            raise BadPacket("invalid genome", error) from None
