"""`rameau query`, `rameau sql`, `rameau schema` and `rameau export`."""

import sys
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer
from typer import Argument, Option

from rameau.base.files import decode
from rameau.base.options import Options, as_flag, describe_options
from rameau.base.problems import UsageError
from rameau.cli import options
from rameau.cli.messages import say, short
from rameau.cli.output import Destination
from rameau.engine.questions import Question
from rameau.engine.request import Request
from rameau.model.table import Table
from rameau.plugin.extensions import Query, summary
from rameau.plugin.registry import registry

_HELP_WIDTH = 96


def query(
    context: typer.Context,
    name: Annotated[
        str | None,
        Argument(
            metavar="[NAME]",
            help="The query, or your own .sql or .py file.",
            autocompletion=options.completing(Query),
        ),
    ] = None,
    scores: options.OptionalScores = None,
    source: options.Source = None,
    style: options.StyleName = None,
    model: options.Model = None,
    task: options.TaskName = None,
    trees: options.Trees = None,
    sheets: options.Sheets = None,
    metadata: options.Metadata = None,
    db: options.Db = None,
    keep_duplicates: options.KeepDuplicates = False,
    where: Annotated[
        str | None, Option(metavar="SQL", help="Keep only some rows: \"voice = 'Bass'\"")
    ] = None,
    count_by: options.CountBy = None,
    by: options.By = None,
    places: Annotated[
        bool, Option("--places", help="List each place, if the query counts them.")
    ] = False,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    help: Annotated[bool, Option("--help", help="Show this, or what NAME counts.")] = False,
) -> None:
    """Run a query by name, or list the queries."""
    if name and name.startswith("-"):
        raise UsageError(f"there is no option {name}", hint="a query's own options follow its name")
    question = Question.named(name, {}, where, count_by, places, by) if name else None
    if help:
        typer.echo(f"{_help(question)}\n\n{context.get_help()}" if question else context.get_help())
        return
    if question:
        question.check_options(context.params.keys() - {"name", "scores"})
    destination = Destination.of(format, output, *(["picture"] if question else []), force=force)
    if not question:
        rows = [(q.item.name, q.package, summary(q.item.help)) for q in registry().all(Query)]
        destination.show(Table(("name", "package", "summary"), sorted(rows)))
        return
    given, scores = _split_options(question.options, scores or [])
    request = Request(
        scores,
        source,
        model,
        trees,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        task=task,
        db=db,
        metadata=metadata,
        style=style,
    )
    destination.show(request.report(replace(question, given=given)))


def _help(question: Question) -> str:
    query = question.query
    text = f"{query.item.help}\n\n{fill(query.item.accuracy, _HELP_WIDTH)}".strip()
    about = describe_options(text, "Its own options:", question.options, as_flag)
    return f"{about}\n\nTo change it, copy {short(query.item.file)} and run your copy.".strip()


def _split_options(known: Options, words: list[str]) -> tuple[dict[str, object], list[str]]:
    """Return a query's options, such as `--length 3` or `--no-inversions`, and the scores."""
    given: dict[str, object] = {}
    scores, rest = [], iter(words)
    flags = {name for name, option in known.items() if isinstance(option.default, bool)}
    for word in rest:
        name, equals, value = word.lstrip("-").partition("=")
        name = name.replace("-", "_")
        if not word.startswith("-"):
            scores.append(word)
        elif not equals and name.removeprefix("no_") in flags:
            given[name.removeprefix("no_")] = name in flags
        else:
            given[name] = value if equals else next(rest, "")
    return given, scores


def sql(
    statement: Annotated[
        str,
        Argument(
            metavar="[SQL]",
            help="A SELECT, a .sql file, or - for standard input.",
            show_default=False,
        ),
    ] = "-",
    scores: options.OptionalScores = None,
    source: options.Source = None,
    style: options.StyleName = None,
    model: options.Model = None,
    task: options.TaskName = None,
    trees: options.Trees = None,
    sheets: options.Sheets = None,
    metadata: options.Metadata = None,
    db: options.Db = None,
    keep_duplicates: options.KeepDuplicates = False,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Ask in SQL. `rameau schema` describes the tables."""
    destination = Destination.of(format, output, "picture", force=force)
    question: str | Path = statement
    if statement == "-":
        if sys.stdin.isatty():
            hint = 'try rameau sql "SELECT piece, title FROM pieces"'
            raise UsageError("no SQL was given", hint=hint)
        question = decode(sys.stdin.buffer.read())
    elif statement.lower().endswith(".sql") and "\n" not in statement:
        question = Path(statement)
    request = Request(
        scores,
        source,
        model,
        trees,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        task=task,
        db=db,
        metadata=metadata,
        style=style,
    )
    destination.show(request.report(question))


def schema(
    tables: Annotated[
        list[str] | None, Argument(metavar="[TABLE]...", help="By default, all of them.")
    ] = None,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
) -> None:
    """Describe the tables that SQL can use. Each query is one of them."""
    from rameau.engine.catalogue import describe_tables

    Destination.of(format, output, force=force).show(describe_tables(tables or ()))


def export(
    target: Annotated[
        Path, Argument(metavar="TARGET", help="x.duckdb, or a folder for Parquet files.")
    ],
    scores: options.OptionalScores = None,
    tables: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Only these, such as notes,chords. By default, all."),
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace an earlier export.")] = False,
    source: options.Source = None,
    style: options.StyleName = None,
    model: options.Model = None,
    trees: options.Trees = None,
    sheets: options.Sheets = None,
    metadata: options.Metadata = None,
    keep_duplicates: options.KeepDuplicates = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Write the tables to keep or share. They open in DuckDB, pandas and R, and with --db."""
    request = Request(
        scores,
        source,
        model,
        trees,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        metadata=metadata,
        style=style,
    )
    say(f"{request.export(target, tables, force)}; written to {target}")
