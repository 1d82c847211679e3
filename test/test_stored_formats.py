"""What a release stored must open in every later one. Never regenerate these files: add a folder for a new version."""

import json
import shutil
from pathlib import Path

import pytest

from firmware_bridge import Calibration
from odrace_ros import Result, run
from odrace_ros.fleet.file import read_fleet
from odrace_ros.fleet.log import read_log
from odrace_ros.mission.record import MissionResult
from odrace_ros.nodes.brain import StateFile
from odrace_ros.odneat.genes import genes_of
from odrace_ros.odneat.packets import open_envelope
from odrace_ros.study import load
from odrace_ros.study.frames import frames_of


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).parent / "stored" / "0.1.0", tmp_path / "stored"))


@pytest.fixture(params=["champion", "racing-ppc-rem"])
def result(request, stored):
    return Result(next((stored / "study" / "runs").glob(f"foraging-{request.param}-*")))


def test_a_result_opens_and_its_checkpoint_holds_the_same_populations(result):
    assert result.series["robot"].nunique() == 2
    assert len(result.events) > 0
    assert run(out=result.folder, resume=True).digest == result.digest
    assert run(out=result.folder, resume=True, hours=1).robot_steps == 72_000


def test_a_result_replays(result):
    assert len(list(frames_of(result, range(0, 100, 10)))) == 10


def test_a_controller_runs(result):
    scored = run(result.folder / "settings.yaml", controller=result.folder / "controller.json", hours=0.01)
    assert scored.controller.best["genes"]["weight"] == result.controller.best["genes"]["weight"]


def test_a_study_opens(stored):
    assert sorted(load(stored / "study").runs["variant"]) == ["champion", "racing-ppc-rem"]


def test_a_packet_is_understood(stored):
    spec = Result(next((stored / "study" / "runs").glob("foraging-racing-*"))).spec
    packet = spec.new_codec().decode(open_envelope((stored / "packet.msgpack").read_bytes()))
    assert len(genes_of(packet["broadcast"]["genome"])["weight"]) >= 75


def test_a_plan_scores_as_it_did(stored, odrace):
    plan = stored / "plan"
    scored = json.loads(odrace("plan", plan / "instance.yaml", "--score", plan / "plan.json", "--json").stdout)
    assert scored["makespan"] == pytest.approx(json.loads((plan / "plan.json").read_text())["makespan"])


def test_a_mission_and_its_recording_open(stored):
    mission = MissionResult.read(stored / "mission")
    assert mission.facts()["tasks_done"] == 1
    assert len(list(mission.frames(stored / "mission"))) == mission.cycles


def test_a_fleets_result_log_and_agent_state_open(stored):
    result = Result(stored / "fleet-run")
    assert len(list(result.frames())) >= len(list(read_log(result.folder, "cycle"))) - 1 > 0
    state = StateFile(next((result.folder / "agents").glob("epuck_0*")), result.spec, 0)
    assert state.brain.agent.cycle > 0


def test_a_fleet_file_and_a_calibration_open(stored):
    assert len(read_fleet(stored / "fleet.yaml").robots) == 2
    assert set(Calibration.load(stored / "calibration.json").measured) >= {"dark", "light"}
