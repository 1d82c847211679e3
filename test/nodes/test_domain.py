import pytest

from odrace_ros.errors import InputError
from odrace_ros.nodes.domain import Domain


@pytest.fixture(autouse=True)
def own_locks(monkeypatch, tmp_path):
    monkeypatch.delenv("ROS_DOMAIN_ID", raising=False)
    monkeypatch.setattr("odrace_ros.nodes.domain.LOCKS", tmp_path)


def test_a_free_domain_is_honoured_and_a_taken_one_never_shared(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "7")
    with Domain() as domain:
        assert domain.id == 7
        with Domain() as other:
            assert other.id != 7 and "holds ROS domain 7" in other.advice
        for fixed in ({"simulated": False}, {"by_hand": True}):
            with pytest.raises(InputError, match="holds ROS domain 7"):
                Domain(**fixed)
    with Domain() as again:
        assert again.id == 7


def test_runs_get_different_domains(monkeypatch):
    monkeypatch.setattr("odrace_ros.nodes.domain.CHOICES", range(40, 43))
    with Domain() as first, Domain() as second, Domain() as third:
        assert {first.id, second.id, third.id} == {40, 41, 42}


@pytest.mark.parametrize("text", ["lab", "-1", "233"])
def test_a_wrong_domain_is_named(monkeypatch, text):
    monkeypatch.setenv("ROS_DOMAIN_ID", text)
    with pytest.raises(InputError, match=text):
        Domain()


def test_only_a_simulation_is_cut_off_from_the_network():
    lab = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_STATIC_PEERS": "localhost", "ROS_DISCOVERY_SERVER": ";"}
    with Domain() as simulated, Domain(simulated=False) as real:
        local = {"ROS_DOMAIN_ID": str(simulated.id), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
        assert simulated.environment(lab) == local
        assert real.environment(lab) == lab | {"ROS_DOMAIN_ID": str(real.id)}
