"""Errors and warnings in the terms of the page: with no option, command or path in them."""

import re
from pathlib import Path
from typing import NamedTuple

from rameau import Problem
from rameau.commands import without_folders
from rameau_plugins.web.library import sheet_suffixes
from rameau_plugins.web.workspace import workspace

_PHRASES = {
    "`rameau schema` lists the tables and their columns": "the tables are listed under SQL",
    "`rameau schema` lists them": "they are listed under SQL",
    "leave out --source sheet": "choose other labels under Options",
    "queries use it only with --source sheet": "questions use it only for “people’s alone”",
    "--source sheet uses": "“people’s alone”, under Options, uses",
    "add --source default": "choose the labels “Rameau’s alone” under Options",
    "add --style tonal or modal": "choose a style under Options",
    "give it a sheet, or name an analyzer as the source": "of a melody, ask about contours",
    "try another --source": "choose other labels under Options",
    "with --source": "under Options",
    "add your own with --metadata": "drop a CSV file with a column “piece” and your own columns",
    "with --metadata": "by dropping a CSV file with a column “piece”",
    "--metadata can": "a CSV file with a column “piece”, dropped here, can",
    "--repeats and --no-repeats are": "--repeats is",
    ", as `rameau check` reports it": "",
    "`rameau search`": "Search",
    "add --where": "add a filter",
    "--where": "the filter",
    "--by": "“compare pieces by”",
    "run rameau query": "ask",
    "rameau query": "the question",
    "ask for less, or use `rameau sql`, which has no limits": "ask about fewer scores or columns",
    "see the SQL table problems": "the SQL “FROM problems” lists them",
    "leave out --": "untick --",
    "the sheet": "the analysis",
}
_NOT_ON_THE_PAGE = re.compile(
    r"`(?:rameau|query) ?[^`]*`|RAMEAU_|(?<![^\s(])-[ao] "
    r"|--(?:bars|db|force|format|jobs|model|scheduler|sheets?|task|trees)\b"
)
_ABOUT_A_COMMAND = re.compile(r"(?:^|(?<=\.)\s+)`rameau [^.]*\.")
_OPTION = re.compile(r""""[^"]*"|(?<![^\s(])--(?:no-)?([a-z][a-z-]*)""")


class Said(NamedTuple):
    """A problem as the page shows it."""

    where: str
    message: str
    hint: str
    excerpt: str


def said(problem: Problem) -> Said:
    place, where = problem.place, problem.piece or ""
    if place and place.path.suffix != ".py":
        where = _file(place.path, problem.piece) + (f", line {place.line}" if place.line else "")
    clauses = _rephrased(problem.hint or "").split("; ")
    hint = "; ".join(clause for clause in clauses if not _NOT_ON_THE_PAGE.search(clause))
    return Said(
        where, in_page_terms(problem.message), _without_options(hint), problem.excerpt or ""
    )


def in_page_terms(text: str) -> str:
    """Return a message, or a query's help, with the page's names for options."""
    return _without_options(_ABOUT_A_COMMAND.sub("", _rephrased(text)))


def _file(path: Path, piece: str | None) -> str:
    """Return what the user calls a file. They did not name those in the library."""
    if not path.is_relative_to(workspace().library.folder):
        return piece if piece and ":" in piece else path.name
    for suffix in (suffix for suffix in sheet_suffixes() if path.name.endswith(suffix)):
        return f"The analysis of {piece or path.name.removesuffix(suffix)}"
    return piece or path.stem


def _rephrased(text: str) -> str:
    for phrase, instead in _PHRASES.items():
        text = text.replace(phrase, instead)
    return str(without_folders(text))


def _without_options(text: str) -> str:
    """Return a text with “count by” for `--count-by`. The user's quoted words stay as they are."""
    return _OPTION.sub(lambda m: f"“{m[1].replace('-', ' ')}”" if m[1] else m[0], text)
