"""Arguments and options that commands share. A plugin's commands may use them too."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rameau.model.terms import Style
from rameau.plugin.extensions import Analyzer, Extension, Task, Writer
from rameau.plugin.registry import registry


def completing(kind: type[Extension], *also: str) -> Callable[[], list[str]]:
    """Return a function that lists the names of a kind of extension, for shell completion."""
    return lambda: sorted({*also, *(installed.item.name for installed in registry().all(kind))})


def analyzer_option(help: str) -> Any:
    names = completing(Analyzer)
    return Option("--analyzer", "-a", metavar="NAME", autocompletion=names, help=help)


def format_option(help: str) -> Any:
    return Option("--format", "-f", metavar="NAME", autocompletion=completing(Writer), help=help)


def output_option(help: str, metavar: str = "PATH") -> Any:
    return Option("--output", "-o", metavar=metavar, help=help)


_SCORES = "Files, folders, zips and collections, such as chorales:1-10,42 or examples:all."

Scores = Annotated[list[str], Argument(metavar="SCORES...", help=_SCORES)]
OptionalScores = Annotated[
    list[str] | None,
    Argument(metavar="[SCORES]...", help=f"{_SCORES} By default, chorales:distinct."),
]
KeepDuplicates = Annotated[
    bool, Option("--keep-duplicates", help="Count every copy of the same music.")
]
Force = Annotated[
    bool, Option("--force", help="Let -o replace a model, an export or another kind of file.")
]
Source = Annotated[
    list[str] | None,
    Option(
        "--source",
        metavar="NAME",
        autocompletion=completing(Analyzer, "sheet"),
        help="An analyzer of any layer, or 'sheet'. May be repeated. "
        "By default a sheet that fits, else the default analyzers.",
    ),
]
StyleName = Annotated[
    Style | None,
    Option(
        "--style",
        case_sensitive=False,
        help="Which kind of cadences the music has. By default it is told from each piece.",
    ),
]
Sheets = Annotated[
    Path | None, Option("--sheets", metavar="FOLDER", help="Look for answer sheets here, by name.")
]
Metadata = Annotated[
    Path | None,
    Option("--metadata", metavar="FILE", help="A CSV file whose columns are added to pieces."),
]
Db = Annotated[
    Path | None, Option("--db", metavar="EXPORT", help="Answer from an export, not from scores.")
]
_FORMATS = (
    "table, csv, json, markdown, latex or html; for a figure, svg, pdf or png. "
    "By default it follows the suffix of -o."
)
Format = Annotated[str | None, format_option(_FORMATS)]
Output = Annotated[Path | None, output_option("Write here, not to the screen.", "FILE")]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", metavar="N", min=0, help="Worker processes. By default, every core."),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Do the work on this Dask cluster.")
]
Model = Annotated[
    str | None, Option("--model", metavar="MODEL", help="Use a model that you trained.")
]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="MODEL", help="Use a model that you trained. May be repeated."),
]
TaskName = Annotated[
    Task | None,
    Option(
        "--task",
        help="Roman numerals, chord names, trees or phrases. By default, as the analyzer gives.",
    ),
]
Trees = Annotated[
    str | None,
    Option("--trees", metavar="NAME", help="For tree_nodes: default, pcfg, a model, or 'sheet'."),
]
SheetFiles = Annotated[
    list[Path] | None,
    Option("--sheet", metavar="FILE", help="Use this sheet of the one score. May be repeated."),
]
Analysts = Annotated[
    list[str] | None,
    Option(
        "--analyst",
        metavar="NAME",
        help="smith for x-smith.fun, B for analysis_B.txt, first or all. May be repeated.",
    ),
]
By = Annotated[
    str | None,
    Option(
        "--by",
        metavar="COLUMN",
        help="Compare groups of pieces: composer, folder, year/50, year:1750,1800 or any metadata.",
    ),
]
CountBy = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="Show how often each value occurs. May be repeated."),
]
