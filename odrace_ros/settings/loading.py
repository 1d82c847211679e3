"""Settings from a file, with dotted keys on top."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from odrace_ros.errors import InputError
from odrace_ros.files import find_config
from odrace_ros.settings.model import Settings, merged
from odrace_ros.validation import validate
from odrace_ros.yamls import MAX_LEVELS, parse_yaml, read_yaml


def nest(values: Mapping[Any, Any]) -> dict[str, Any]:
    """{"arena.size": 4} as {"arena": {"size": 4}}."""
    nested: dict[str, Any] = {}
    seen: set[str] = set()
    for key, value in values.items():
        first, *rest = str(key).split(".", MAX_LEVELS)
        for name in reversed(rest):
            value = {name: value}
        leaves = flatten({first: value}).keys()
        for repeated in seen.intersection(leaves):
            raise InputError(f"the key '{repeated}' is repeated")
        seen.update(leaves)
        nested |= merged({first: nested.get(first)}, {first: value})
    return nested


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """The `key=value` words of `--set`."""
    values = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not (key and equals and text):
            raise InputError(f"--set {assignment}: write it as key=value, such as arena.size=4")
        if key in values:
            raise InputError(f"--set {key} is given twice")
        values[key] = parse_yaml(text, f"--set {key}")
    return values


def anchored(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A settings file names other files from its own folder."""
    files = {key: folder / values[key] for key in ("task", "controller") if isinstance(values.get(key), str)}
    return values | {key: str(path) for key, path in files.items() if path.suffix and path.is_file()}


def read_values(config: str | Path | None, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Only what the user said, nested and unchecked."""
    if config is None:
        return nest(overrides)
    path = find_config(config)
    return merged(anchored(nest(read_yaml(path)), path.parent), nest(overrides))


def load_settings(config: str | Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    return validate(Settings, read_values(config, overrides or {}))
