"""Controller files: a robot's population as JSON, with the genome to run marked."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from odrace_ros.errors import InputError
from odrace_ros.files import read_json
from odrace_ros.settings.evolution import Network
from odrace_ros.validation import Model, validate

MAX_BYTES = 16 << 20
BEST = "controller.json"


class Controller(Model):
    format: Literal["odrace-controller"] = "odrace-controller"
    version: Literal[1] = 1
    task: str
    anatomy: str
    network: Network
    chosen: int
    """The index in `members` of the genome to run."""
    members: list[dict[str, Any]] = Field(min_length=1)
    """Each with its `fitness`, `samples` and `genes`."""

    @model_validator(mode="after")
    def _has_the_chosen_genome(self) -> "Controller":
        if not 0 <= self.chosen < len(self.members) or "genes" not in self.best:
            raise ValueError("`chosen` names no genome of `members`")
        return self

    @property
    def best(self) -> dict[str, Any]:
        return self.members[self.chosen]

    def alone(self) -> "Controller":
        return self.model_copy(update={"chosen": 0, "members": [self.best]})


def read_controller(path: Path) -> Controller:
    """The chosen genome of a controller file, a population file or a result folder."""
    file = path / BEST if path.is_dir() else path
    content = read_json(file, MAX_BYTES)
    if not isinstance(content, dict) or content.get("format") != "odrace-controller":
        raise InputError(f"{file} is not a controller file; a result folder has one, named {BEST}")
    return validate(Controller, content, file).alone()
