"""The arguments of `rameau serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rameau.commands import options


def serve(
    scores: Annotated[
        list[str] | None,
        Argument(metavar="[SCORES]...", help="Files and folders to offer beside the collections."),
    ] = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65_535, help="0 takes any that is free.")
    ] = 1722,
    host: Annotated[
        str, Option(metavar="NAME", help="The address to listen on. There is no password.")
    ] = "127.0.0.1",
    browser: Annotated[bool, Option(help="Open the page, if this is a terminal.")] = True,
    library: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Where your work is kept. By default, your data folder."),
    ] = None,
    sheets: options.Sheets = None,
    jobs: options.Jobs = None,
) -> None:
    """Open a page on which to analyse, correct, mark and query scores."""
    from rameau_plugins.web.server import run

    run(scores or [], library, sheets, jobs, host, port, browser)
