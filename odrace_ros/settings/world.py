"""The settings of the arena, the robots in it, and what befalls them."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from odrace_ros.settings.evolution import Probability
from odrace_ros.validation import Model

Index = Annotated[int, Field(ge=0)]
Gain = Annotated[float, Field(ge=0, le=1)]


class Arena(Model):
    size: float = Field(3.0, ge=0.2, le=200)
    """The side of the square, in metres."""


class Robot(Model):
    radius: float = Field(0.0375, ge=0.02, le=0.1)
    """In metres."""
    axle: float = Field(0.075, ge=0.04, le=0.2)
    """Metres between the wheels that a controller drives. Other bodies reproduce the motion with their own wheels."""
    top_speed: float = Field(0.13, gt=0, le=0.3)
    """Of a wheel, in metres a second."""
    layout: Literal["paper", "onboard"] = "paper"
    """The paper's 25 cm sensors, or the 6 cm proximity and ambient light of a stock e-puck."""


class Noise(Model):
    sensors: float = Field(0.05, ge=0, le=1)
    """Sensor noise is Gaussian, cut off at two deviations, which come to this share."""
    sensor_scale: Literal["saturation", "reading"] = "saturation"
    """What that is a share of: the sensor's full scale, as in the paper, or its reading."""
    wheels: float = Field(0.05, ge=0, le=1)
    """The deviation of wheel noise, as a share of the speed."""


class Infrared(Model):
    range: float = Field(0.25, ge=0, le=300)
    """Metres, centre to centre, within which robots hear each other."""
    loss: Probability = 0.0
    """The share of packets that are lost."""
    gate: Literal["range", "proximity"] = "range"
    """Who hears whom: by true range, or as far as stock proximity sensors can tell."""
    close: Gain = 0.15
    """Proximity gate: a reading above this is something close."""
    onset: int = Field(1, ge=0, le=100)
    """Proximity gate: two robots must begin to sense something within this many cycles of each other."""
    agreement: Gain = 0.2
    """Proximity gate: their readings may differ by this much."""
    hold: int = Field(10, ge=1, le=10**6)
    """Proximity gate: a contact lasts this many cycles at most."""


class Change(Model):
    hour: float = Field(ge=0, le=1e6)
    """When it happens, in robot time."""
    robots: list[Index] | None = None
    """To whom; all by default."""
    dead_sensors: list[Index] | None = None
    """These inputs read zero from now on, and all others work."""
    wheels: tuple[Gain, Gain] | None = None
    """The share of their speed that the left and right wheel keep."""
    swap_motors: bool | None = None
    """Each wheel gets the other's command."""
    present: bool | None = None
    """`false` takes robots out of the arena and freezes them; `true` puts them back."""
    parameters: dict[str, float] | None = None
    """New values for the task's parameters."""
    loss: Probability | None = None
    """A new value for `infrared.loss`."""

    @model_validator(mode="after")
    def _says_what_changes(self) -> "Change":
        if not self.model_dump(exclude={"hour", "robots"}, exclude_none=True):
            raise ValueError("this change changes nothing")
        if self.robots is not None and (self.parameters is not None or self.loss is not None):
            raise ValueError("`parameters` and `loss` hold for all robots; give them a change without `robots`")
        return self
