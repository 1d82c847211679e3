"""`odrace mission`: plan an MPDA instance, and drive the vehicles over ROS 2."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from odrace_ros.cli._experiment import Out, Seed
from odrace_ros.cli._output import Json, show
from odrace_ros.cli.swarm import Gui, Speed, Timeout
from odrace_ros.errors import OdraceError

if TYPE_CHECKING:
    from odrace_ros.mission.record import MissionResult
    from odrace_ros.mission.spec import MissionSpec


def command(
    instance: Annotated[str, typer.Argument(help="A .yaml, .csv, .dat or .txt file, such as config/mission.yaml.")],
    body: Annotated[str, typer.Option(help="arena, gazebo, webots or epuck.")] = "arena",
    speed: Speed = None,
    gui: Gui = False,
    fleet: Annotated[Path | None, typer.Option(help="The fleet file, for --body epuck.", metavar="FILE")] = None,
    driver: Annotated[
        Path | None, typer.Option(help="Steer with this evolved phototaxis controller.", metavar="FILE")
    ] = None,
    solver: Annotated[
        str | None, typer.Option(help="de-eda-ls (the default), de-eda, eda, de-rand or de-best.")
    ] = None,
    evaluations: Annotated[int | None, typer.Option(help="Plans to try at the start; 200,000 by default.")] = None,
    seed: Seed = None,
    arena: Annotated[
        float | None, typer.Option(help="The arena's side in metres; 3, or the fleet's, by default.")
    ] = None,
    service_radius: Annotated[
        float | None, typer.Option(help="Vehicles work within so many metres of a task; 0.2 by default.")
    ] = None,
    out: Out = None,
    processes: Annotated[
        int | None, typer.Option(help="How many processes host the vehicles; by default one each, up to 8 vehicles.")
    ] = None,
    timeout: Timeout = 10.0,
    as_json: Json = False,
) -> None:
    """Plan an MPDA instance, and drive its vehicles over ROS 2."""
    given = {key: value for key, value in locals().items() if value is not None and key != "as_json"}
    from odrace_ros.swarm.mission import Mission, Request
    from odrace_ros.validation import validate

    mission = Mission(validate(Request, given))
    with mission.domain() as domain:
        folder = mission.open_folder()
        print(_introduction(mission.spec), domain.advice, sep="\n", file=sys.stderr)
        try:
            result = mission.run(folder, domain)
        except KeyboardInterrupt:
            kept = f" The mission so far is in {folder}" * any(folder.iterdir())
            print(f"odrace: stopped.{kept}", file=sys.stderr)
            raise typer.Exit(130) from None
    show(as_json, result.facts() | {"out": str(folder)}, _summary(result, folder))
    if result.failure:
        raise OdraceError(result.failure)


def _introduction(spec: "MissionSpec") -> str:
    scale = spec.scale
    scaled = f"One unit of the instance is {scale.metres:.4g} m, and one unit of its time {scale.seconds:.4g} s."
    sentences = [
        f"{len(spec.vehicles)} vehicles and {len(spec.tasks)} tasks in an arena of {spec.floor.arena.size:g} m.",
        scaled if scale != type(scale)() else "The instance is taken as it is, in metres and seconds.",
        f"A crew has {spec.max_crew} vehicles at most." * (spec.max_crew < len(spec.vehicles)),
        f"The driver makes {spec.cruise:.3f} m/s." * bool(spec.driver),
    ]
    return " ".join(filter(None, sentences))


def _summary(result: "MissionResult", folder: Path) -> str:
    facts = result.facts()
    predicted, makespan = facts["predicted_makespan"], facts["makespan"]
    lines = {
        "tasks done": f"{facts['tasks_done']} of {facts['tasks']}",
        "makespan": "none" if makespan is None else f"{makespan:.1f} s",
        "predicted": "none" if predicted is None else f"{predicted:.1f} s, by the first plan",
        "replans": facts["replans"],
        "result": folder,
    }
    title = f"{result.spec.name}, {result.body}, {result.spec.solver}, seed {result.spec.seed}"
    return "\n".join([title, *(f"  {name:<12} {value}" for name, value in lines.items())])
