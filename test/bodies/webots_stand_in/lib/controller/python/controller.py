"""A stand-in for Webots' `controller` module. Where the reference manual forbids a call, it fails an assertion."""

import json
import math
import os
import socket


class Motor:
    def __init__(self, limit):
        self._limit, self._position, self._velocity = limit, 0.0, limit

    def setPosition(self, position):
        self._position = position

    def setVelocity(self, velocity):
        assert abs(velocity) <= self._limit, "the velocity exceeds maxVelocity"
        assert velocity >= 0 or math.isinf(self._position), "a velocity under position control cannot be negative"
        self._velocity = velocity

    def _speed(self):
        return self._velocity if math.isinf(self._position) else 0.0


class Sensor:
    def __init__(self, robot, name):
        self._robot, self._name, self._ready_at = robot, name, None

    def enable(self, samplingPeriod):
        self._robot._check_duration(samplingPeriod)
        self._ready_at = self._robot._time + samplingPeriod

    def getValue(self):
        assert self._ready_at is not None, f"{self._name} is read but not enabled"
        assert self._robot._time >= self._ready_at, f"{self._name} is read before its first sampling period has passed"
        return self._robot._values[self._name]


class Robot:
    _created = False

    def __init__(self):
        assert not Robot._created, "only one Robot can be made in a process"
        Robot._created = True
        self._link = socket.socket(fileno=int(os.environ["STAND_IN_SOCKET"])).makefile("rw")
        self._time, self._fields, self._quit = 0, [], False
        self._motors, self._sensors = {}, {}
        self._listen()
        if self._node["type"] == "E-puck":
            limit = {"1": 6.28, "2": 7.536}[self._node.get("version", "1")]
            self._motors = {name: Motor(limit) for name in ("left wheel motor", "right wheel motor")}
            self._sensors = {f"{kind}{n}": Sensor(self, f"{kind}{n}") for kind in ("ps", "ls") for n in range(8)}

    def getName(self):
        return self._node["name"]

    def getDevice(self, name):
        return (self._motors | self._sensors).get(name)

    def step(self, time_step):
        self._check_duration(time_step)
        request = {
            "duration": time_step,
            "speeds": [motor._speed() for motor in self._motors.values()],
            "sensors": [name for name, sensor in self._sensors.items() if sensor._ready_at is not None],
            "fields": self._fields,
            "quit": self._quit,
        }
        self._fields = []
        self._time += time_step
        try:
            print(json.dumps(request), file=self._link, flush=True)
            self._listen()
        except (OSError, ValueError):
            return -1
        return 0

    def _listen(self):
        self._node, self._basic_time_step, self._values, self._named = json.loads(self._link.readline())

    def _check_duration(self, milliseconds):
        assert isinstance(milliseconds, int) and milliseconds > 0, "a duration is a whole number of milliseconds"
        assert milliseconds % self._basic_time_step == 0, "a duration is a multiple of basicTimeStep"


class Supervisor(Robot):
    def getFromDef(self, name):
        assert self._node.get("supervisor"), "this Robot's supervisor field is FALSE"
        return Node(self, name) if name in self._named else None

    def simulationQuit(self, status):
        assert self._node.get("supervisor") and isinstance(status, int)
        self._quit = True
        self.step(int(self._basic_time_step))


class Node:
    def __init__(self, supervisor, name):
        self._supervisor, self._name = supervisor, name

    def getField(self, name):
        return Field(self, name) if name in ("translation", "rotation") else None

    def getPosition(self):
        return self._state()["translation"]

    def getOrientation(self):
        angle = self._state()["rotation"][3]
        return [math.cos(angle), -math.sin(angle), 0, math.sin(angle), math.cos(angle), 0, 0, 0, 1]

    def resetPhysics(self):
        assert self._state()["type"] in ("Solid", "Robot", "E-puck"), "only a Solid has physics"

    def _state(self):
        return self._supervisor._named[self._name]


class Field:
    def __init__(self, node, name):
        self._node, self._name = node, name

    def setSFVec3f(self, value):
        self._set("translation", 3, value)

    def setSFRotation(self, value):
        self._set("rotation", 4, value)

    def _set(self, name, length, value):
        assert self._name == name, "the setter does not match the field's type"
        assert isinstance(value, list) and len(value) == length and all(map(math.isfinite, value))
        self._node._supervisor._fields.append([self._node._name, name, value])
