"""One experiment over ROS 2 on a simulated body, from a spec to a result folder."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from odrace_ros.bodies.availability import require
from odrace_ros.errors import InputError, unknown
from odrace_ros.nodes.domain import Domain
from odrace_ros.nodes.options import BodyOptions
from odrace_ros.results.result import Result
from odrace_ros.results.writer import check_free
from odrace_ros.simulation.spec import Spec
from odrace_ros.swarm.processes import check_processes, swarm_processes
from odrace_ros.swarm.supervisor import Status, Supervisor, to_stderr
from odrace_ros.validation import validate

BODIES = ("arena", "gazebo", "webots")


def checked_options(spec: Spec, body: str, processes: int | None = None, **options: Any) -> BodyOptions:
    """Raises unless this machine can run the spec on that body."""
    if body == "epuck":
        raise InputError("body: real e-pucks start from epuck.launch.py, or from odrace_ros.swarm.physical")
    if body not in BODIES:
        raise InputError(unknown("body", body, (*BODIES, "epuck")))
    checked = validate(BodyOptions, {"body": body} | options)
    checked.check(spec)
    check_processes(processes)
    require(body)
    return checked


def run_swarm(
    spec: Spec,
    folder: str | Path,
    body: str = "arena",
    resume: bool = False,
    *,
    processes: int | None = None,
    domain: Domain | None = None,
    progress: Callable[[Status], object] = len,
    log: Callable[[str], object] = to_stderr,
    **options: Any,
) -> Result:
    """`options` are the body's `speed`, `gui`, `timeout` and `stamped`. Ctrl-C takes effect once the run is saved.

    Twice a second, `progress` is told the `cycle`, the `speed` and a row for each of the `robots`.
    Without a `domain`, the run holds one of its own.
    """
    if domain is None:
        with Domain() as own:
            return run_swarm(
                spec, folder, body, resume, processes=processes, domain=own, progress=progress, log=log, **options
            )
    checked = checked_options(spec, body, processes, out=str(folder), resume=resume, **options)
    check_free(Path(folder), resume)
    with TemporaryDirectory(prefix="odrace-") as name:
        supervisor = Supervisor(domain, Path(name), progress, log)
        supervisor.run(swarm_processes(spec, checked, Path(name), processes))
    result = Result(folder)
    if not result.manifest.finished:  # Someone stopped the body itself.
        raise KeyboardInterrupt
    return result
