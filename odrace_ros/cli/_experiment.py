"""The options, the advice and the summary that `run` and `swarm` share."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from odrace_ros.cli._output import show
from odrace_ros.errors import InputError, OdraceError, explain

if TYPE_CHECKING:
    from odrace_ros.results.result import Result

Config = Annotated[
    str | None, typer.Argument(help="A settings file, or the name of a packaged one.", show_default=False)
]
Task = Annotated[
    str | None,
    typer.Option(
        help="phototaxis (the default), foraging, concurrent-foraging, navigation, aggregation, or a FILE.py."
    ),
]
Variant = Annotated[
    str | None,
    typer.Option(help="champion (default), odneat, racing, ppc-rem, ppc-norem, racing-ppc-rem, racing-ppc-norem."),
]
Robots = Annotated[int | None, typer.Option(help="The size of the swarm; 5 by default.")]
Hours = Annotated[float | None, typer.Option(help="Robot time; 1 by default.")]
Seed = Annotated[int | None, typer.Option(help="0 by default.")]
Controller = Annotated[
    str | None,
    typer.Option(help="Score a saved controller. With --set evolve=true, evolve onward from it.", metavar="FILE"),
]
Set = Annotated[list[str] | None, typer.Option("--set", help="Any setting, such as arena.size=4.", metavar="KEY=VALUE")]
Out = Annotated[
    Path | None, typer.Option(help="The result folder; by default a new one under results/.", metavar="DIR")
]
Resume = Annotated[bool, typer.Option("--resume", help="Continue the run in --out from its last checkpoint.")]


def overrides_of(assignments: list[str] | None, **options: Any) -> dict[str, Any]:
    """The settings that the command line gives, by dotted key."""
    from odrace_ros.settings.loading import parse_assignments

    given = {key: value for key, value in options.items() if value is not None}
    assigned = parse_assignments(assignments or [])
    for key in given.keys() & assigned.keys():
        raise InputError(f"--{key} and --set {key} are both given")
    return given | assigned


@contextmanager
def resumable(folder: Path, *words: str) -> Iterator[None]:
    """A run that is stopped or fails says how to continue it, with these words after `odrace`."""
    from odrace_ros.results.result import CHECKPOINT

    again = f"Continue with: odrace {shlex.join([*words, '--resume', '--out', str(folder)])}"
    try:
        yield
    except KeyboardInterrupt:
        print(f"odrace: stopped. {again}", file=sys.stderr)
        raise typer.Exit(130) from None
    except (OdraceError, OSError) as error:
        if isinstance(error, InputError) or not (folder / CHECKPOINT).exists():
            raise
        raise OdraceError(f"{explain(error).rstrip('.')}. {again}") from None


def show_result(as_json: bool, result: "Result") -> None:
    from odrace_ros.settings import CYCLES_PER_HOUR

    settings, manifest, facts = result.settings, result.manifest, result.summary
    score = "none" if facts["score"] is None else f"{facts['score']:,.1f} a robot-hour, over the last tenth"
    lines = {
        "score": score,
        "mean fitness": f"{facts['mean_fitness']:.4g}",
        **{key.replace("_", " "): f"{value:,}" for key, value in facts.items() if type(value) is int and value},
        "digest": facts["digest"],
        "result": result.folder,
    }
    variant = settings.variant if settings.evolving else "evolution off"
    title = (
        f"{Path(settings.task).stem}, {variant}, {settings.robots} robots, "
        f"{manifest.cycle / CYCLES_PER_HOUR:g} h, seed {settings.seed}, {manifest.gate} gate"
    )
    summary = "\n".join([title, *(f"  {name:<18} {value}" for name, value in lines.items())])
    show(as_json, facts | {"gate": manifest.gate, "finished": manifest.finished, "out": str(result.folder)}, summary)
