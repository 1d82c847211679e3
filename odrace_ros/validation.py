"""Checking what users write against a model, with errors that name the key."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from odrace_ros.errors import InputError, unknown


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
