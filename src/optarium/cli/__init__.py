"""The ``optarium`` program. Each command is the function of its own name in its own module."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from optarium import __version__
from optarium.core import AmbiguityError, InputError, MissingExtraError

__all__ = ["main"]

_COMMANDS = {
    "Read and teach": ["book", "lab", "explore", "course", "chapters", "chapter"],
    "Check": ["run", "verify", "sweep", "race", "record", "doctor"],
    "Use on your own data": [
        "transport",
        "schedule",
        "effect",
        "network",
        "restore",
        "pca",
        "carbon",
        "prompt",
    ],
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"optarium {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A book that runs: recent methods of optimization and learning, with theorems as tests.

    Exit status: 0 done; 1 it ran, but did not converge or a claim failed; 2 bad input.
    """


def _app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    for panel, names in _COMMANDS.items():
        for name in names:
            command = getattr(import_module(f"{__name__}.{name}"), name)
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name, rich_help_panel=panel)
            else:
                app.command(name, rich_help_panel=panel)(command)
    return app


def _flags(arguments: Sequence[str] | None) -> set[str]:
    """Those of the command that was run."""
    command: Any = typer.main.get_command(_app())
    for word in sys.argv[1:] if arguments is None else arguments:
        command = getattr(command, "commands", {}).get(word, command)
    return {flag for parameter in command.params for flag in parameter.opts}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the program, and exit with its status."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a Windows pipe cannot take Greek letters
            stream.reconfigure(errors="backslashreplace")
    try:
        _app()(arguments, prog_name="optarium")
    except (InputError, MissingExtraError) as error:
        from optarium.cli.output import printable
        from optarium.cli.reading import with_flags

        message = (
            with_flags(error, _flags(arguments)) if isinstance(error, AmbiguityError) else error
        )
        print(f"Error: {printable(message)}", file=sys.stderr)
        sys.exit(2)
