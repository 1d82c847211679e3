"""ROS parameters from pydantic models: the same names, checks and descriptions as in a settings file."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from odrace_ros.errors import InputError
from odrace_ros.files import read_text
from odrace_ros.nodes.options import NodeOptions
from odrace_ros.results.resuming import prepare
from odrace_ros.simulation.spec import Spec
from odrace_ros.validation import validate
from odrace_ros.yamls import parse_yaml

MAX_SPEC_BYTES = 64 << 20
M = TypeVar("M", bound=BaseModel)


class ConfiguredNode(Node):
    """All parameters are read once, at the start, and so are read-only."""

    def __init__(self, name: str, namespace: str | None = None) -> None:
        super().__init__(name, namespace=namespace, automatically_declare_parameters_from_overrides=True)
        self.given = {
            key: parameter.value
            for key, parameter in self.get_parameters_by_prefix("").items()
            if key not in ("use_sim_time", "start_type_description_service")
        }
        """What the user set, and no model has taken yet."""
        for key in self.given:
            self.undeclare_parameter(key)

    def read_options(self, model: type[M]) -> M:
        options = validate(model, {key: self.given.pop(key) for key in model.model_fields if key in self.given})
        self.declare_model(options)
        return options

    def read_spec(self, options: NodeOptions, out: Path | None = None, resume: bool = False) -> Spec:
        """The remaining parameters are settings. A list, which ROS cannot nest, is YAML text."""
        if options.spec:
            if self.given or options.config:
                raise InputError(f"`spec` holds all the settings, so leave out `{next(iter(self.given), 'config')}`")
            path = Path(options.spec)
            try:
                return Spec.model_validate_json(read_text(path, MAX_SPEC_BYTES))
            except ValueError as error:
                raise InputError(f"spec: {path} is not an experiment as a launcher writes it: {error}") from None
        if isinstance(self.given.get("changes"), str):
            self.given["changes"] = parse_yaml(self.given["changes"], "changes")
        return prepare(options.config or None, self.given, out, resume)

    def declare_model(self, model: BaseModel, without: Collection[str] = ()) -> None:
        declarations: list[Any] = [
            (key, value, ParameterDescriptor(description=description, read_only=True))
            for key, value, description in _leaves(model, without)
            if not self.has_parameter(key)
        ]
        self.declare_parameters("", declarations, ignore_override=True)


def _leaves(model: BaseModel, without: Collection[str] = (), prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    for name, field in type(model).model_fields.items():
        key, value, description = prefix + name, getattr(model, name), field.description or ""
        if name in without or value is None:
            continue
        if isinstance(value, BaseModel):
            yield from _leaves(value, prefix=f"{key}.")
        elif isinstance(value, dict):
            yield from ((f"{key}.{inner}", number, description) for inner, number in value.items())
        elif isinstance(value, list | tuple):
            yield key, json.dumps(model.model_dump(mode="json", exclude_none=True)[name]), description
        else:
            yield key, float(value) if field.annotation is float else value, description
