"""Reading a result folder."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TextIO

from pydantic import BaseModel, ValidationError

from odrace_ros.errors import InputError
from odrace_ros.results.checkpoint import Checkpoint
from odrace_ros.results.journal import open_journal
from odrace_ros.results.recording import RECORDING, Frame, read_frames
from odrace_ros.results.tables import EVENTS, SERIES
from odrace_ros.simulation.controllers import BEST, Controller, read_controller
from odrace_ros.simulation.spec import Spec

if TYPE_CHECKING:
    import pandas

MANIFEST, CHECKPOINT = "run.json", "checkpoint.msgpack.gz"


class Manifest(BaseModel):
    format: Literal["odrace-result"] = "odrace-result"
    version: Literal[1] = 1
    odrace: str
    code: list[str]
    """The hash of each version of the code that ran a part of it."""
    key: str
    body: str
    """`fast` for the simulator of `odrace run`."""
    gate: str
    repeatable: bool
    """Whether the fast simulator, with this code and spec, goes through the very same run."""
    started: str
    finished: bool = False
    cycle: int = 0
    journals: dict[str, int] = {}
    summary: dict[str, Any] = {}
    spec: Spec


class Result:
    """The keys of `summary` are attributes too: `score`, `score_by_hour`, `mean_fitness`, `digest` and so on."""

    def __init__(self, folder: str | Path, keeping: object = None) -> None:
        """`keeping` is held for as long as the result: a temporary folder, say."""
        self.folder, self._keeping = Path(folder), keeping
        try:
            self.manifest = Manifest.model_validate_json((self.folder / MANIFEST).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(f"{folder} is not a result folder: it has no {MANIFEST}") from None
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise InputError(
                f"{self.folder / MANIFEST} is damaged or of a later odrace: {place} {fault['msg']}"
            ) from None
        self.spec, self.settings, self.summary = self.manifest.spec, self.manifest.spec.settings, self.manifest.summary

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("summary", {}):
            return self.summary[name]
        raise AttributeError(name)

    def __repr__(self) -> str:
        return f"Result({str(self.folder)!r}, score={self.summary.get('score')})"

    def journal(self, name: str) -> TextIO:
        if not self.manifest.journals.get(name):
            raise InputError(f"{self.folder} has no {name} yet")
        return open_journal(self.folder / name, self.manifest.journals[name])

    def _table(self, name: str) -> "pandas.DataFrame":
        import pandas

        return pandas.read_csv(self.journal(name))

    @cached_property
    def series(self) -> "pandas.DataFrame":
        return self._table(SERIES)

    @cached_property
    def events(self) -> "pandas.DataFrame":
        return self._table(EVENTS)

    @property
    def controller(self) -> Controller:
        return read_controller(self.folder / BEST)

    def frames(self) -> Iterator[Frame]:
        return read_frames(self.journal(RECORDING))

    def checkpoint(self) -> Checkpoint | None:
        path = self.folder / CHECKPOINT
        return Checkpoint.from_bytes(path.read_bytes(), path) if path.exists() else None
