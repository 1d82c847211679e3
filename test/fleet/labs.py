"""Emulated robots that a test can look into and meddle with."""

import math
import time
from contextlib import contextmanager

import yaml

from firmware_bridge import Calibration
from firmware_bridge.emulator import Bench, Build, Emulator
from odrace_ros.fleet.file import Fleet
from odrace_ros.fleet.ports import calibration_beside
from odrace_ros.nodes.fleet_domain import FleetDomain

CALIBRATED = Calibration(measured=dict.fromkeys(("dark", "light", "board"), "2026-01-01T00:00:00+00:00"))


def fleet_with(robots=3, **values):
    members = {f"epuck_{robot}": {"port": f"port{robot}", "marker": robot} for robot in range(robots)}
    return Fleet.model_validate({"robots": members, "arena_size": 1.5} | values)


class Table(Bench):
    """Robots with their wheels in the air, wherever the test says they are."""

    def __init__(self, robots):
        super().__init__(robots)
        self.places = [(0.2 + 0.4 * robot, 0.5) for robot in range(robots)]

    def distances(self, robot):
        return {other: math.dist(self.places[robot], at) for other, at in enumerate(self.places) if other != robot}


class Lab:
    def __init__(self, emulator, table, file, domain):
        self.emulator, self.table, self.file, self.domain = emulator, table, file, domain

    def moving(self):
        robots = set()
        for index in range(len(self.emulator.ports)):
            with self.emulator.robot(index) as robot:
                robots |= {index} if any(robot.machine.speeds) else set()
        return robots


@contextmanager
def lab_in(folder, robots=3, hosts=None, start=None, **values):
    table = Table(robots)
    with Emulator(folder / "ports", [Build()] * robots, table) as emulator, FleetDomain(None, local=True) as domain:
        members = {}
        for robot, port in enumerate(emulator.ports):
            calibration_beside(port).write_text(CALIBRATED.model_dump_json())
            members[f"epuck_{robot}"] = {"port": port, "marker": robot, "host": hosts and hosts[robot], "start": start}
        content = {"robots": members, "arena_size": 1.5, "domain": domain.id, "local": True} | values
        (folder / "fleet.yaml").write_text(yaml.safe_dump(content))
        yield Lab(emulator, table, folder / "fleet.yaml", domain.id)


def camera_over(lab, probe, hidden=()):
    """Publishes the table's places while the probe waits, but for those of the `hidden` robots."""
    from geometry_msgs.msg import PoseStamped
    from std_msgs.msg import Header

    from odrace_ros.nodes.display import pose_of
    from odrace_ros.nodes.fleet_topics import pose_topic
    from odrace_ros.nodes.topics import stamp_at

    robots = range(len(lab.table.places))
    publishers = [pose_topic(f"/tracker/marker_{robot}/pose").publisher(probe.node) for robot in robots]

    def film():
        header = Header(stamp=stamp_at(time.time()), frame_id="map")
        for robot in set(robots) - set(hidden):
            publishers[robot].publish(PoseStamped(header=header, pose=pose_of(*lab.table.places[robot])))

    probe.node.create_timer(0.05, film)
