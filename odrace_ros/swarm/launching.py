"""A process list as the actions of a ROS 2 launch file."""

import atexit
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from odrace_ros.nodes.domain import Domain
from odrace_ros.swarm.processes import Process, environment_of
from odrace_ros.swarm.supervisor import SAVING_SECONDS


def launch_actions(domain: Domain, describe: Callable[[Path], Sequence[Process]]) -> list[Any]:
    """`describe` is given a scratch folder. That and the domain are held until the launch process ends."""
    from launch.actions import ExecuteProcess, LogInfo, Shutdown

    scratch = TemporaryDirectory(prefix="odrace-")
    atexit.register(scratch.cleanup)
    actions = [LogInfo(msg=domain.advice)]
    for process in describe(Path(scratch.name)):
        role: dict[str, Any] = {"respawn": process.revives, "respawn_delay": 2.0}
        if process.leads:
            role = {"on_exit": Shutdown(reason="the run has ended"), "sigkill_timeout": str(SAVING_SECONDS)}
        environment = environment_of(domain)
        actions.append(ExecuteProcess(cmd=process.command, name=process.name, env=environment, output="screen", **role))
    return actions
