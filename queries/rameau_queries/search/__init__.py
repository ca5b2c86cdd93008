"""`rameau search`. It reads the cached tables, so a new pattern needs no new analysis."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from typer import Argument, Option

from rameau import Command, UsageError, hookimpl
from rameau.commands import Counting, Destination, Request, comma_separated, count, options

_PLACE = "piece", "measure", "beat", "onset", "duration"
_DETAILS = frozenset({"onset", "duration"})
_HARMONISATIONS = Counting(["harmonisation"], ["mode"], example=True, groups="by name")


def search(
    pattern: Annotated[str, Argument(metavar="PATTERN", help="In quotes.")],
    scores: options.OptionalScores = None,
    inversions: Annotated[
        bool, Option(help="Whether inversions matter. If not, V stands for V6 and V7 too.")
    ] = True,
    voice: Annotated[
        str | None,
        Option(metavar="NAME", help="For a melody: a line, bass, or all. By default, the top."),
    ] = None,
    repeats: Annotated[bool, Option(help="For a melody: whether repeated notes count.")] = True,
    mode: Annotated[
        Literal["major", "minor"] | None, Option(help="Only in keys of this mode.")
    ] = None,
    places: Annotated[
        bool, Option("--places", help="For a melody: list each place, not the harmonisations.")
    ] = False,
    count_by: options.CountBy = None,
    source: options.Source = None,
    model: options.Model = None,
    sheets: options.Sheets = None,
    metadata: options.Metadata = None,
    keep_duplicates: options.KeepDuplicates = False,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find a progression or a melody, in any key.

    \b
    "ii65 V I"    numerals within one key; V* is V in any position, with or without a seventh
    "3 2 1"       degrees, read in the key of the last note; b3 and #4 are exact
    "+4 -2 M-2"   intervals up and down, of any quality or of the one named
    In each, ? is any one, * is up to eight of any, and I|i is either.
    """
    from rameau_queries.search import melodies, progressions
    from rameau_queries.search.patterns import parse_pattern

    for word in pattern, *(scores or ()):
        if word.startswith("--"):
            raise UsageError(f"there is no option {word}", hint="`rameau search --help` lists them")
    destination, parsed = Destination.of(format, output, force=force), parse_pattern(pattern)
    harmonic = parsed.kind == "numeral"
    if (voice or not repeats) if harmonic else not inversions:
        hint = "--voice and --no-repeats are for melodies, and --no-inversions for numerals"
        raise UsageError(f"an option does not suit a pattern of {parsed.kind}s", hint=hint)
    lacking: set[str] = set()
    columns: tuple[str, ...]
    if harmonic:
        sql, columns = progressions.SQL, (*_PLACE, *progressions.COLUMNS)
        match = partial(progressions.progressions, parsed, inversions)
    else:
        sql, columns = melodies.notes_sql(voice), (*_PLACE, *melodies.COLUMNS)
        match = partial(melodies.melodies, parsed, repeats, lacking)
    request = Request(
        scores, source, model, None, sheets, keep_duplicates, jobs, scheduler, metadata=metadata
    )
    report = request.report(sql, match)
    kept = [row for row in report.table.rows if mode in (None, row[columns.index("mode")])]
    basis = f"{len(kept):,} found in {report.table.basis}"
    basis += f"; {len(lacking):,} left out" if lacking else ""
    hits = replace(report.table, columns=columns, rows=kept, basis=basis, details=_DETAILS)
    report = replace(report, table=hits, title=f"Search: {pattern}", about="")
    if count_by or not (harmonic or places):
        counting = Counting(comma_separated(count_by)) if count_by else _HARMONISATIONS
        report = replace(report, table=count(hits, counting), places=lambda: hits)
    destination.show(report)


@hookimpl
def rameau_commands() -> list[Command]:
    """Return `search`. It is open-ended, as a pattern may start with a minus, like an option."""
    return [Command("search", search, open_ended=True)]
