"""The Python API for asking questions of scores."""

import inspect
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rameau.analyzers.choosing import GivenModel
from rameau.api.answers import answer_of, table_of
from rameau.api.frames import from_pandas, is_frame, with_index
from rameau.base.options import Setting, comma_separated
from rameau.base.problems import UsageError, check_choice, did_you_mean
from rameau.base.wording import in_python
from rameau.engine.questions import Question
from rameau.engine.request import Request
from rameau.inputs.input import ScoreName
from rameau.inputs.values import Score, Scores
from rameau.model.key import Mode
from rameau.model.table import Table
from rameau.model.terms import Style

if TYPE_CHECKING:
    from pandas import DataFrame


@in_python
def sql(
    statement: str | Path,
    *scores: Scores,
    source: str | Sequence[str] | None = None,
    style: Style | None = None,
    model: GivenModel | None = None,
    trees: GivenModel | None = None,
    sheets: ScoreName | None = None,
    metadata: "ScoreName | DataFrame | Table | None" = None,
    db: ScoreName | None = None,
    keep_duplicates: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    tables: "Mapping[str, DataFrame | Table] | None" = None,
    **named_tables: "DataFrame | Table",
) -> Table:
    """Return the rows of one SELECT, as text or in a file, over some scores or the chorales.

    Scores are files, folders, collections, `Piece`s and music21 streams, alone or in lists.
    `source` is an analyzer's name or "sheet". By default a piece's sheet is used if it fits, and
    else the default analyzer. `sheets` is a folder to look for them in. A `model` that you
    trained is the source. `trees` names where time-span trees come from, in the same ways.
    `style`, "tonal" or "modal", says which kind of cadences all the pieces have.
    `metadata` is a CSV file or a DataFrame with a column `piece`. Its others go into `pieces`.
    The same music counts once, unless `keep_duplicates`.
    `db` is an export, which then stands in for all of those.
    `jobs` is the number of worker processes, and `scheduler` the address of a Dask cluster.

    Your own DataFrames and `Table`s are tables too: `mine=frame`, or `tables={"mine": frame}`.
    """
    request = Request(
        scores,
        source,
        model,
        trees,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        db=db,
        metadata=_metadata(metadata),
        style=style,
        tables=_own_tables({} if tables is None else tables, named_tables),
    )
    return table_of(request.report(statement))


@in_python
def query(
    name: ScoreName,
    *scores: Scores,
    source: str | Sequence[str] | None = None,
    style: Style | None = None,
    model: GivenModel | None = None,
    trees: GivenModel | None = None,
    sheets: ScoreName | None = None,
    metadata: "ScoreName | DataFrame | Table | None" = None,
    db: ScoreName | None = None,
    where: str | None = None,
    count_by: str | Sequence[str] = (),
    by: str | None = None,
    places: bool = False,
    keep_duplicates: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Setting,
) -> Table:
    """Return the rows of a query, by name or in a file: `query("progressions", length=3)`.

    `where` is a condition in SQL, and `count_by` gives frequencies. `places` lists the rows of a
    query that otherwise counts them. `by` compares groups of pieces. The rest is as for `sql`.
    """
    question = Question.named(name, options, where, count_by, places, by)
    question.check_options(query.__kwdefaults__ or ())
    request = Request(
        scores,
        source,
        model,
        trees,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        db=db,
        metadata=_metadata(metadata),
        style=style,
    )
    return table_of(request.report(question))


@in_python
def search(
    pattern: str,
    *scores: Scores,
    all_notes: bool = False,
    inversions: bool = True,
    voice: str | None = None,
    repeats: bool | None = None,
    mode: Mode | None = None,
    places: bool = False,
    where: str | None = None,
    count_by: str | Sequence[str] = (),
    by: str | None = None,
    source: str | Sequence[str] | None = None,
    style: Style | None = None,
    model: GivenModel | None = None,
    sheets: ScoreName | None = None,
    metadata: "ScoreName | DataFrame | Table | None" = None,
    db: ScoreName | None = None,
    keep_duplicates: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Table:
    """Return the places of a melody, a bass, chords, a rhythm or words, in any key.

    A pattern has degrees ("3 2 1"), intervals ("+4 -2"), numerals ("ii65 V I"), "rhythm: 4. 8 2"
    or "lyrics: Kyrie", or joins parts: "top: 6 5 4 3; bass: 4 3 2 1". In each, ? is any one, * is
    up to eight of any, and I|i is either. `table[0]` shows the first hit in notation.

    A bare melody gives the frequencies of its harmonisations, unless `places`.
    `all_notes` reads ornaments too, and `repeats` says whether repeated notes count.
    Without `inversions`, V stands for V6 and V7 too. `voice` is another line than the top one,
    "bass" or "all". `mode` keeps the hits in major or in minor. The rest is as for `query`.
    """
    if not isinstance(pattern, str):
        raise UsageError("the pattern comes first", hint='write search("3 2 1", scores)')
    check_choice(mode, Mode)
    request = Request(
        scores,
        source,
        model,
        sheets=sheets,
        keep_duplicates=keep_duplicates,
        jobs=jobs,
        scheduler=scheduler,
        db=db,
        metadata=_metadata(metadata),
        style=style,
    )
    report = answer_of("search")(
        pattern,
        request,
        all_notes=all_notes,
        inversions=inversions,
        repeats=repeats,
        voice=voice,
        mode=mode,
        where=where,
        count_by=comma_separated(count_by),
        places=places,
        by=by,
    )
    return table_of(report)


@in_python
def check(
    *scores: Scores,
    skip: str | Sequence[str] = (),
    only: str | Sequence[str] = (),
    rules: bool = False,
    summary: bool = False,
    rubric: ScoreName | None = None,
    given: Score | None = None,
    source: str | Sequence[str] | None = None,
    model: GivenModel | None = None,
    sheets: ScoreName | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Table:
    """Return the faults of harmony exercises: in their voices, chords, numerals and figures.

    `skip` switches rules off, and `only` keeps some. `check(rules=True)` lists them. `summary`
    gives one row for each piece. `rubric` is the teacher's TOML file of rules, ranges and costs,
    and `given` the bass or the melody that was set. The rest is as for `sql`.
    """
    request = Request(scores, source, model, sheets=sheets, jobs=jobs, scheduler=scheduler)
    choices = {"skip": skip, "only": only, "rubric": rubric, "given": given}
    return table_of(answer_of("check")(request, rules=rules, summary=summary, **choices))


@in_python
def export(
    target: ScoreName,
    *scores: Scores,
    tables: Sequence[str] = (),
    force: bool = False,
    source: str | Sequence[str] | None = None,
    style: Style | None = None,
    model: GivenModel | None = None,
    trees: GivenModel | None = None,
    sheets: ScoreName | None = None,
    metadata: "ScoreName | DataFrame | Table | None" = None,
    keep_duplicates: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> str:
    """Write the `tables`, or all, to `x.duckdb` or to a folder of Parquet files.

    Return the line on its pieces and sources. An earlier export is only replaced with `force`.
    """
    request = Request(
        scores,
        source,
        model,
        trees,
        sheets,
        keep_duplicates,
        jobs,
        scheduler,
        metadata=_metadata(metadata),
        style=style,
    )
    return request.export(target, tables, force)


def _metadata(given: Any) -> ScoreName | Table | None:
    """Return the user's metadata as a file's name or as a `Table`."""
    table = from_pandas(given) if is_frame(given) else given
    if isinstance(table, Table) and not table:
        raise UsageError("the metadata has no rows", hint="add a row for each piece")
    if not isinstance(table, str | os.PathLike | Table | None):
        message = f"the metadata cannot be a {type(given).__name__}"
        raise UsageError(message, hint="give a DataFrame, a Table or the path of a CSV file")
    return table


def _own_tables(tables: Mapping[str, Any], keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the user's tables by name, once it is certain that SQL can take them."""
    if not isinstance(tables, Mapping):
        raise UsageError("each of the tables needs a name", hint='write tables={"mine": frame}')
    own = {}
    for name, table in [*tables.items(), *keywords.items()]:
        if name in own:
            raise UsageError(f'two tables are called "{name}"', hint="rename one of them")
        if not (is_frame(table) or isinstance(table, Table)):
            options = [*inspect.signature(sql).parameters][2:-1]
            hint = did_you_mean(str(name), options, f"the options are {', '.join(options)}")
            raise UsageError(f'"{name}" is no option, and no DataFrame or Table', hint=hint)
        own[name] = table if isinstance(table, Table) else with_index(table)
    if own:
        from rameau.engine.own_tables import check_names
        from rameau.engine.views import table_names

        check_names(own, table_names())
    return own
