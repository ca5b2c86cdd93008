"""The `rameau` command. Every subcommand comes from a plugin."""

import io
import sys
import warnings
from typing import Annotated

import typer

from rameau.base.lazy import resolved
from rameau.base.problems import Problem, RameauError, RameauWarning, UsageError
from rameau.base.progress import showing_progress
from rameau.base.wording import as_written
from rameau.cli.messages import Messages
from rameau.cli.progress_bars import ProgressBars
from rameau.plugin.extensions import Command, Query
from rameau.plugin.faults import problem_of
from rameau.plugin.packages import DISTRIBUTION
from rameau.plugin.registry import Installed, plugin_errors, registry


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"rameau {version(DISTRIBUTION)}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Analyse the harmony of scores, and ask questions of them by name or in SQL.

    Start with: rameau query count-minor-notes
    """


def _app(commands: list[Installed[Command]]) -> typer.Typer:
    app = typer.Typer(
        name="rameau",
        callback=_root,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"max_content_width": 100},
    )
    for command in commands:
        settings = {"ignore_unknown_options": command.item.open_ended}
        app.command(command.item.name, context_settings=settings)(resolved(command.item.run))
    return app


def _check(command: Installed[Command]) -> None:
    with plugin_errors(command):
        typer.main.get_command(_app([command]))


def _commands(arguments: list[str], messages: Messages) -> list[Installed[Command]]:
    """Return the commands to build: only the one called, if any, so that no other can break it."""
    commands = registry().all(Command)
    if arguments and any(command.item.name == arguments[0] for command in commands):
        command = registry().get(Command, arguments[0])
        _check(command)
        return [command]
    if arguments and any(query.item.name == arguments[0] for query in registry().all(Query)):
        raise UsageError(f"{arguments[0]} is a query", hint=f"run `rameau query {arguments[0]}`")
    working = []
    for command in sorted(commands, key=lambda command: command.item.name):
        try:
            _check(command)
            working.append(command)
        except RameauError as error:
            messages.show(Problem(error.problem.message, error.problem.place, error.problem.hint))
    return working


def _run(messages: Messages) -> int:
    try:
        with showing_progress(ProgressBars().track):
            # Wildcards are expanded later, and only in scores: not in patterns or in SQL.
            _app(_commands(sys.argv[1:], messages))(prog_name="rameau", windows_expand_args=False)
    except SystemExit as finished:
        if not isinstance(finished.code, int | None):
            raise
        return finished.code or int(messages.failed)
    except RameauError as error:
        messages.show(error.problem)
        return 2 if isinstance(error, UsageError) else 1
    except Exception as error:
        messages.show(problem_of(error))
    return int(messages.failed)


def run() -> int:
    """Run the command line and return the exit status."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    messages = Messages()
    with warnings.catch_warnings(action="always", category=RameauWarning):
        warnings.showwarning = messages.show_warning
        with as_written():
            return _run(messages)
