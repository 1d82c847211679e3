import gzip

import pytest
from fleet.labs import fleet_with

from odrace_ros.errors import InputError
from odrace_ros.fleet.fitting import experiment_of, fit
from odrace_ros.fleet.ledger import Ledger, check_continuation, keep_fleet
from odrace_ros.fleet.log import Log, read_log
from odrace_ros.fleet.report import Report, Sensed
from odrace_ros.fleet.room import Room
from odrace_ros.results.writer import ResultWriter

ALL = [0, 1, 2]
NOBODY = [[], [], []]


class Run:
    def __init__(self, task="phototaxis", **values):
        fleet = fleet_with(**values)
        self.spec = fit(fleet, None, {"task": task}, None, False)
        self.room, self.experiment, self.now = Room(self.spec, fleet), experiment_of(fleet, self.spec), 0.0
        self.robots = self.room.stage.world.robots

    def cycle(self, close=(0, 0, 0), near=NOBODY, places=None, light=0, wheels=(0, 0), running=ALL, gripping=()):
        self.now += 0.1
        for robot in ALL:
            onboard = [close[robot], *[0] * 7, light, *[0] * 7]
            raw = {"proximity": [], "ambient": [], "odometry": (0, 0, 0), "beacons": [], "volts": 4, "latency": 0}
            sensed = Sensed(onboard=onboard, wheels=wheels, near=near[robot], **raw)
            pose = places and (*places[robot], 0)
            self.room.note(robot, Report(experiment=self.experiment, time=0, pose=pose, sensed=sensed), self.now)
        self.room.observe(running, gripping, self.now)
        self.room.advance()
        return self.room.contacts


def test_the_proximity_gate_pairs_those_that_sense_something_together():
    run = Run()
    for _ in range(5):
        assert run.cycle(close=(0, 0, 0.5)) == NOBODY
    assert run.cycle(close=(0.5, 0.5, 0.5)) == [[1], [0], []]
    assert run.cycle(close=(0.5, 0.5, 0.5), running=[0, 2]) == NOBODY


def test_a_release_does_not_pair_robots_that_sat_at_walls():
    run = Run()
    for _ in range(20):
        run.cycle(close=(0.5, 0.5, 0), running=[2])
    assert run.cycle(close=(0.5, 0.5, 0)) == NOBODY


def test_a_beacon_lasts_until_the_next_is_due():
    run = Run(gate="range_bearing")
    heard = [run.cycle(near=[[1, 0, 99], [], []]), *(run.cycle() for _ in range(6))]
    assert heard[:4] == [[[1], [], []]] * 4
    assert heard[5:] == [NOBODY] * 2


def test_a_tracker_gives_range_and_items():
    run = Run("foraging", gate="tracker")
    assert run.cycle(places=[(0.5, 0.5), (0.74, 0.5), (1.0, 0.5)]) == [[1], [0], []]
    on_an_item = [run.room.stage.scenery()["item_a"][0][:2], (0.74, 0.5), (1.0, 0.5)]
    run.cycle(places=on_an_item, gripping=[0], running=[1, 2])
    assert run.robots["reward"][0] < 0
    run.cycle(places=on_an_item, gripping=[0])
    assert run.robots["reward"][0] == 10


def test_rewards_come_from_real_readings_and_wheels():
    run = Run()
    for light, reward in ((0.8, 0.8), (0.2, 0), (0, -0.01)):
        run.cycle(light=light)
        assert run.robots["reward"].tolist() == [reward] * 3
    run = Run("navigation")
    run.cycle(close=(0, 0.5, 1), wheels=(1100, 1100))
    assert run.robots["reward"] == pytest.approx([0.8, 0.3, -0.2])


def test_why_a_robot_is_frozen():
    run = Run(gate="tracker")
    run.cycle(places=[(0.5, 0.5), (5, 0.5), (1, 1)])
    run.room.note(2, Report(experiment="other", time=0), run.now)
    assert run.room.holds(0, run.now) == []
    assert "no word" in run.room.holds(0, run.now + 1)[0]
    assert "outside the arena" in run.room.holds(1, run.now)[0]
    assert "other settings" in run.room.holds(2, run.now)[0]


def test_totals_outlive_an_agent_that_goes_back_to_its_last_save(tmp_path):
    run = Run()
    with ResultWriter(tmp_path, run.spec, "epuck") as writer:
        ledger = Ledger(writer, run.room.stage)
        sample = ledger.samples[:1].copy()
        for cycles in (100, 40, 50):
            sample["cycles_run"], sample["earned"] = cycles, cycles / 2
            ledger.take(0, {"sample": sample.item(), "events": []})
    assert ledger.samples[["cycles_run", "earned"]][0].item() == (110, 55)


def test_an_agent_of_another_run_is_objected_to(tmp_path):
    run = Run()
    with ResultWriter(tmp_path, run.spec, "epuck") as writer:
        ledger = Ledger(writer, run.room.stage)

    def objection(own, ours):
        sample = ledger.samples[:1].copy()
        sample["cycles_run"], ledger.samples["cycles_run"] = own, ours
        return ledger.objection(0, {"sample": sample.item()})

    assert "earlier run" in objection(36000, 0)
    assert "--resume its host" in objection(0, 36000)
    assert objection(0, 0) == objection(0, 300) == objection(300, 0) == objection(35700, 36000) == ""


def test_a_run_goes_on_with_its_own_gate_and_its_robots_states(tmp_path):
    def on(*hosts):
        members = {f"epuck_{robot}": {"port": str(robot), "host": host} for robot, host in enumerate(hosts)}
        return fleet_with().model_validate({"robots": members})

    keep_fleet(tmp_path, on("a", "b"))
    with pytest.raises(InputError, match=r"Copy its epuck_1\.state"):
        check_continuation(tmp_path, on("a", "a"), "a")
    with pytest.raises(InputError, match="began with proximity"):
        check_continuation(tmp_path, fleet_with(gate="range_bearing"), "")


def test_the_log_outlives_a_torn_file(tmp_path):
    for cycle in (1, 2):
        log = Log(tmp_path)
        log.add("cycle", cycle)
        log.flush()
        with max((tmp_path / "log").iterdir()).open("ab") as file:
            file.write(gzip.compress(b'{"kind":"cycle","cycle":99}\n' * 99)[:25])
    assert [line["cycle"] for line in read_log(tmp_path, "cycle")] == [1, 2]
