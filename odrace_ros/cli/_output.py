"""What every verb prints: a summary for people, or one JSON object for programs."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object on standard output, and nothing else.")]


def show(as_json: bool, facts: Mapping[str, Any], summary: str) -> None:
    print(json.dumps(facts, allow_nan=False) if as_json else summary)
