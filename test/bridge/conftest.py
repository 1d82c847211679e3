import time

import pytest

from firmware_bridge import Link
from firmware_bridge.emulator import Bench, Build, Conditions
from firmware_bridge.emulator.fleet import Fleet
from firmware_bridge.errors import PortError
from firmware_bridge.protocol import BTCOM, EPUCK1, EPUCK2

BUILDS = {
    "epuck1": Build(EPUCK1),
    "epuck1_old": Build(EPUCK1, old=True),
    "btcom": Build(BTCOM),
    "epuck2": Build(EPUCK2),
    "epuck2_old": Build(EPUCK2, old=True),
}
TICK = 0.01


class Lab:
    """Emulated robots on in-memory ports, with a clock that moves only while someone waits."""

    def __init__(self, build=BUILDS["epuck2"], robots=1, hardware=None, **conditions):
        self.bench = hardware or Bench(robots)
        self.fleet = Fleet([build] * robots, self.bench, Conditions(**conditions))
        self.robot = self.fleet.robots[0]
        self.machine = self.robot.machine
        self.now = 0.0
        self.inboxes = [b""] * robots
        self.written = []
        self.damage = []
        """Functions to apply to the next requests, one each."""
        self.last_moving = 0.0

    def link(self, index=0, **options):
        return Link("lab", opener=lambda _: Wire(self, index), clock=lambda: self.now, **options)

    def wait(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.fleet.advance(TICK)
            self.now += TICK
            if any(self.machine.speeds):
                self.last_moving = self.now
            self.deliver()

    def deliver(self):
        for index, robot in enumerate(self.fleet.robots):
            self.inboxes[index] += robot.respond(self.now)


class Wire:
    def __init__(self, lab, index):
        self.lab, self.index, self.robot = lab, index, lab.fleet.robots[index]
        self._require_link()
        lab.inboxes[index] = b""

    def _require_link(self):
        if not self.robot.connected:
            raise PortError("unplugged")

    def write(self, data):
        self._require_link()
        self.lab.written.append(data)
        self.robot.receive(self.lab.damage.pop(0)(data) if self.lab.damage else data, self.lab.now)

    def read(self, wait=True):
        self._require_link()
        self.lab.deliver()
        if wait and not self.lab.inboxes[self.index]:
            self.lab.wait(TICK)
        data, self.lab.inboxes[self.index] = self.lab.inboxes[self.index], b""
        return data

    def close(self):
        pass


@pytest.fixture
def make_lab():
    return Lab


@pytest.fixture(params=BUILDS)
def build(request):
    return BUILDS[request.param]


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait
