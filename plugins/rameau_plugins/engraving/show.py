"""`rameau show`."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from rameau import UsageError
from rameau.commands import (
    Comparison,
    Destination,
    Workers,
    options,
    reporting,
    select,
    with_chosen_sheets,
    write_pieces,
)


def show(
    scores: options.Scores,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="PATH", help="x.html, x.svg, or a folder for a file each."
        ),
    ] = None,
    force: options.Force = False,
    analyzers: Annotated[
        list[str] | None, options.analyzer_option("May be repeated. By default, sheet and default.")
    ] = None,
    bars: Annotated[str | None, Option(metavar="A-B", help="Only these bars, such as 5-8.")] = None,
    open_score: Annotated[
        bool, Option("--open-score", help="Keep a choir on its own staves, not on two.")
    ] = False,
    width: Annotated[
        int, Option(metavar="PIXELS", min=300, max=10_000, help="Of the page.")
    ] = 1000,
    models: options.Models = None,
    task: options.TaskName = None,
    style: options.StyleName = None,
    sheet_files: options.SheetFiles = None,
    analysts: options.Analysts = None,
    sheets: options.Sheets = None,
    format: Annotated[
        str | None, Option("--format", "-f", metavar="NAME", help="html or svg.")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Engrave scores with their phrases, and a row of numerals for each source."""
    from rameau_plugins.engraving import pages

    if not (output or format):
        raise UsageError("there is nowhere to show it", hint="add -o score.html or -o score.svg")
    suffix = output.suffix.lower() if output else ""
    name = (format or {"": "html", ".htm": "html"}.get(suffix, suffix[1:])).lower()
    if name not in ("html", "svg"):
        hint = "use html or svg; `rameau analyze` writes ly and musicxml"
        raise UsageError(f'a score cannot be shown as "{name}"', hint=hint)
    draw = pages.scores_html if name == "html" else pages.scores_svg
    write = partial(draw, view=pages.View(_bars(bars), open_score, width))
    comparison = Comparison.of(
        analyzers or (), models or (), task, bool(sheet_files or analysts or not analyzers)
    )
    with reporting():
        inputs = with_chosen_sheets(select(scores, sheets), analysts or (), sheet_files or ())
        write_pieces(
            inputs,
            replace(comparison, drawn=True, style=style).each,
            write,
            Destination.of(name, output, "scores", force=force),
            Workers(jobs, scheduler),
        )


def _bars(given: str | None) -> tuple[int, int] | None:
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", given or "")
    if given is not None and (not match or int(match[1]) > int(match[2] or match[1])):
        raise UsageError(f'"{given}" is not a range of bars', hint="write --bars 5-8, or --bars 5")
    return (int(match[1]), int(match[2] or match[1])) if match else None
