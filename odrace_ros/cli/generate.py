"""`odrace generate`: a random MPDA instance."""

from pathlib import Path
from typing import Annotated

import typer

from odrace_ros.cli._output import Json, show
from odrace_ros.errors import InputError


def command(
    vehicles: Annotated[int, typer.Argument(help="How many vehicles.")],
    tasks: Annotated[int, typer.Argument(help="How many tasks.")],
    out: Annotated[Path, typer.Option(metavar="FILE.yaml", help="The new file to write.")],
    family: Annotated[str, typer.Option(help="mixed (unequal speeds), or lab (the ranges of DE-EDA's lab).")] = "mixed",
    seed: Annotated[int, typer.Option(help="The same seed gives the same instance.")] = 0,
    as_json: Json = False,
) -> None:
    """Write a random instance for `odrace plan`."""
    from odrace_ros.files import write_text
    from odrace_ros.mpda import generate
    from odrace_ros.mpda.instances import instance_text

    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{out}: the instance is written as YAML, so its name must end in .yaml")
    if out.exists():
        raise InputError(f"{out} exists; choose a new name")
    text = instance_text(generate(vehicles, tasks, seed, family))
    out.parent.mkdir(parents=True, exist_ok=True)
    write_text(out, text)
    facts = {"file": str(out), "vehicles": vehicles, "tasks": tasks}
    show(as_json, facts, f"Wrote {vehicles} vehicles and {tasks} tasks to {out}.")
