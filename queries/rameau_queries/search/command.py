"""The arguments of `rameau search`."""

from typing import Annotated, Literal

from typer import Argument, Option

from rameau import UsageError
from rameau.commands import Destination, Request, comma_separated, options


def search(
    pattern: Annotated[str, Argument(metavar="PATTERN", help="In quotes.")],
    scores: options.OptionalScores = None,
    all_notes: Annotated[
        bool, Option("--all-notes", help="Read every note of a line, not just the structural ones.")
    ] = False,
    inversions: Annotated[
        bool, Option(help="Whether inversions matter. If not, V stands for V6 and V7 too.")
    ] = True,
    voice: Annotated[
        str | None,
        Option(metavar="NAME", help="In place of the top line: another line, bass, or all."),
    ] = None,
    repeats: Annotated[
        bool | None,
        Option(help="Whether repeated notes count. By default only in one plain line."),
    ] = None,
    mode: Annotated[
        Literal["major", "minor"] | None, Option(help="Only in keys of this mode.")
    ] = None,
    places: Annotated[
        bool, Option("--places", help="For a melody: list each place, not the harmonisations.")
    ] = False,
    where: Annotated[
        str | None, Option(metavar="SQL", help="Keep only some places: \"key = 'G'\"")
    ] = None,
    count_by: options.CountBy = None,
    by: options.By = None,
    source: options.Source = None,
    style: options.StyleName = None,
    model: options.Model = None,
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
    """Find a melody, a bass, chords, a rhythm or words, alone or together, in any key.

    \b
    "3 2 1"                 degrees, in the key of the last note; b3 and #4 are exact
    "+4 -2 M-2"             intervals up and down, of any quality or of the one named
    "ii65 V I"              numerals in one key; V* is V in any position, or with a seventh
    "rhythm: 4. 8 2"        note values; 4 is a quarter note
    "lyrics: Kyrie eleis*"  words, in any case
    "top: 6 5 4 3; bass: 4 3 2 1; chords: IV ? ? I"   parts, joined stage by stage
    In each, ? is any one, * is up to eight of any, and I|i is either.

    Lines are read without their ornaments and figuration. Overlapping matches are one hit.
    """
    from rameau_queries.search import asking

    for word in pattern, *(scores or ()):
        if word.startswith("--"):
            raise UsageError(f"there is no option {word}", hint="`rameau search --help` lists them")
    destination = Destination.of(format, output, "picture", force=force)
    chosen = asking.Options(
        all_notes, inversions, repeats, voice, mode, where, comma_separated(count_by), places, by
    )
    request = Request(
        scores,
        source,
        model,
        None,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        db=db,
        metadata=metadata,
        style=style,
    )
    destination.show(asking.search(pattern, chosen, request))
