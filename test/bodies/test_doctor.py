import json
import sys

import pytest
from bodies.rigs import STAND_IN

from odrace_ros.bodies import availability, webots
from odrace_ros.errors import InputError, OdraceError


def test_doctor_lists_each_body_with_advice(odrace, monkeypatch):
    monkeypatch.delenv("WEBOTS_HOME", raising=False)
    facts = json.loads(odrace("doctor", "--json").stdout)
    assert list(facts) == ["arena", "gazebo", "webots", "epuck", "cluster"]
    assert all(fact["available"] == (fact["advice"] is None) for fact in facts.values())
    assert "WEBOTS_HOME" in facts["webots"]["advice"]
    result = odrace("doctor")
    assert result.returncode == 0
    assert "webots   no   Webots is missing" in result.stdout


@pytest.mark.parametrize(("name", "module"), [("arena", "rclpy"), ("epuck", "serial"), ("cluster", "distributed")])
def test_a_missing_library_is_named(name, module, monkeypatch):
    monkeypatch.setattr(availability, "find_spec", lambda wanted: True)
    availability.require(name)
    monkeypatch.setattr(availability, "find_spec", lambda wanted: wanted != module)
    with pytest.raises(OdraceError, match="pip install"):
        availability.require(name)


def test_webots_needs_its_program_and_a_display(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("WEBOTS_HOME", str(tmp_path))
    assert str(tmp_path) in webots.missing()
    monkeypatch.setenv("WEBOTS_HOME", str(STAND_IN))
    assert "xvfb-run" in webots.missing()


def test_an_unknown_body_is_bad_input():
    with pytest.raises(InputError, match="'webots'"):
        availability.missing("webot")
