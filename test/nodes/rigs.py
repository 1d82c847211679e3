"""Real processes and a real ROS node that watches them."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import psutil
import pytest
from bodies.rigs import survivors

needs_ros = pytest.mark.skipif(not find_spec("rclpy"), reason="needs ROS 2")
PATIENCE = 200

# Far-reaching infrared and short lives: a few hundred cycles hold replacements and clonings.
LIVELY = {
    "variant": "racing-ppc-norem",
    "robots": 4,
    "seed": 1,
    "arena.size": 2,
    "infrared.range": 1,
    "odneat.maturation": 20,
    "odneat.initial_energy": 0.5,
    "cloning.rest": 30,
}


def as_options(settings):
    return [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]


def wait_until(condition, pause=lambda: time.sleep(0.05)):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        pause()
    return value


class Program:
    """A context manager around `python -m module`. Whatever it started is ended on the way out."""

    def __init__(self, folder, module, *arguments, environment=None):
        folder.mkdir(exist_ok=True)
        self._out, self._err = (folder / f"{time.monotonic_ns()}.{name}" for name in ("out", "err"))
        inherited = {name: value for name, value in os.environ.items() if name != "ROS_DOMAIN_ID"}
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = psutil.Popen(
                [sys.executable, "-m", module, *map(str, arguments)],
                cwd=folder,
                env=inherited | {"ROS_LOG_DIR": str(folder / "log")} | (environment or {}),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        self._seen = set()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.family()
        if self.process.poll() is None:
            self.process.terminate()
            with suppress(psutil.TimeoutExpired):
                self.process.wait(30)
        for process in [self.process, *self._seen]:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    @property
    def errors(self):
        return self._err.read_text()

    @property
    def facts(self):
        return json.loads(self._out.read_text())

    @property
    def domain(self):
        return int(self.wait_for(lambda: re.search(r"export ROS_DOMAIN_ID=(\d+)", self.errors))[1])

    def wait_for(self, condition):
        def holds():
            ended = self.process.poll() is not None
            value = condition()
            assert value or not ended, self.errors
            return value

        return wait_until(holds)

    def family(self):
        with suppress(psutil.NoSuchProcess):
            self._seen.update(self.process.children(recursive=True))
        return self._seen

    def child(self, *words):
        (found,) = (child for child in self.process.children() if set(words) <= set(child.cmdline()))
        return found

    def press_ctrl_c(self):
        self.family()
        os.killpg(self.process.pid, signal.SIGINT)

    def finish(self, status=0):
        wait_until(lambda: self.family() is None or self.process.poll() is not None)
        assert self.process.returncode == status, self.errors
        assert "Traceback" not in self.errors
        assert not survivors(self._seen)
        return self


def swarm(folder, *arguments, **options):
    """A timeout that a loaded machine does not reach. A node that died is noticed when its successor calls."""
    return Program(folder, "odrace_ros", "swarm", "--out=out", "--json", "--timeout=200", *arguments, **options)


class Probe:
    def __init__(self, node, executor):
        self.node, self._executor = node, executor

    def collect(self, topic, robot=None):
        messages = []
        topic.subscribe(self.node, messages.append, robot)
        return messages

    def wait_until(self, condition):
        return wait_until(condition, lambda: self._executor.spin_once(0.02))

    def diagnostics(self):
        """A dictionary, kept up to date, of each node's latest message and values."""
        from odrace_ros.nodes.topics import DIAGNOSTICS

        latest = {}

        def note(message):
            for status in message.status:
                latest[status.name] = {"message": status.message} | {pair.key: pair.value for pair in status.values}

        DIAGNOSTICS.subscribe(self.node, note)
        return latest

    def parameters(self, node, *names):
        from rcl_interfaces.srv import GetParameters
        from rclpy.parameter import parameter_value_to_python

        client = self.node.create_client(GetParameters, f"{node}/get_parameters")
        self.wait_until(client.service_is_ready)
        calls = []

        def answered():
            if not calls or time.monotonic() - calls[-1][0] > 2:  # A reply can be sent before its way back is known.
                calls.append((time.monotonic(), client.call_async(GetParameters.Request(names=names))))
            return next((call.result() for _, call in calls if call.done()), None)

        return [parameter_value_to_python(value) for value in self.wait_until(answered).values]


@contextmanager
def probe_on(domain):
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    context = rclpy.Context()
    rclpy.init(args=[], context=context, domain_id=domain, signal_handler_options=SignalHandlerOptions.NO)
    node, executor = rclpy.create_node("probe", context=context), SingleThreadedExecutor(context=context)
    executor.add_node(node)
    try:
        yield Probe(node, executor)
    finally:
        executor.shutdown()
        node.destroy_node()
        context.try_shutdown()


def fill_disk(*processes):
    """From now on, these processes cannot write a byte to any file."""
    for process in processes:
        process.rlimit(psutil.RLIMIT_FSIZE, (0, 0))
