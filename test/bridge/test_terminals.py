"""Through pyserial, threads and processes."""

import errno
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
import serial

from firmware_bridge import Driver, Link, LinkError, SetupError, stop_robot
from firmware_bridge.emulator import Bench, Build, Emulator
from firmware_bridge.emulator.machine import Machine
from firmware_bridge.port import Port, explain_silence

BRIDGE = """
import select, signal, sys
from firmware_bridge import Driver, Link
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background test run inherits SIG_IGN.
driver = Driver(Link(sys.argv[1]))
driver.start()
while not select.select([sys.stdin], [], [], 0.02)[0]:
    driver.drive(0.05, 0)
raise RuntimeError
"""


@pytest.fixture
def emulator(tmp_path):
    with Emulator(tmp_path, [Build()] * 2, Bench(2)) as running:
        yield running


def turning(emulator, index=0):
    with emulator.robot(index) as robot:
        return any(robot.machine.speeds)


def test_an_unplugged_robot_reconnects_and_stalls_no_other(emulator, eventually):
    with Driver(Link(emulator.ports[0])) as first, Driver(Link(emulator.ports[1])) as second:
        eventually(lambda: first.drive(0.05, 0) or turning(emulator))
        with emulator.robot(0) as robot:
            robot.unplug()
        eventually(lambda: "no such port" in str(first.state.problem))
        with emulator.robot(0) as robot:
            robot.conditions.loss = 1
            robot.plug()
        cycles = second.state.counters.cycles
        eventually(lambda: second.state.counters.cycles > cycles + 5)
        assert not first.state.ready and second.next_state(60)
        with emulator.robot(0) as robot:
            robot.conditions.loss = 0
        eventually(lambda: first.state.ready)
        assert not turning(emulator) and first.state.counters.disconnects
        eventually(lambda: first.drive(0.05, 0) or turning(emulator))
    eventually(lambda: not turning(emulator))


def test_a_fault_in_the_thread_stops_the_wheels(emulator, eventually):
    with Driver(Link(emulator.ports[0])) as driver:
        eventually(lambda: driver.drive(0.05, 0) or turning(emulator))
        driver.link.cycle = None
        eventually(lambda: "the driver failed" in str(driver.state.problem) and not turning(emulator))


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL, "exception"])
def test_the_wheels_stop_however_the_process_ends(emulator, eventually, end):
    command = [sys.executable, "-c", BRIDGE, emulator.ports[0]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as bridge:
        eventually(lambda: turning(emulator))
        if end == "exception":
            bridge.stdin.close()
        else:
            bridge.send_signal(end)
        bridge.wait()
    if end == signal.SIGKILL:
        with emulator.robot(0) as robot:
            robot.machine.feed(b"\xbc\x64\x01\x64")
        stop_robot(emulator.ports[0], 60)
    eventually(lambda: not turning(emulator))


def test_a_socket_url():
    def serve():
        machine = Machine(Build())
        with server.accept()[0] as peer, suppress(ConnectionError):
            while data := peer.recv(100):
                peer.sendall(machine.feed(data))

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        with Link(f"socket://127.0.0.1:{server.getsockname()[1]}", timeout=30) as link:
            assert link.cycle(1, 0).speeds == (1100, 1100)


def test_the_usual_mistakes_name_their_cure(emulator, tmp_path):
    with Link(emulator.ports[0]), pytest.raises(LinkError, match="in use"):
        Port(emulator.ports[0])
    (tmp_path / "notes").write_text("kept")
    for url, cure in [(tmp_path / "gone", "rfcomm bind"), (tmp_path / "notes", "serial port"), ("x://", "URL")]:
        with pytest.raises(LinkError, match=cure):
            Port(str(url))
    silent = os.openpty()
    with pytest.raises(LinkError, match=r"Switch the robot on.*selector to 3.*channel 2"):
        stop_robot(os.ttyname(silent[1]), 0)
    for descriptor in silent:
        os.close(descriptor)
    assert "selector is at 5" in explain_silence(b"Selector pos 5\r\n")


@pytest.mark.parametrize(
    ("code", "cure"), [(errno.EACCES, "dialout"), (errno.EHOSTDOWN, "switch it on"), (errno.ECONNREFUSED, "channel 2")]
)
def test_errors_of_a_real_device_name_their_cure(monkeypatch, code, cure):
    def refuse(_):
        raise serial.SerialException(code, "could not open port")

    monkeypatch.setattr(serial.Serial, "open", refuse)
    with pytest.raises(LinkError, match=cure):
        Port("robot")


def test_the_emulator_takes_over_only_its_own_leftovers(tmp_path):
    path = tmp_path / "epuck_0"
    path.symlink_to("/dev/pts/99999")
    with Emulator(tmp_path, [Build()], Bench(1)):
        with pytest.raises(SetupError, match="another emulator"), Emulator(tmp_path, [Build()], Bench(1)):
            pass
        assert path.exists()
    assert not path.is_symlink()
    path.write_text("kept")
    with pytest.raises(SetupError, match="exists"), Emulator(tmp_path, [Build()], Bench(1)):
        pass
    assert path.read_text() == "kept"


def test_a_hardware_failure_is_raised(tmp_path):
    bench = Bench(1)
    bench.advance = lambda *_: 1 / 0
    with pytest.raises(ZeroDivisionError), Emulator(tmp_path, [Build()], bench) as emulator:
        assert emulator.wait(60)
