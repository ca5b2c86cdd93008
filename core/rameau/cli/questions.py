"""`rameau query`, `rameau sql` and `rameau schema`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rameau.analyzers import sources
from rameau.api import answer
from rameau.cli.about import summary
from rameau.cli.options import Format, Jobs, Model, OptionalScores, Output, Sheets, Source, TaskName
from rameau.cli.output import Destination
from rameau.extensions import Query
from rameau.inputs.workers import Workers
from rameau.problems import UsageError, did_you_mean
from rameau.registry import registry
from rameau.table import Table


def query(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="The query.")] = None,
    scores: OptionalScores = None,
    source: Source = None,
    model: Model = None,
    task: TaskName = None,
    sheets: Sheets = None,
    count_by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Show how often each value occurs. May be repeated."),
    ] = None,
    format: Format = None,
    output: Output = None,
    jobs: Jobs = None,
    help: Annotated[bool, typer.Option("--help", help="Show this, or what NAME counts.")] = False,
) -> None:
    """Run a query by name, or list the queries."""
    chosen = registry().get(Query, name).item if name else None
    if help:
        typer.echo(f"{chosen.help}\n\n{context.get_help()}" if chosen else context.get_help())
        return
    destination = Destination.of(format, output)
    if not chosen:
        rows = [(q.item.name, q.package, summary(q.item.help)) for q in registry().all(Query)]
        destination.show(Table(("name", "package", "summary"), sorted(rows)))
        return
    labels = sources.Source.named(source, model, task)
    table, inputs = answer(chosen, scores or (), labels, sheets, Workers(jobs))
    if count_by and "percent" in table.columns:
        raise UsageError(f"{chosen.name} gives frequencies already", hint="leave out --count-by")
    if count_by:
        table = table.count_by(*(part.strip() for given in count_by for part in given.split(",")))
    destination.show(table, (file for item in inputs for file in item.files))


def sql(
    statement: Annotated[
        str,
        typer.Argument(
            metavar="[SQL]",
            help="A SELECT, a .sql file, or - for standard input.",
            show_default=False,
        ),
    ] = "-",
    scores: OptionalScores = None,
    source: Source = None,
    model: Model = None,
    task: TaskName = None,
    sheets: Sheets = None,
    format: Format = None,
    output: Output = None,
    jobs: Jobs = None,
) -> None:
    """Ask in SQL. `rameau schema` describes the tables."""
    destination = Destination.of(format, output)
    question: str | Path = statement
    if statement == "-":
        if sys.stdin.isatty():
            hint = 'try rameau sql "SELECT piece, title FROM pieces"'
            raise UsageError("no SQL was given", hint=hint)
        question = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    elif statement.lower().endswith(".sql") and "\n" not in statement:
        question = Path(statement)
    labels = sources.Source.named(source, model, task)
    table, inputs = answer(question, scores or (), labels, sheets, Workers(jobs))
    files = [question] if isinstance(question, Path) else []
    destination.show(table, files + [file for item in inputs for file in item.files])


def schema(
    tables: Annotated[
        list[str] | None, typer.Argument(metavar="[TABLE]...", help="By default, all of them.")
    ] = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Describe the tables that SQL can use. Each query is one of them."""
    from rameau.store.catalogue import describe_tables
    from rameau.store.views import table_names

    destination = Destination.of(format, output)
    names = [table.lower().replace("-", "_") for table in tables or ()]
    for name in names:
        if name not in table_names():
            hint = did_you_mean(name, table_names(), "`rameau schema` lists them")
            raise UsageError(f'there is no table called "{name}"', hint=hint)
    destination.show(describe_tables(names or table_names()))
