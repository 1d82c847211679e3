"""The parameters of a mission's nodes."""

from odrace_ros.files import Model


class MissionFile(Model):
    mission: str
    """A file with the whole mission, as a launcher writes it."""
