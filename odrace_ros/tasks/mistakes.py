"""Turning a failure in a user's task file into a message that points at the line."""

import re
import traceback

from numba.core.errors import NumbaError

from odrace_ros.errors import InputError

ALLOCATES = "compiled task code cannot make arrays, lists or strings; keep an array in STATE"


def _first_lines(error: NumbaError) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    if "NRT" in text or "returning of array" in text:
        return ALLOCATES
    if refused := re.search(r"found for signature:\s+>>> (\w+)\(", text):
        return f"{refused[1]} cannot take this number or kind of arguments"
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("Failed in ")]
    return re.sub(r"Record\(.*", "that record", lines[0])[:300]


def _is_missing_field(error: BaseException) -> bool:
    """numba reports an unknown field of a record as a bare KeyError, with no line."""
    return isinstance(error, KeyError) and "numba" in traceback.extract_tb(error.__traceback__)[-1].filename


def _line_of(error: BaseException, source: list[str], file: str) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == file:
        return error.lineno
    if isinstance(error, NumbaError):
        match = re.search(rf'{re.escape(file)}(?: \(|", line )(\d+)', str(error))
        return int(match[1]) if match else None
    lines = [frame.lineno or 0 for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    if not lines and _is_missing_field(error):
        uses = re.compile(rf"\.{re.escape(error.args[0])}\b")
        lines = [number for number, text in enumerate(source, 1) if uses.search(text)][:1]
    return lines[-1] if lines else None


def mistake(error: BaseException, source: str, file: str, shown_as: str) -> InputError:
    """`file` is the name that the source ran under, and `shown_as` is the user's own name for it."""
    if isinstance(error, NumbaError):
        cause = f"cannot be compiled: {_first_lines(error)}"
    elif _is_missing_field(error):
        cause = f"cannot be compiled: there is no field {error}"
    else:
        cause = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    lines = source.split("\n")
    line = _line_of(error, lines, file)
    if line is None:
        return InputError(f"{shown_as}: {cause}")
    return InputError(f"{shown_as}, line {line}: {cause}\n    {lines[line - 1].strip()}")
