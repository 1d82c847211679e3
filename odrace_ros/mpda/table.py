"""An instance as a spreadsheet saves it: a row for each vehicle and each task."""

import csv
import io
import re
from typing import NamedTuple

from odrace_ros.errors import InputError, unknown

KINDS = ("vehicle", "task")
COLUMNS = ("kind", "name", "x", "y", "speed", "ability", "growth", "demand", "state", "threshold")
NOTES = ("note", "notes", "remark", "remarks", "comment", "comments", "description")  # For people alone.
HEADER = re.compile(r'(?:^|[,;\t])[ "]*kind[ "]*(?:[,;\t]|$)', re.IGNORECASE)
# 1,250 or 1.250: the mark may set off thousands or decimals.
AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Row(NamedTuple):
    origin: str
    kind: str
    values: dict[str, str]


def parse_table(text: str, origin: object) -> list[Row]:
    """Rows above the header are a title. Empty rows, empty cells and rows that start with # are left out."""
    lines = io.StringIO(text, newline=None).readlines()
    title = next((number for number, line in enumerate(lines) if HEADER.search(line)), None)
    if title is None:
        raise InputError(f"{origin}: no header row has a column 'kind'; the columns are {', '.join(COLUMNS)}")
    delimiter = max(",;\t", key=lines[title].count)
    reader = csv.reader(lines[title:], delimiter=delimiter, skipinitialspace=True)
    try:
        header = _header(next(reader), origin)
        rows = [
            _row(header, cells, f"{origin}, line {title + reader.line_num}")
            for cells in reader
            if "".join(cells).strip() and not (cells[0].startswith("#") and not any(map(_is_kind, cells)))
        ]
    except csv.Error as error:
        raise InputError(f"{origin}, line {title + reader.line_num}: {error}") from None
    _use_decimal_points(rows, delimiter)
    return rows


def _is_kind(cell: str) -> bool:
    return cell.strip().lower() in KINDS


def _header(cells: list[str], origin: object) -> list[str]:
    header = [cell.strip().lower() for cell in cells]
    for column in filter(None, header):
        if column not in COLUMNS + NOTES:
            raise InputError(f"{origin}: {unknown('column', column[:40], COLUMNS)}")
        if header.count(column) > 1:
            raise InputError(f"{origin}: the column '{column}' is repeated")
    return header


def _row(header: list[str], cells: list[str], origin: str) -> Row:
    filled = {index: cell.strip() for index, cell in enumerate(cells) if cell.strip()}
    for index, cell in filled.items():
        if index >= len(header) or not header[index]:
            raise InputError(f"{origin}: '{cell:.40}' is under no column; is a comma in a number or a name unquoted?")
    values = {header[index]: cell for index, cell in filled.items() if header[index] not in NOTES}
    kind = values.pop("kind", "")
    if not _is_kind(kind):
        raise InputError(f"{origin}: the kind must be vehicle or task (got '{kind:.40}')")
    for column in ("growth", "demand", "state", "threshold") if kind.lower() == "vehicle" else ("speed", "ability"):
        if column in values:
            raise InputError(f"{origin}: a {kind.lower()} has no {column}; leave that cell empty")
    return Row(origin, kind.lower(), values)


def _use_decimal_points(rows: list[Row], delimiter: str) -> None:
    """A file has one decimal mark, which a number such as 0,5 gives away."""
    cells = [(row, column, cell) for row in rows for column, cell in row.values.items() if column != "name"]
    marks = [mark for *_, cell in cells if not AMBIGUOUS.fullmatch(cell) for mark in ".," if mark in cell]
    decimal = marks[0] if marks else "." if delimiter == "," else None
    for row, column, cell in cells:
        if any(mark in cell for mark in ".," if mark != decimal):
            raise InputError(
                f"{row.origin}: {column}: '{cell:.40}' is ambiguous; "
                "use one decimal mark in the whole file, as in 1.2500, and none for thousands"
            )
        row.values[column] = cell.replace(",", ".")
