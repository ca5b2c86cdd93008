"""Sheets that place their labels by bar and beat."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from rameau.model.analysis import SHEET, Analysis
from rameau.model.bars import Bar
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.sheet import Sheet
from rameau.problems import Place, Problem, counted
from rameau.sheets.fit import Agreement, contradictions
from rameau.sheets.source import Source

_CLEARLY_BETTER = 0.02  # Another numbering must fit this much better than the printed one.
_STILL_HOLDS = 0.7  # The last chord goes on past its bar while the notes agree this well.
_MOST_LOST = 0.1  # The share of labels that may have no place, or of bars that may have no label.


class Entry(NamedTuple):
    """A change of label, as the sheet places it."""

    number: int
    suffix: str
    """"a" for a first ending, "b" for a second."""
    share: Fraction
    """How far into a full bar it stands, from 0 up to 1."""
    label: Label | None
    place: Place


class _Attempt(NamedTuple):
    numbering: str | None
    analysis: Analysis
    agreement: Agreement
    lost: list[Entry]
    merit: float


def align_by_bar(entries: Sequence[Entry], last_bar: int, piece: Piece, source: Source) -> Sheet:
    """Lay the entries on the score, and measure whether they fit.

    Editions number bars differently, so where the printed numbers fit clearly worse than another
    usual way of counting, that one is taken, with a warning. A sheet that drifts is not used.
    """
    attempts = [_attempt(*way, entries, last_bar, piece) for way in _numberings(piece.bars.bars)]
    best = max(attempts, key=lambda a: a.merit - _CLEARLY_BETTER * (a is not attempts[0]))
    fit, path = best.agreement.fit, source.path
    if misfit := _misfit(best, len(entries), piece, source):
        return Sheet(path, None, fit, problems=(*source.problems, misfit))
    for entry in best.lost:
        complaint = "has a label on a beat that the score lacks, or out of order; it is left out"
        bar = f"m{entry.number}{entry.suffix}"
        source.slip(bar, entry.place, complaint, "check the bar, the beat and the time signature")
    problems = [*source.problems, *contradictions(best.analysis, path)]
    if best.numbering:
        message = f"the sheet does not use the score's bar numbers; it is read {best.numbering}"
        problems.append(Problem(message, Place(path), "results give the score's numbers"))
    partial = _partial(best.analysis, source)
    return Sheet(path, best.analysis, fit, not partial, problems=(*problems, *partial))


def _numberings(bars: Sequence[Bar]) -> Iterator[tuple[str | None, list[int]]]:
    """The printed numbers, and each other usual way of numbering these bars."""
    printed = [bar.number for bar in bars]
    ways = [
        (None, printed),
        (None, [number - printed[0] for number in printed] if bars[0].lead else printed),
        ("with the full bars counted from 1", _counted(bars, shared_endings=False)),
        ("with first and second endings sharing numbers", _counted(bars, shared_endings=True)),
        ("with the pickup as bar 1", [n + 1 for n in printed] if not printed[0] else printed),
    ]
    for index, (name, numbers) in enumerate(ways):
        if all(numbers != earlier for _, earlier in ways[:index]):
            yield name, numbers


def _counted(bars: Sequence[Bar], shared_endings: bool) -> list[int]:
    numbers: list[int] = []
    number = before_endings = 0
    endings: tuple[int, ...] = ()
    for bar in bars:
        if bar.endings and not endings:
            before_endings = number
        elif shared_endings and bar.endings and bar.endings > endings:
            number = before_endings
        number += not bar.lead
        endings = bar.endings
        numbers.append(number)
    return numbers


def _attempt(
    name: str | None, numbers: list[int], entries: Sequence[Entry], last_bar: int, piece: Piece
) -> _Attempt:
    by_number: dict[int, list[Bar]] = defaultdict(list)
    for number, bar in zip(numbers, piece.bars, strict=True):
        by_number[number].append(bar)
    cuts = [segment.start for segment in piece.segments]
    changes: list[tuple[int, Label | None]] = []
    lost = []
    previous = None
    for entry in entries:
        latest = changes[-1][0] if changes else -1
        if previous == entry[:3] and changes:
            changes[-1] = latest, _pivot(changes[-1][1], entry.label)
            continue
        ticks = _ticks(entry, by_number[entry.number], piece.bars.resolution, cuts)
        tick = next((tick for tick in ticks if tick > latest), None)
        if tick is None:
            lost.append(entry)
        else:
            changes.append((tick, entry.label))
        previous = None if tick is None else entry[:3]
    analysis = Analysis.of_changes(piece, SHEET, changes)
    agreement = Agreement(analysis)
    if (end := _end(by_number[last_bar], piece, agreement)) and changes and end > changes[-1][0]:
        analysis = Analysis.of_changes(piece, SHEET, [*changes, (end, None)])
        agreement = Agreement(analysis)
    merit = (agreement.fit or 0) * (1 - len(lost) / len(entries))
    return _Attempt(name, analysis, agreement, lost, merit)


def _pivot(old: Label | None, new: Label | None) -> Label | None:
    if old and new and old.numeral and not new.numeral:
        return old
    return replace(new, alternatives=(old,)) if old and new and old.numeral else new


def _ticks(entry: Entry, bars: list[Bar], resolution: int, cuts: list[int]) -> list[int]:
    """The moments that an entry can mean: more than one if the score uses its number again."""
    ticks = []
    for bar in bars:
        exact = bar.start - bar.lead + entry.share * bar.meter.length * resolution
        if exact < 0 and bar.start == 0 and entry.share >= 0:
            exact = Fraction(0)  # Analysts often leave out the beat of a pickup.
        if bar.start <= exact < bar.end:
            ticks.append(_snapped(exact, cuts, resolution))
    if entry.suffix and ticks:
        return ticks[ord(entry.suffix) - ord("a") :] or ticks[-1:]
    return ticks


def _snapped(exact: Fraction, cuts: list[int], resolution: int) -> int:
    """Beats are written as rounded decimals, so one very near the start of a note means it."""
    index = bisect_left(cuts, exact)
    nearest = min(cuts[max(0, index - 1) : index + 1], key=lambda c: abs(c - exact), default=0)
    return nearest if abs(nearest - exact) * 40 < resolution else -(-exact // 1)


def _end(last_bars: list[Bar], piece: Piece, agreement: Agreement) -> int | None:
    """Where the last chord stops, if that is before the piece does."""
    later = (bar for bar in piece.bars if last_bars and bar.start >= last_bars[-1].end)
    fits = ((bar, agreement.of_bar(bar)) for bar in later)
    return next((bar.start for bar, fit in fits if fit is not None and fit < _STILL_HOLDS), None)


def _misfit(attempt: _Attempt, labels: int, piece: Piece, source: Source) -> Problem | None:
    hint = "look there for a bar too many or too few, a wrong key, or another edition"
    if drift := attempt.agreement.drift():
        first, last = drift
        message = f"the sheet stops fitting the notes at bar {first.name} (up to bar {last.name})"
        return Problem(f"{message}, so it is not used", Place(source.path), hint)
    if len(attempt.lost) > max(_MOST_LOST * labels, 1) or not attempt.analysis.spans:
        where = attempt.lost[0] if attempt.lost else None
        message = (
            f"the score, which ends at bar {piece.bars.bars[-1].name}, has no place for "
            f"{counted(len(attempt.lost), 'label')} of {labels}"
            f"{f', the first in bar {where.number}' if where else ''}, so the sheet is not used"
        )
        return Problem(message, where.place if where else Place(source.path), hint)
    return None


def _partial(analysis: Analysis, source: Source) -> tuple[Problem, ...]:
    piece, start, end = analysis.piece, analysis.spans[0].start, analysis.spans[-1].end
    if end - start >= (1 - _MOST_LOST) * (piece.segments[-1].end - piece.segments[0].start):
        return ()
    first, last = piece.bars.bar_at(start), piece.bars.bar_at(end - 1)
    message = f"the sheet covers only bars {first.name} to {last.name} of the score"
    hint = "queries use it only with --source sheet, which leaves the other bars unlabelled"
    return (Problem(message, Place(source.path), hint),)
