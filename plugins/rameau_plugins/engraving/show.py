"""`rameau show`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from rameau import AnalysedPiece, Task, UsageError
from rameau.commands import (
    Comparison,
    Destination,
    Input,
    LoadedScore,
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
    from rameau_plugins.engraving import engraver, pages

    if not (output or format):
        raise UsageError("there is nowhere to show it", hint="add -o score.html or -o score.svg")
    name = format_name(format, output)
    draw = pages.scores_html if name == "html" else pages.scores_svg
    write = partial(draw, view=pages.View(parse_bars(bars), open_score, width))
    with reporting():
        inputs, make = chosen_pieces(
            scores, analyzers or None, models, task, style, sheet_files, analysts, sheets
        )
        destination = Destination.of(name, output, "scores", force=force)
        if not destination.folder:  # Or the workers engrave.
            engraver.prepare()
        write_pieces(inputs, make, write, destination, Workers(jobs, scheduler))


def format_name(format: str | None, output: Path | None) -> str:
    """Return `html` or `svg`, as the format or else the suffix says."""
    suffix = output.suffix.lower() if output else ""
    name = (format or {"": "html", ".htm": "html"}.get(suffix, suffix[1:])).lower()
    if name not in ("html", "svg"):
        hint = "use html or svg; `rameau analyze` writes ly and musicxml"
        raise UsageError(f'a score cannot be shown as "{name}"', hint=hint)
    return name


def chosen_pieces(
    scores: Sequence[str | Input],
    analyzers: Sequence[str] | None,
    models: Sequence[str] | None,
    task: Task | None,
    style: Literal["tonal", "modal"] | None,
    sheet_files: Sequence[Path] | None,
    analysts: Sequence[str] | None,
    sheets: Path | None,
) -> tuple[list[Input], Callable[[LoadedScore], dict[str, AnalysedPiece]]]:
    """Return the inputs, and a function that gives each one's pieces with their analyses.

    An empty list of `analyzers` asks for none, and `None` for the sheet and the default one.
    """
    with_sheets = bool(sheet_files or analysts or analyzers is None)
    if analyzers is None or analyzers or models:
        comparison = Comparison.of(analyzers or (), models or (), task, with_sheets)
    else:
        comparison = Comparison((), with_sheets)
    inputs = with_chosen_sheets(select(scores, sheets), analysts or (), sheet_files or ())
    return inputs, replace(comparison, drawn=True, style=style).each


def parse_bars(given: str | None) -> tuple[int, int] | None:
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", given or "")
    if given is not None and (not match or int(match[1]) > int(match[2] or match[1])):
        raise UsageError(f'"{given}" is not a range of bars', hint="write --bars 5-8, or --bars 5")
    return (int(match[1]), int(match[2] or match[1])) if match else None
