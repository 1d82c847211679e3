"""Worlds with things at chosen places."""

from odrace_ros.settings import load_settings
from odrace_ros.simulation.spec import Spec
from odrace_ros.simulation.stage import Stage
from odrace_ros.world.grid import file

QUIET = {"noise.sensors": 0, "noise.wheels": 0}


def spec_of(**settings):
    return Spec.of(load_settings(None, {key.replace("__", "."): value for key, value in settings.items()}))


def stage_with(poses, things=None, **settings):
    """`things` gives places by source. All other points go far away."""
    stage = Stage(spec_of(robots=len(poses), **(QUIET | settings)))
    world = stage.world
    for index in range(len(poses), len(world.points)):
        file(world, index, 50.0, 50.0)
    for source, places in (things or {}).items():
        for number, (x, y) in enumerate(places):
            file(world, world.arena.layers[source].first + number, float(x), float(y))
    stage.set_poses(poses)
    return stage


def drive(stage, speeds, turns=0.0, cycles=1):
    for _ in range(cycles):
        stage.observe()
        stage.world.robots["speed"], stage.world.robots["turn"] = speeds, turns
        stage.move()
    return stage.poses()
