"""The `odrace` command. Each public module here is a verb, and imports what is heavy only when it runs."""

import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from odrace_ros import __version__
from odrace_ros.errors import OdraceError, exit_status, explain


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"odrace {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Embodied evolution for e-puck swarms.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for verb in (module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")):
        command = import_module(f"{__name__}.{verb}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=verb)
        else:
            app.command(verb)(command)
    return app


def main() -> None:
    try:
        build_app()(prog_name="odrace")
    except (OdraceError, OSError) as error:
        print(f"odrace: {explain(error)}", file=sys.stderr)
        sys.exit(exit_status(error))
