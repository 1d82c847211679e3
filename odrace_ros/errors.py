"""Failures that the command line reports in one message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class OdraceError(Exception):
    """Something that odrace depends on failed: a simulator, a node, the disk."""

    exit_status = 1


class InputError(OdraceError, ValueError):
    """An option, a setting or a file is wrong. The message names the cause."""

    exit_status = 2


def unknown(kind: str, name: str, valid: Iterable[str]) -> str:
    """The message for a misspelt name, with the nearest valid one."""
    name = name[:200]
    nearest = get_close_matches(name.lower(), list(valid), n=1, cutoff=0)
    return f"unknown {kind} '{name}'" + (f"; the nearest valid one is '{nearest[0]}'" if nearest else "")


def explain(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) if isinstance(error, OdraceError | OSError) else f"{type(error).__name__}: {error}"


def exit_status(error: BaseException) -> int:
    return error.exit_status if isinstance(error, OdraceError) else 1
