"""The bridge with no agents and no gate, as a mission or a joystick uses it."""

import json
import math

import pytest
from fleet.labs import camera_over, lab_in
from nodes.rigs import Program, needs_ros, probe_on

from odrace_ros.fleet.file import read_fleet
from odrace_ros.swarm.physical import body_processes, station_of

pytestmark = needs_ros


def bridge_of(lab, folder):
    (process,) = body_processes(station_of(read_fleet(lab.file)), folder)
    return Program(folder, *process.command[2:], environment={"ROS_DOMAIN_ID": str(lab.domain)})


def joystick(probe, robots):
    """A dictionary of the commands that are sent while the probe waits."""
    from geometry_msgs.msg import TwistStamped

    from odrace_ros.nodes.topics import CMD_VEL

    commands, publishers = {}, [CMD_VEL.publisher(probe.node, robot) for robot in range(robots)]

    def send():
        for robot, speed in commands.items():
            message = TwistStamped()
            message.twist.linear.x = speed
            publishers[robot].publish(message)

    probe.node.create_timer(0.05, send)
    return commands


def test_anyone_can_drive_and_each_stop_holds(tmp_path):
    from odrace_ros.nodes import topics

    with (
        lab_in(tmp_path, 2, start=[0.5, 0.2, 90]) as lab,
        bridge_of(lab, tmp_path) as bridge,
        probe_on(lab.domain) as probe,
    ):
        odometry, ranges = probe.collect(topics.ODOM, 0), probe.collect(topics.PROXIMITY[2], 0)
        commands, health = joystick(probe, 2), probe.diagnostics()
        lab.table.onboard[0, 2] = 0.5
        commands |= {0: 0.1, 1: 99.0}
        probe.wait_until(lambda: odometry and ranges and odometry[-1].pose.pose.position.y > 0.25)
        assert (odometry[-1].header.frame_id, odometry[-1].pose.pose.position.x) == ("map", pytest.approx(0.5))
        assert ranges[-1].range == pytest.approx(0.03, abs=0.001)

        for stop in (lambda: commands.pop(0), lambda: commands.update({0: math.nan})):
            stop()
            probe.wait_until(lambda: lab.moving() == {1})
            commands[0] = 0.1
            probe.wait_until(lambda: lab.moving() == {0, 1})

        with lab.emulator.robot(0) as robot:
            robot.volts = 3.3
        probe.wait_until(lambda: health.get("/epuck_0/bridge", {}).get("message") == "battery flat")
        assert health["/epuck_0/bridge"]["battery volts"] == "3.30"
        probe.wait_until(lambda: lab.moving() == {1})

        bridge.process.terminate()
        bridge.finish()
        assert not lab.moving()


def test_a_stale_pose_stops_that_robot_alone(tmp_path):
    from odrace_ros.nodes import fleet_topics, topics

    hidden = set()
    with lab_in(tmp_path, 2, gate="tracker") as lab, bridge_of(lab, tmp_path), probe_on(lab.domain) as probe:
        camera_over(lab, probe, hidden)
        odometry, reports = probe.collect(topics.ODOM, 1), probe.collect(fleet_topics.READINGS, 0)
        joystick(probe, 2).update({0: 0.1, 1: 0.1})
        probe.wait_until(lambda: lab.moving() == {0, 1} and odometry and reports)
        assert odometry[-1].pose.pose.position.x == pytest.approx(0.6)
        hidden.add(0)
        probe.wait_until(lambda: lab.moving() == {1} and "no fresh pose" in str(json.loads(reports[-1].data)["holds"]))
