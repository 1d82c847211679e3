import pytest
import yaml

from odrace_ros.study import run_study

SMALL = {
    "settings": {"hours": 0.2, "arena.size": 1.0},
    "grid": {"variant": ["odneat", "racing-ppc-rem"]},
    "arms": {"usual": {}, "no-exchange": {"odneat.exchange": False}},
    "seeds": 4,
}


@pytest.fixture
def study_file(tmp_path):
    def write(**content):
        path = tmp_path / "study.yaml"
        path.write_text(yaml.safe_dump(content, sort_keys=False))
        return path

    return write


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    """Tests only read it."""
    home = tmp_path_factory.mktemp("small")
    (home / "small.yaml").write_text(yaml.safe_dump(SMALL, sort_keys=False))
    assert not run_study(home / "small.yaml", home / "out", jobs=1).failures
    return home / "out"
