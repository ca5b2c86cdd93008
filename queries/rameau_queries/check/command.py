"""The arguments of `rameau check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rameau.commands import Request, options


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
