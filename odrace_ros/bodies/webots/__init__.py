"""Webots, with its stock E-puck PROTO."""

import os
import sys
from pathlib import Path


def program() -> Path:
    home = Path(os.environ["WEBOTS_HOME"])
    return home / "Contents" / "MacOS" / "webots" if home.suffix == ".app" else home / "webots"


def missing() -> str | None:
    if not os.environ.get("WEBOTS_HOME"):
        return "Webots is missing: install R2025a from https://cyberbotics.com, and set WEBOTS_HOME to its folder."
    if not (program().is_file() and os.access(program(), os.X_OK)):
        return f"Webots is missing: there is no program {program()}. Set WEBOTS_HOME to the folder that holds Webots."
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        return "Webots needs a display even without --gui, and DISPLAY is not set: run odrace under `xvfb-run -a`."
    return None
