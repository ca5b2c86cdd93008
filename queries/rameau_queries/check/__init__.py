"""`rameau check`: marking harmony exercises, and the query `part-writing`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rameau import Command, Query, hookimpl, lazy
from rameau.commands import Layers, Request, options
from rameau_queries import queries_of
from rameau_queries.check.findings import Finding


def part_writing(layers: Layers) -> Iterator[Finding]:
    """Each breach of the textbook's rules, as `rameau check` reports it.

    `rameau check --rules` states the rules. Except for parallels, none applies across a fermata.

    Compared by rule.
    """
    from rameau_queries.check.exercise import Exercise
    from rameau_queries.check.rules import findings_of

    return iter(findings_of(Exercise.of(layers)))


def check(
    scores: Annotated[
        list[str] | None,
        Argument(metavar="SCORES...", help="Exercises: files, or folders or zips of them."),
    ] = None,
    rubric: Annotated[
        Path | None,
        Option(metavar="FILE", help="A TOML file of your rules, ranges and costs."),
    ] = None,
    given: Annotated[
        str | None,
        Option(metavar="FILE", help="The bass or the melody that was set, with any figures."),
    ] = None,
    skip: Annotated[
        list[str] | None, Option(metavar="RULE", help="Switch a rule off. May be repeated.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="RULE", help="Apply only this rule. May be repeated.")
    ] = None,
    rules: Annotated[bool, Option("--rules", help="List the rules.")] = False,
    summary: Annotated[bool, Option("--summary", help="Give one row for each piece.")] = False,
    source: options.Source = None,
    model: options.Model = None,
    sheets: options.Sheets = None,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Mark harmony exercises: voice leading, chords, Roman numerals and figured bass.

    With -o FOLDER, each student gets a report, and you get class.csv and class.html. Add
    --format musicxml for copies of the scores with the findings written in.
    """
    from rameau_queries.check import output as written
    from rameau_queries.check.marking import Marking

    request = Request(scores, source, model, sheets=sheets, jobs=jobs, scheduler=scheduler)
    marking = Marking.of(request, rubric, given, skip, only)
    written.write(marking, rules, summary, format, output, force)


@hookimpl
def rameau_queries() -> list[Query]:
    return queries_of(__file__, part_writing)


@hookimpl
def rameau_commands() -> list[Command]:
    return [Command("check", check, answer=lazy(f"{__name__}.reports:answer"))]
