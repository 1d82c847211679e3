"""The Gazebo server's process. It holds the physics loop still between control cycles, until the next order."""

import os
import signal
import subprocess
import sys
from typing import Any

from odrace_ros.bodies.gazebo import load
from odrace_ros.bodies.link import join, receive, send


class LockStep:
    def __init__(self, address: str, steps_a_cycle: int) -> None:
        self.sim, self._math = load()
        self._address = address
        self._steps_a_cycle = steps_a_cycle
        self._steps = 0
        self._speeds: list[list[float]] = []

    def before_step(self, info: Any, entities: Any) -> None:
        if info.paused:
            return
        try:
            if self._steps == 0:
                self._find_parts(entities)
                self._link = join(self._address, "server")
            elif self._steps % self._steps_a_cycle == 0:
                send(self._link, [_state(chassis.world_pose(entities)) for chassis in self._chassis])
            if self._steps % self._steps_a_cycle == 0:
                self._take_order(entities)
        except (EOFError, OSError):
            # The body has gone. This process leads a group that holds only itself and the window.
            os.killpg(os.getpid(), signal.SIGKILL)
        self._steps += 1
        # Gazebo forgets a joint's speed after each step.
        for (left, right), (left_speed, right_speed) in zip(self._axles, self._speeds, strict=True):
            left.set_velocity(entities, [left_speed])
            right.set_velocity(entities, [right_speed])

    def _find_parts(self, entities: Any) -> None:
        sim = self.sim
        models = map(sim.Model, sim.World(sim.world_entity(entities)).models(entities))
        self._models = {model.name(entities): model for model in models}
        robots = [self._models[f"epuck_{n}"] for n in range(sum(name.startswith("epuck_") for name in self._models))]
        self._chassis = [sim.Link(robot.link_by_name(entities, "chassis")) for robot in robots]

        def joints(*names: str) -> list[list[Any]]:
            return [[sim.Joint(robot.joint_by_name(entities, name)) for name in names] for robot in robots]

        self._axles = joints("left_axle", "right_axle")
        self._guides = joints("x", "y", "heading")

    def _take_order(self, entities: Any) -> None:
        self._speeds, robots, props = receive(self._link)
        for number, *pose in robots:
            for joint, position in zip(self._guides[number], pose, strict=True):
                joint.reset_position(entities, [position])
                joint.reset_velocity(entities, [0.0])
        for number, x, y, z in props:
            self._models[f"prop_{number}"].set_world_pose_cmd(entities, self._math.Pose3d(x, y, z, 0, 0, 0))


def _state(pose: Any) -> tuple[tuple[float, float, float], float]:
    return (pose.x(), pose.y(), pose.yaw()), abs(pose.z())


def main(address: str, world: str, steps_a_cycle: str, *window: str) -> None:
    lock_step = LockStep(address, int(steps_a_cycle))
    fixture = lock_step.sim.TestFixture(world)
    fixture.on_pre_update(lock_step.before_step)
    fixture.finalize()
    if window:
        # Without this variable, the start-up hook of the ROS wheels aborts the `gz` command.
        subprocess.Popen(window, env=os.environ | {"_ROS_WHEELS_BOOTSTRAP_COMPLETE": "1"})
    fixture.server().run(True, 0, False)


if __name__ == "__main__":
    main(*sys.argv[1:])
