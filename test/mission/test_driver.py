from contextlib import suppress

import pytest
from mission.missions import Rehearsal, spec_of

import odrace_ros
from odrace_ros.errors import InputError
from odrace_ros.simulation.controllers import read_controller


def evolved(folder, **options):
    odrace_ros.run(out=folder, **options)
    return read_controller(folder)


def test_an_evolved_controller_drives_most_of_a_mission(tmp_path):
    for seed in range(10):  # Some good controllers circle the light outside the service radius, and are refused.
        with suppress(InputError):
            spec = spec_of(driver=evolved(tmp_path / str(seed), hours=10, seed=seed))
            break
    mission = Rehearsal(spec).run()
    assert mission.makespan and mission.closest > 0.075
    assert sum(pilot.evolved_share for pilot in mission.pilots) / 5 > 0.5


def test_a_controller_that_does_not_reach_the_light_is_refused(tmp_path):
    blind = evolved(tmp_path, hours=0.0001)
    blind.best["genes"]["weight"] = [0.0] * len(blind.best["genes"]["weight"])
    blind.best["genes"]["bias"] = [0.0] * len(blind.best["genes"]["bias"])
    with pytest.raises(InputError, match="in a trial"):
        spec_of(driver=blind)


def test_a_controller_of_another_task_is_refused(tmp_path):
    with pytest.raises(InputError, match="evolved for navigation"):
        spec_of(driver=evolved(tmp_path, task="navigation", hours=0.0001))
