"""Reading the files that users write, and writing files so that a crash loses nothing."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from odrace_ros.errors import InputError, unknown

CONFIG = Path(str(files("odrace_ros") / "config"))
MAX_YAML_BYTES = 1 << 20
MAX_YAML_VALUES = 1 << 20
DRAFT = ".part"


class Model(BaseModel):
    """A section of a user's file. Unknown keys and numbers that are not finite are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @field_validator("*", mode="before")
    @classmethod
    def _truth_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        """YAML reads yes, no, on and off as truth values, which pydantic would take for 1 and 0."""
        if isinstance(value, bool) and cls.model_fields[info.field_name or ""].annotation in (int, float):
            raise ValueError("must be a number")
        return value


M = TypeVar("M", bound=BaseModel)


def find_config(name: str | Path) -> Path:
    """The user's file of that name, or else the packaged one: `foraging`, `config/studies/main.yaml`."""
    packaged = CONFIG / str(name).removeprefix("config/")
    for path in (Path(name), packaged, Path(f"{packaged}.yaml")):
        if path.is_file():
            return path
    raise InputError(f"{name}: no such file")


def read_text(path: Path, max_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes >> 20} MB")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_json(path: Path, max_bytes: int) -> Any:
    text = read_text(path, max_bytes)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


class _Loader(yaml.SafeLoader):
    """Refuses repeated keys, and reads numbers as people mean them: 1e-2 is 0.01, 010 is ten, 1:30 is text."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.sizes: dict[int, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        node: Any = super().compose_node(parent, index)
        if isinstance(node, yaml.MappingNode):
            self._refuse_repeats([key for key, _ in node.value])
        if isinstance(node, yaml.CollectionNode):
            self._refuse_explosion(node)
        return node

    def _refuse_repeats(self, keys: list[yaml.Node]) -> None:
        seen = set()
        for key in keys:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' is repeated", problem_mark=key.start_mark)
            seen.add(str(key.value))

    def _refuse_explosion(self, node: yaml.CollectionNode) -> None:
        """Aliases let a small file stand for billions of values."""
        children = [value for _, value in node.value] if isinstance(node, yaml.MappingNode) else node.value
        self.sizes[id(node)] = sum(self.sizes.get(id(child), 1) for child in children)
        if self.sizes[id(node)] > MAX_YAML_VALUES:
            raise yaml.MarkedYAMLError(problem=f"more than {MAX_YAML_VALUES} values", problem_mark=node.start_mark)


_TAG = "tag:yaml.org,2002:"
_Loader.yaml_implicit_resolvers = {
    first: [rule for rule in rules if rule[0].removeprefix(_TAG) not in ("int", "float", "timestamp")]
    for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver(_TAG + "int", re.compile(r"[-+]?\d[\d_]*$"), list("-+0123456789"))
_Loader.add_implicit_resolver(
    _TAG + "float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"), list("-+.0123456789")
)
_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value))


def parse_yaml(text: str, origin: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " (the file has a no-break space; retype it as a plain one)" if "\xa0" in text else ""
        raise InputError(f"{origin}{line}: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{origin} is not valid YAML: {error}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    content = parse_yaml(read_text(path, MAX_YAML_BYTES), path)
    if not isinstance(content, dict):
        raise InputError(f"{path} is empty" if content is None else f"{path} must hold `key: value` lines")
    return content


def validate(model: type[M], values: Mapping[str, Any], origin: object = None) -> M:
    """Check the values, or raise an InputError with a line for each wrong key."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        prefix = f"{origin}: " if origin else ""
        raise InputError("\n".join(prefix + _explain(model, fault) for fault in error.errors()[:10])) from None


def _explain(model: type[BaseModel], fault: Mapping[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return unknown("key", key, _keys(model))
    message = fault["msg"].removeprefix("Value error, ")
    if isinstance(fault["input"], str | int | float):
        message += f" (got {fault['input']!r:.60})"
    return f"{key}: {message}" if key else message


def _keys(annotation: Any, prefix: str = "") -> Iterator[str]:
    for inner in get_args(annotation):
        yield from _keys(inner, prefix)
    for name, field in getattr(annotation, "model_fields", {}).items():
        yield prefix + name
        yield from _keys(field.annotation, f"{prefix}{name}.")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write, as on a full disk, does not say by itself which file it was."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is whole and, if `durable`, on the disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}{DRAFT}")
    try:
        with naming(path), draft.open("wb") as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str, durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(text.encode())


def spreadsheet_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe first."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[-+=@]|[\t\r]", value) else value
