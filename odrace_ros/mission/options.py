"""The parameters of a mission's nodes."""

from odrace_ros.validation import Model


class MissionFile(Model):
    mission: str
    """A file with the whole mission, as a launcher writes it."""


class FleetFile(Model):
    fleet: str = ""
    """The fleet file, for a mission on real robots."""
