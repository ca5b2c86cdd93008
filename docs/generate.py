"""Write the manual's reference pages from the code. Run it as `python docs/generate.py`."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import typer

from rameau import Analyzer, Command, Option, Query, Table, check
from rameau.base.options import after_colon, as_flag
from rameau.commands import DISTRIBUTION, Question, Sources, describe_tables, registry, summary
from rameau.engine.views import Plan
from rameau.store.schema import HIT_NOTES, PIECE, PLACE, PLACE_DETAILS, TABLES, Column

Kind = TypeVar("Kind", Analyzer, Command, Query)

NOTICE = "<!-- Written by `python docs/generate.py`. To change it, edit the code's help texts. -->"
LOCATION_COLUMNS = PIECE, *PLACE, *PLACE_DETAILS, HIT_NOTES
SHARED_BY = 4
"""An option that this many commands have is described once, and not under each command."""

QUERIES = """# Query reference

`rameau query NAME [SCORES]` runs a query, and `rameau query NAME --help` describes it as this
page does. [Running queries](queries.md) explains the options that all queries share.

*Needs an analysis* says whether a query depends on keys, chords or phrases, and so on a sheet or an
analyzer. A query whose default output is *counts* lists the places behind them with `--places`.
An option that takes a value is shown with its default."""

ACCURACY = """## Accuracy

The figures are percentages of agreement between a query's result from the automatic analysis and
its result from experts' analyses. *Rows* compares single rows, and *Shares* the distribution of the
counted rows. [Accuracy of the queries](accuracy.md) gives the method."""

COMMANDS = """# Command reference

`rameau COMMAND --help` prints the same descriptions. [Inputs and output](commands.md) explains
`SCORES`, the output formats, the exit status and the environment variables.
`rameau --version` prints the version, and `rameau --install-completion` sets up completion with Tab
in bash, zsh, fish and PowerShell."""

RULES = """## Rules of `rameau check`

*In Bach* is how often Bach's chorales break the rule, with all its kinds counted together.
[Marking exercises](check.md#the-rules-of-harmony) lists the exceptions that the rules allow."""

ANALYZERS = """## Analyzers and their options

An option follows the analyzer's name, as in `-a knn:k=3`, and is shown here with its default.
[Analysing harmony](analyzers.md#options) says when an option takes effect."""

SQL = """# SQL reference

`rameau schema [TABLE]` prints the same descriptions. [Asking in SQL](sql.md) explains how to use
the tables. Each query is a table too, with the columns that the
[query reference](query-reference.md) lists."""

LOCATION = """## Location columns

These columns have the same meaning in every table that has them."""


def installed(kind: type[Kind]) -> list[Kind]:
    """Return Rameau's own plugins of one kind, in order of name."""
    items = [found.item for found in registry().all(kind) if found.package == DISTRIBUTION]
    return sorted(items, key=lambda item: item.name)


def prose(text: str) -> str:
    """Return a help text as one line of Markdown, with its options as code."""
    parts = re.split(r"(`[^`]*`|--[a-z][a-z-]*)", " ".join(text.split()))
    parts[0::2] = [re.sub(r"([\\*~<]|\b_)", r"\\\1", part) for part in parts[0::2]]
    parts[1::2] = [f"`{part.strip('`')}`" for part in parts[1::2]]
    return "".join(parts)


def paragraphs(text: str) -> Iterator[str]:
    """Yield the paragraphs of a help text. One that Typer does not rewrap is a code block."""
    for paragraph in re.split(r"\n\n+", text):
        if paragraph.startswith("\b\n"):
            yield f"```text{paragraph[1:]}\n```"
        else:
            yield prose(paragraph)


def names(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table, or an empty text if there are no rows."""
    cells = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in [headings, ["---"] * len(headings), *cells]]
    return "\n".join(lines) if cells else ""


def column_table(columns: Iterable[Column]) -> str:
    rows = [(f"`{column.name}`", column.type, prose(column.comment)) for column in columns]
    return table(("Column", "Type", "Description"), rows)


def describe_columns(table_name: str) -> Iterator[str]:
    """Yield a table of a SQL table's own columns, and a line that names its location columns."""
    columns = [Column(*row[1:]) for row in describe_tables([table_name]).rows]
    yield column_table(column for column in columns if column not in LOCATION_COLUMNS)
    if location := [column.name for column in columns if column in LOCATION_COLUMNS]:
        yield f"[Location columns](sql-reference.md#location-columns): {names(location)}."


def describe_option(option: Option) -> str:
    return prose(f"{option.help} ({option.kind})" if option.allowed else option.help)


def query_row(question: Question) -> tuple[str, ...]:
    query = question.query.item
    layers = Plan.of(f"FROM {question.table}", Sources()).layers
    return (
        f"[`{query.name}`](#{query.name})",
        prose(summary(query.help)),
        "yes" if "harmony" in layers else "no",
        "counts" if question.counts else "rows",
    )


def describe_query(question: Question) -> Iterator[str]:
    query = question.query.item
    yield f"## {query.name}"
    yield from paragraphs(question.about.removesuffix(query.accuracy).strip())
    options = [
        (f"`{as_flag(name, 'FILE' if option.read else option.default)}`", describe_option(option))
        for name, option in question.options.items()
    ]
    yield table(("Option", "Description"), options)
    held = "the counts" if question.is_summary else "the rows"
    yield f"The SQL table `{question.table}` holds {held}:"
    yield from describe_columns(question.table)


def accuracy_table() -> str:
    text = (files("rameau_queries") / "accuracy.csv").read_text(encoding="utf-8")
    _, *measured = csv.reader(text.splitlines())
    rows = [
        (f"`{query}`", *figures, names(compared.split(", ")), f"`{counted}`")
        for query, compared, counted, *figures in sorted(measured)
    ]
    figures = ["Rows: chorales", "Rows: other music", "Shares: chorales", "Shares: other music"]
    return table(("Query", *figures, "Rows must agree in", "Shares are of"), rows)


def query_reference() -> Iterator[str]:
    questions = [Question.named(query.name) for query in installed(Query)]
    yield QUERIES
    headings = "Query", "Summary", "Needs an analysis", "Default output"
    yield table(headings, map(query_row, questions))
    yield ACCURACY
    yield accuracy_table()
    for question in questions:
        yield from describe_query(question)


def parameters(command: Command) -> list[Any]:
    """Return Typer's arguments and options of a command. Their classes are not public."""
    app = typer.Typer(add_completion=False)
    app.command(command.name)(command.run)
    return [p for p in typer.main.get_command(app).params if "--help" not in p.opts]


def is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def spelling(parameter: Any) -> str:
    """Return an argument or an option as the user writes it, such as `--jobs, -j N`."""
    choices = "|".join(getattr(parameter.type, "choices", ()))
    value: str = parameter.metavar or choices
    if is_argument(parameter):
        return value
    return f"{', '.join(parameter.opts + parameter.secondary_opts)} {value}".strip()


def parameter_row(parameter: Any) -> tuple[str, ...]:
    has_default = not isinstance(parameter.default, bool | None)
    default = f" Default: `{parameter.default}`." if has_default else ""
    return f"`{spelling(parameter)}`", prose(parameter.help) + default


def describe_command(command: Command, shared: Sequence[tuple[str, ...]]) -> Iterator[str]:
    accepted = parameters(command)
    arguments = [spelling(parameter) for parameter in accepted if is_argument(parameter)]
    yield f"## {command.name}"
    yield f"`{' '.join(['rameau', command.name, *arguments])}`"
    yield from paragraphs(command.help)
    rows = [row for row in map(parameter_row, accepted) if row not in shared]
    yield table(("Argument or option", "Description"), rows)
    if flags := [p.opts[0] for p in accepted if parameter_row(p) in shared]:
        yield f"[Shared options](#shared-options): {names(flags)}."


def rule_table(rules: Table) -> str:
    rows = [
        (f"`{rule}`", prose(finds), bach or "", names(kinds or ()))
        for rule, finds, bach, kinds in rules.rows
    ]
    return table(("Rule", "Finds", "In Bach", "Kinds besides `plain`"), rows)


def analyzer_row(analyzer: Analyzer) -> tuple[str, ...]:
    options = [
        f"`{after_colon(name, option.default)}`: {describe_option(option)}"
        for name, option in analyzer.options.items()
    ]
    return f"`{analyzer.name}`", analyzer.layer, prose(summary(analyzer.help)), "<br>".join(options)


def command_reference() -> Iterator[str]:
    commands = installed(Command)
    options = (p for command in commands for p in parameters(command) if not is_argument(p))
    uses = Counter(map(parameter_row, options))
    shared = sorted(row for row, count in uses.items() if count >= SHARED_BY)
    yield COMMANDS
    index = [(f"[`{c.name}`](#{c.name})", prose(summary(c.help))) for c in commands]
    yield table(("Command", "Summary"), index)
    yield "## Shared options"
    yield table(("Option", "Description"), shared)
    for command in commands:
        yield from describe_command(command, shared)
    yield RULES
    yield rule_table(check(rules=True))
    yield ANALYZERS
    analyzers = sorted(installed(Analyzer), key=lambda item: (item.layer, item.task, item.name))
    yield table(("Analyzer", "Layer", "Summary", "Options"), map(analyzer_row, analyzers))


def sql_reference() -> Iterator[str]:
    yield SQL
    yield LOCATION
    yield column_table(LOCATION_COLUMNS)
    for name, schema in TABLES.items():
        yield f"## {name}"
        yield f"{prose(schema.comment)}."
        yield from describe_columns(name)


def pages() -> dict[str, str]:
    """Return the text of each generated page, by its file name in docs/."""
    blocks = {
        "query-reference.md": query_reference(),
        "command-reference.md": command_reference(),
        "sql-reference.md": sql_reference(),
    }
    return {
        name: "\n\n".join([NOTICE, *filter(None, page)]) + "\n" for name, page in blocks.items()
    }


if __name__ == "__main__":
    for file_name, page_text in pages().items():
        Path(__file__).with_name(file_name).write_text(page_text, encoding="utf-8", newline="\n")
