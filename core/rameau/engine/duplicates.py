"""Finding the pieces of a command that are copies of others."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection as Connection

from rameau.base.problems import Problem
from rameau.base.watermark import is_automatic
from rameau.engine.views import Plan
from rameau.inputs.input import Input
from rameau.inputs.naming import score_name
from rameau.store.stages import Passages, Reading

_SAMPLES = 8  # How many of a score's passages are looked up to find candidate performances.


class _Candidate(NamedTuple):
    position: int
    """The index of its input."""
    score: int
    detail: int


class Copy(NamedTuple):
    """A row of the table `COPIES`."""

    position: int
    score: int
    original: str
    counted: bool


def find_copies(connection: Connection, plan: Plan, inputs: Sequence[Input]) -> list[Copy]:
    """Return each piece that has the same music as a better one, in the order of the inputs.

    Scores are the same if all their notes are. A performance is also the same as a score if it
    has all its pitches, and its passages but for what repeats and ornaments explain.
    """

    def rank(piece: _Candidate) -> tuple[object, ...]:
        item = inputs[piece.position]
        if item.member:
            return 0, piece
        has_sheet = any(sheet.score == piece.score for sheet in item.sheets)
        drawbacks = item.is_performance, not has_sheet, is_automatic(item.path)
        return 1, drawbacks, -piece.detail, len(item.path.stem), piece

    originals: dict[_Candidate, _Candidate] = {}
    for group in _same_notes(connection, plan):
        best, *others = sorted(group, key=rank)
        originals |= dict.fromkeys(others, best)
    for performance, scores in _renderings(connection, plan).items():
        best = min(scores, key=rank)
        originals[performance] = originals.get(best, best)
    return [
        Copy(position, score, _name(inputs, *original[:2]), inputs[position].always_counted)
        for (position, score, _), original in sorted(originals.items())
    ]


def duplicate_note(copy: Copy, inputs: Sequence[Input]) -> Problem:
    message = f"left out as a duplicate of {copy.original}"
    return Problem(message, severity="note", piece=_name(inputs, *copy[:2]), kind="duplicate")


def _name(inputs: Sequence[Input], position: int, score: int) -> str:
    return score_name(inputs[position].name, score)


def _same_notes(connection: Connection, plan: Plan) -> list[list[_Candidate]]:
    groups = connection.execute(
        f"SELECT list([position, score, detail]) FROM {plan.every_row('digests', Reading())}"
        " WHERE digest IS NOT NULL GROUP BY digest HAVING count(*) > 1"
    ).fetchall()
    return [[_Candidate(*piece) for piece in group] for (group,) in groups]


def _renderings(connection: Connection, plan: Plan) -> dict[_Candidate, list[_Candidate]]:
    """Return the scores that each performance renders."""
    if Passages() not in plan.stages:
        return {}
    pairs = connection.execute(f"""
        WITH pieces AS (
            SELECT [position, score, detail] AS id, r.*
            FROM {plan.every_row("passages", Passages())}
        ), candidates AS (
            SELECT played.id AS played, written.id AS written
            FROM (SELECT id, unnest(passages) AS hash FROM pieces WHERE performance) played
            JOIN (
                SELECT id, unnest(passages[:{_SAMPLES}]) AS hash, len(passages[:{_SAMPLES}]) AS n
                FROM pieces WHERE NOT performance
            ) written USING (hash)
            GROUP BY ALL HAVING 3 * count(*) >= min(n)
        )
        SELECT p.id, w.id FROM candidates
        JOIN pieces p ON p.id = played JOIN pieces w ON w.id = written
        WHERE greatest(len(w.passages) - w.may_lack, len(p.passages) - w.may_add)
            <= len(list_intersect(p.passages, w.passages))
            AND list_bool_and([pair[1] >= pair[2] FOR pair IN list_zip(p.attacks, w.attacks)])
    """).fetchall()
    scores = defaultdict(list)
    for performance, score in pairs:
        scores[_Candidate(*performance)].append(_Candidate(*score))
    return scores
