"""The one list of a swarm's processes, which `odrace swarm` and the launch files both start."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from odrace_ros.compiled.cache import PACKAGE
from odrace_ros.cores import cores
from odrace_ros.errors import InputError
from odrace_ros.nodes.domain import Domain
from odrace_ros.nodes.options import BodyOptions
from odrace_ros.nodes.supervision import PARENT
from odrace_ros.settings import robot_name
from odrace_ros.simulation.spec import Spec

A_PROCESS_EACH = 8
MAX_PROCESSES = 24  # Discovery on localhost finds 32 participants, and the body and the user's tools need some.


@dataclass(frozen=True)
class Process:
    name: str
    command: tuple[str, ...]
    leads: bool = False
    """The run lasts as long as its one leader. Any other process that dies is started again, if it `revives`."""
    revives: bool = True
    after_death: Callable[[], object] = bool
    """What its launcher does at once if it ends badly, such as stopping the wheels that it drove."""


def node_process(
    name: str, module: str, parameters: Mapping[str, Any], arguments: Iterable[object] = (), leads: bool = False
) -> Process:
    """`module` is one of odrace_ros.nodes."""
    command = [sys.executable, "-m", f"odrace_ros.nodes.{module}", *map(str, arguments), "--ros-args"]
    for key, value in parameters.items():
        command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    return Process(name, tuple(command), leads)


def check_processes(processes: int | None) -> None:
    if processes is not None and not 1 <= processes <= MAX_PROCESSES:
        raise InputError(f"processes: choose 1 to {MAX_PROCESSES}, not {processes}")


def shared_out(robots: Sequence[int], processes: int | None = None) -> list[Sequence[int]]:
    """The robots of each process: one in a small swarm, while a large one has about a process a core."""
    if processes is None:
        processes = len(robots) if len(robots) <= A_PROCESS_EACH else min(max(cores(), 2), MAX_PROCESSES)
    size = math.ceil(len(robots) / processes)
    return [robots[first : first + size] for first in range(0, len(robots), size)]


def hosts(
    module: str, robots: Sequence[int], parameters: Mapping[str, Any], processes: int | None = None
) -> list[Process]:
    """The processes that host a node for each robot."""
    return [
        node_process(robot_name(group[0]) + f"-{group[-1]}" * (len(group) > 1), module, parameters, group)
        for group in shared_out(robots, processes)
    ]


def swarm_processes(spec: Spec, options: BodyOptions, scratch: Path, processes: int | None = None) -> list[Process]:
    """`scratch` is a folder that lasts as long as they do."""
    file = scratch / "spec.json"
    file.write_text(spec.model_dump_json(), encoding="utf-8")
    body = node_process("body", "body", options.model_dump(exclude_defaults=True) | {"spec": str(file)}, leads=True)
    return [body, *hosts("agent", range(spec.settings.robots), options.model_dump(include={"stamped"}), processes)]


def environment_of(domain: Domain) -> dict[str, str]:
    """For the children of this process. They run this very odrace, even if it is not installed."""
    environment = domain.environment(os.environ)
    if PACKAGE.parent.name not in ("site-packages", "dist-packages"):
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    return environment | {PARENT: str(os.getpid()), "OPENBLAS_NUM_THREADS": "1", "PYTHONUNBUFFERED": "1"}
