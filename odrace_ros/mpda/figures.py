"""A plan's route map, Gantt chart and convergence curve."""

from collections.abc import Sequence

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from odrace_ros.mpda.problem import Point
from odrace_ros.mpda.schedule import Schedule
from odrace_ros.mpda.solver import Result

# With more vehicles or tasks than this, their names would hide the picture.
MAX_LABELS = 40


def _axes(title: str, width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), dpi=120, layout="constrained")
    return figure, figure.add_subplot(title=title)


def _colour(number: int) -> tuple[float, ...]:
    return colormaps["tab10"](number % 10)


def _verdict(schedule: Schedule) -> str:
    return "deadlock" if schedule.makespan is None else f"makespan {schedule.makespan:.6g}"


def _mark(axes: Axes, points: Sequence[Point], **style: object) -> None:
    axes.scatter([point.x for point in points], [point.y for point in points], zorder=3, **style)  # type: ignore[arg-type]
    for point in points if len(points) <= MAX_LABELS else ():
        axes.annotate(point.name, (point.x, point.y), (6, 6), textcoords="offset points", size=8, parse_math=False)


def route_map(schedule: Schedule) -> Figure:
    problem = schedule.problem
    figure, axes = _axes(f"Routes, {_verdict(schedule)}", 8, 7)
    for number, (vehicle, visits) in enumerate(zip(problem.vehicles, schedule.visits, strict=True)):
        # Trips after a vehicle's last work lead nowhere.
        last = max((step + 1 for step, visit in enumerate(visits) if visit.works), default=0)
        stops = [vehicle, *(problem.tasks[visit.task] for visit in visits[:last])]
        # Earlier vehicles get wider lines, so that all who share a leg stay in sight.
        width = 3.5 - 2.7 * number / len(problem.vehicles)
        axes.plot([stop.x for stop in stops], [stop.y for stop in stops], color=_colour(number), linewidth=width)
    _mark(axes, problem.vehicles, marker="^", c=[_colour(k) for k in range(len(problem.vehicles))], label="start")
    _mark(axes, problem.tasks, c="white", edgecolors="black", s=70, label="task")
    axes.set(xlabel="x", ylabel="y", aspect="equal", adjustable="datalim")
    axes.legend()
    return figure


def gantt_chart(schedule: Schedule) -> Figure:
    vehicles, tasks = schedule.problem.vehicles, schedule.problem.tasks
    labelled = max(schedule.problem.shape) <= MAX_LABELS
    title = f"Work (bars) and travel (lines), {_verdict(schedule)}"
    figure, axes = _axes(title, 11, 1.5 + 0.4 * min(len(vehicles), MAX_LABELS))
    end = schedule.makespan or 1.1 * max((v.departure or v.arrival for row in schedule.visits for v in row), default=1)
    travel = []
    for row, visits in enumerate(schedule.visits):
        work = [(visit, (visit.departure or end) - visit.arrival) for visit in visits if visit.works]
        colours = [_colour(visit.task) for visit, _ in work]
        axes.broken_barh([(visit.arrival, length) for visit, length in work], (row - 0.4, 0.6), color=colours)
        travel += [[(0, row - 0.1), (visit.arrival, row - 0.1)] for visit, _ in work[-1:]]
        for visit, length in work if labelled else ():
            name = tasks[visit.task].name
            axes.text(visit.arrival + length / 2, row + 0.23, name, ha="center", va="top", size=6, parse_math=False)
    axes.add_collection(LineCollection(travel, colors="grey", linewidths=0.6, zorder=0))
    if labelled:
        axes.set_yticks(range(len(vehicles)), [vehicle.name for vehicle in vehicles], parse_math=False)
    axes.set(xlabel="time", ylabel="vehicle", xlim=(0, end or 1), ylim=(len(vehicles) - 0.3, -0.7))
    return figure


def convergence_curve(result: Result) -> Figure:
    figure, axes = _axes(f"Convergence, {_verdict(result)}", 7, 4.5)
    if result.history:
        evaluations, makespans = zip(*result.history, (result.evaluations, result.history[-1][1]), strict=True)
        axes.step(evaluations, makespans, where="post")
        axes.set(xscale="log", yscale="log" if makespans[0] > 10 * makespans[-1] else "linear")
    axes.set(xlabel="evaluations", ylabel="best makespan")
    return figure
