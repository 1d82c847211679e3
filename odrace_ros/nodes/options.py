"""The nodes' own parameters, beside the experiment's settings. Needs no ROS."""

from typing import Any, Literal

from pydantic import Field, field_validator

from odrace_ros.errors import InputError
from odrace_ros.simulation.spec import Spec
from odrace_ros.validation import Model

MAX_NODES = 200
"""The most robots in a swarm over ROS."""


class NodeOptions(Model):
    config: str = ""
    """A settings file, or the name of a packaged one. Other parameters, such as arena.size, go on top."""
    spec: str = ""
    """A file with the whole experiment, as a launcher writes it, in place of `config` and settings."""
    stamped: bool = True
    """Whether cmd_vel is a TwistStamped or a Twist."""


class BodyOptions(NodeOptions):
    body: Literal["arena", "gazebo", "webots"] = "arena"
    """What moves the robots."""
    out: str = ""
    """The result folder; by default a new one under results/."""
    resume: bool = False
    """Continue the run in `out` from its last checkpoint."""
    speed: float = Field(0.0, ge=0)
    """The most robot time for a second of wall time; 0 or `max` for no limit."""
    gui: bool = False
    """Open the simulator's window."""
    timeout: float = Field(10.0, gt=0)
    """The wall-clock seconds after which the swarm goes on without a node that does not answer."""

    @field_validator("speed", mode="before")
    @classmethod
    def _max_is_no_limit(cls, speed: Any) -> Any:
        return 0.0 if str(speed).lower() == "max" else speed

    def check(self, spec: Spec) -> None:
        if spec.settings.robots > MAX_NODES:
            raise InputError(f"robots: a swarm over ROS has {MAX_NODES} at most. `odrace run` takes more")
        if self.gui and self.body == "arena":
            raise InputError("gui: the arena has no window of its own. Watch it with `rviz2 -d config/swarm.rviz`")


class AgentOptions(NodeOptions):
    state_file: str = ""
    """Where a real robot's agent keeps its state. Without one, the body supplies the settings and the state."""
