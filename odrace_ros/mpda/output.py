"""A schedule as JSON, as a summary, and as a folder of files."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from odrace_ros.files import replacing, spreadsheet_cell, write_text
from odrace_ros.mpda.instances import VERSION, instance_text
from odrace_ros.mpda.schedule import Schedule
from odrace_ros.mpda.solver import Result

SUMMARY_VEHICLES = 20
SUMMARY_TASKS = 12


def facts(schedule: Schedule) -> dict[str, Any]:
    search = schedule if isinstance(schedule, Result) else None
    return {
        "version": VERSION,
        "makespan": schedule.makespan,
        "plan": schedule.plan,
        "finish_times": schedule.finish_times,
        "evaluations": search.evaluations if search else 1,
        "interrupted": bool(search and search.interrupted),
        "vehicles": [vehicle.name for vehicle in schedule.problem.vehicles],
        "tasks": [task.name for task in schedule.problem.tasks],
        "routes": schedule.routes,
        "crews": schedule.crews,
    }


def summary(schedule: Schedule) -> str:
    vehicles, tasks = schedule.problem.vehicles, schedule.problem.tasks
    if schedule.makespan is None:
        left = [task.name for task, time in zip(tasks, schedule.finish_times, strict=True) if time is None]
        lines = [f"Deadlock: the plan never finishes {_listed(left, ', ')}."]
    else:
        lines = [f"Makespan {schedule.makespan:.6g} for {len(vehicles)} vehicles and {len(tasks)} tasks."]
    if isinstance(schedule, Result):
        ending = ", until Ctrl-C" if schedule.interrupted else ""
        lines.append(f"{schedule.evaluations:,} evaluations in {schedule.seconds:.1f} s{ending}.")
    for vehicle, route in zip(vehicles[:SUMMARY_VEHICLES], schedule.routes, strict=False):
        lines.append(f"  {vehicle.name}: {_listed([tasks[task].name for task in route], ' > ') or 'idle'}")
    if len(vehicles) > SUMMARY_VEHICLES:
        lines.append(f"  and {len(vehicles) - SUMMARY_VEHICLES} more vehicles; --json and --out give them all")
    return "\n".join(lines)


def _listed(names: list[str], joint: str) -> str:
    more = len(names) - SUMMARY_TASKS
    return joint.join(names[:SUMMARY_TASKS]) + (f" and {more} more" if more > 0 else "")


def write_folder(folder: Path, schedule: Schedule) -> None:
    from odrace_ros.mpda import figures  # matplotlib is slow to import

    problem = schedule.problem
    write_text(folder / "plan.json", json.dumps(facts(schedule), allow_nan=False) + "\n")
    write_text(folder / "instance.yaml", instance_text(problem))
    work = [
        (vehicle.name, problem.tasks[visit.task].name, visit.arrival, visit.departure)
        for vehicle, visits in zip(problem.vehicles, schedule.visits, strict=True)
        for visit in visits
        if visit.works
    ]
    _write_csv(folder / "schedule.csv", ["vehicle", "task", "arrival", "finish"], work)
    pictures = {"routes": figures.route_map(schedule), "gantt": figures.gantt_chart(schedule)}
    if isinstance(schedule, Result):
        _write_csv(folder / "convergence.csv", ["evaluations", "makespan"], schedule.history)
        pictures["convergence"] = figures.convergence_curve(schedule)
    for name, figure in pictures.items():
        with replacing(folder / f"{name}.png") as file:
            figure.savefig(file, format="png")


def _write_csv(path: Path, header: list[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(spreadsheet_cell, row) for row in (header, *rows))
    write_text(path, text.getvalue())
