"""The text formats of Guanqiang Gao's benchmark instances: a key and its numbers on each line."""

from typing import Any

import numpy as np

from odrace_ros.compiled.records import Array
from odrace_ros.errors import InputError, unknown
from odrace_ros.mpda.problem import Problem, check_size

VEHICLE_KEYS = {"x": "rob_x", "y": "rob_y", "speed": "rob_vel", "ability": "rob_abi"}
EXPONENTIAL_KEYS = {"x": "tsk_x", "y": "tsk_y", "growth": "tsk_rat", "state": "tsk_state"}
LINEAR_KEYS = {"x": "task_x", "y": "task_y", "growth": "task_rate", "demand": "task_init_demand"}
START_DISTANCES = ("rob2tskDis", "rob2taskDisMat")
TASK_DISTANCES = ("tskDis", "taskDisMat")
THRESHOLD = "comp_threshold"
KEYS = {
    key.lower(): key
    for keys in (
        VEHICLE_KEYS.values(),
        EXPONENTIAL_KEYS.values(),
        LINEAR_KEYS.values(),
        START_DISTANCES,
        TASK_DISTANCES,
    )
    for key in (*keys, "robNum", "taskNum", THRESHOLD)
} | {"comp_threhold": THRESHOLD}  # So spelt in the exponential files.


def parse_published(text: str, origin: object) -> tuple[dict[str, Any], dict[str, Array]]:
    """The content as our YAML would hold it, and the file's distance matrices."""
    lines = _keyed_lines(text, origin)

    def numbers(key: str, count: float) -> list[float]:
        if key not in lines:
            raise InputError(f"{origin}: the line '{key}' is missing")
        if len(lines[key]) != count:
            raise InputError(f"{origin}: '{key}' has {len(lines[key])} numbers, and should have {count:g}")
        return lines[key].tolist()

    def entries(keys: dict[str, str], count: float) -> list[dict[str, float]]:
        columns = [numbers(key, count) for key in keys.values()]
        return [dict(zip(keys, values, strict=True)) for values in zip(*columns, strict=True)]

    [vehicles], [tasks], [threshold] = numbers("robNum", 1), numbers("taskNum", 1), numbers(THRESHOLD, 1)
    check_size(vehicles, tasks)
    if LINEAR_KEYS["demand"] in lines:
        work = [{**task, "demand": task["demand"] - threshold} for task in entries(LINEAR_KEYS, tasks)]
    else:
        work = [{**task, "threshold": threshold} for task in entries(EXPONENTIAL_KEYS, tasks)]
    distances = {key: lines[key] for key in (*START_DISTANCES, *TASK_DISTANCES) if key in lines}
    return {"vehicles": entries(VEHICLE_KEYS, vehicles), "tasks": work}, distances


def _keyed_lines(text: str, origin: object) -> dict[str, Array]:
    """Lines above the first key are the date and the name."""
    lines: dict[str, Array] = {}
    for number, line in enumerate(text.splitlines(), 1):
        word, *values = line.split() or ["#"]
        key = KEYS.get(word.lower())
        if word.startswith("#") or not (key or lines):
            continue
        if key is None:
            raise InputError(f"{origin}, line {number}: {unknown('key', word[:40], KEYS.values())}")
        if key in lines:
            raise InputError(f"{origin}, line {number}: the key '{word}' is repeated")
        try:
            lines[key] = np.array(values, float)
        except ValueError as error:
            raise InputError(f"{origin}, line {number}: {error!s:.80}") from None
    return lines


def check_distances(problem: Problem, distances: dict[str, Array], origin: object) -> None:
    """Vehicles drive straight, so a file whose matrices say otherwise would be planned wrongly."""
    between_tasks, from_starts = np.split(problem.site.distance, [len(problem.tasks)])
    for key, given in distances.items():
        straight = (from_starts if key in START_DISTANCES else between_tasks).ravel()
        if given.shape != straight.shape or not np.allclose(given, straight, rtol=1e-4):
            raise InputError(
                f"{origin}: '{key}' does not hold the straight distances between the positions; "
                "remove the line to plan from the positions"
            )
