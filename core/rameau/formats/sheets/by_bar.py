"""Aligns sheets that place labels by bar and beat, allowing for another edition of the score."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from rameau.base.problems import Place, Problem, counted
from rameau.formats.sheets.editions import likely_transpositions, numberings, transposed
from rameau.formats.sheets.fit import Agreement, Stretch, contradictions
from rameau.formats.sheets.text import SheetText
from rameau.model.analysis import Analysis
from rameau.model.bars import Bar, Meter
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.sheet import PhraseMark, Sheet
from rameau.model.terms import SHEET

_CLEARLY_BETTER = 0.02  # Another numbering must fit this much better than the printed one.
_GOOD_FIT = 0.75  # Another edition is only believed if it fits this well.
_HELD_FIT = 0.7  # The last chord goes on past its bar while the notes agree this well.
_BAR_OFFSETS = -1, 1, -2, 2
_MAX_MISPLACED = 0.05  # The share of bars that may be misplaced in a sheet that is used.
_MAX_POOR = 0.4  # The share that may fit poorly if it cannot be misplaced, as over a long pedal.
_HINT = "look there for a bar too many or too few, a wrong key, or another edition"
_WORSE = 0.3  # Evidence that the printed numbers are right somewhere, which rules out the others.
_MAX_MISSING = 0.1  # The share of labels that may have no place, or of bars that may have no label.


class SheetEntry(NamedTuple):
    """A change of label at a bar and beat of a sheet."""

    number: int
    suffix: str
    """"a" for a first ending, "b" for a second."""
    share: Fraction
    """How far into a full bar it stands, from 0 up to 1."""
    label: Label | None
    place: Place
    meter: Meter | None = None
    """The sheet's own, if it states one."""


class Change(NamedTuple):
    """A change of label at a tick of the score."""

    tick: int
    label: Label | None
    place: Place | None


class _Edition(NamedTuple):
    """One way to read the sheet against the score, with a remark that describes it."""

    entries: Sequence[SheetEntry]
    last_bar: int
    numbers: list[int]
    """The sheet's number for each bar of the score."""
    remark: str | None
    pinned: bool = False
    """Whether the labels are tied to this very score, and so cannot have slipped by some bars."""
    unfolded: bool = False
    """Whether the sheet's first repeat is written out."""


class _Attempt(NamedTuple):
    edition: _Edition
    analysis: Analysis
    agreement: Agreement
    unplaced: list[SheetEntry]
    quality: float


def align_by_bar(
    entries: Sequence[SheetEntry],
    last_bar: int,
    piece: Piece,
    source: SheetText,
    repeated: int = 0,
    marks: Sequence[tuple[SheetEntry, str]] = (),
) -> Sheet:
    """Return the sheet aligned with the score. It has no analysis if it drifts from the notes.

    Editions differ in how they number bars, in key, and in whether the opening repeat, which has
    the first `repeated` entries, is written out. The sheet is read in such another way only if it
    then fits, and with a note. `marks` are the places and texts of its `PhraseMark`s.
    """
    best = _best_numbering(entries, last_bar, piece)
    placed = tuple(_placed_marks(marks, best.edition.numbers, piece))
    return replace(_judged(best, piece, source, repeated), marks=placed)


def align_by_tick(
    changes: Sequence[Change], marks: Sequence[PhraseMark], piece: Piece, source: SheetText
) -> Sheet:
    """Return the sheet of labels that stand in this very score, and so need no bar numbers."""
    bars, entries = piece.bars, []
    numbers = {bar: number for number, bar in enumerate(bars, 1)}
    for tick, label, place in changes:
        bar = bars.bar_at(tick)
        into = (tick - bar.start + bar.lead) * bar.meter.denominator
        share = Fraction(into, 4 * bar.meter.numerator * bars.resolution)
        entries.append(SheetEntry(numbers[bar], "", share, label, place or Place(source.path)))
    edition = _Edition(entries, entries[-1].number, list(numbers.values()), None, pinned=True)
    attempt = _align(edition, piece)
    unplaced = [e._replace(number=bars.bars[e.number - 1].number) for e in attempt.unplaced]
    sheet = _judged(attempt._replace(unplaced=unplaced), piece, source, repeated=0)
    return replace(sheet, marks=tuple(marks))


def _placed_marks(
    marks: Sequence[tuple[SheetEntry, str]], numbers: list[int], piece: Piece
) -> Iterator[PhraseMark]:
    by_number, onsets, latest = _bars_by_number(numbers, piece), _onsets(piece), 0
    for entry, text in marks:
        ticks = _ticks(entry, by_number[entry.number], piece.bars.resolution, onsets)
        if later := [tick for tick in ticks if tick >= latest]:
            latest = later[0]
            yield PhraseMark(latest, text)


def _bars_by_number(numbers: list[int], piece: Piece) -> dict[int, list[Bar]]:
    by_number = defaultdict(list)
    for number, bar in zip(numbers, piece.bars, strict=True):
        by_number[number].append(bar)
    return by_number


def _onsets(piece: Piece) -> list[int]:
    return [segment.start for segment in piece.segments]


def _judged(best: _Attempt, piece: Piece, source: SheetText, repeated: int) -> Sheet:
    """Return the sheet of an attempt or of another edition that fits, with its problems."""
    drifts, written = _drifts(best, piece), best.analysis
    rejection = _rejection(best, drifts, source)
    for edition in _other_editions(best, repeated) if rejection else ():
        other = _align(edition, piece)
        fits = other.quality > _GOOD_FIT and not _drifts(other, piece)
        if fits and not _rejection(other, [], source):
            best, drifts, rejection = other, [], None
            written = other.analysis if edition.unfolded else written
            break
    fit, path = best.agreement.fit, source.path
    if rejection and (rejection.kind != "fit" or _lacks_places(best)):
        return Sheet(path, None, fit, problems=(*source.problems, replace(rejection, kind="other")))
    places = dict.fromkeys((e.number, e.suffix, e.place) for e in best.unplaced)
    for number, suffix, place in places:
        complaint = "has a label on a beat that is missing, taken or past; it is left out"
        hint = "give each chord a beat of its own, and check the time signature"
        source.warn(f"m{number}{suffix}", place, complaint, hint, width=1)
    if rejection:
        return Sheet(path, None, fit, problems=(*source.problems, rejection), written=written)
    wrong = [stretch for stretch in drifts if best.agreement.is_wrong(stretch)]
    spans = (s for s in best.analysis.spans if not any(w.holds(s.start) for w in wrong))
    analysis = replace(best.analysis, spans=tuple(spans))
    problems = [*source.problems, *contradictions(analysis, path)]
    for stretch in drifts:
        fault = "fit the notes poorly" if best.edition.pinned else "seem misplaced"
        result = (
            "so their labels are left out" if stretch in wrong else "but are used as they stand"
        )
        message = f"bars {stretch.first.number} to {stretch.last.number} {fault}, {result}"
        problems.append(Problem(message, Place(path), _HINT, kind="fit"))
    if best.edition.remark:
        message = f"the sheet is taken to be for another edition, and is read {best.edition.remark}"
        problems.append(Problem(message, Place(path), severity="note", kind="edition"))
    partial = _partial(analysis, source)
    sheet = Sheet(path, analysis, fit, not partial, problems=(*problems, *partial))
    return sheet if written.spans == analysis.spans else replace(sheet, written=written)


def _best_numbering(entries: Sequence[SheetEntry], last_bar: int, piece: Piece) -> _Attempt:
    """Align by the printed numbers, unless others fit clearly better or place more labels."""
    printed, *others = (
        _align(_Edition(entries, last_bar, numbers, remark), piece)
        for remark, numbers in numberings(piece.bars.bars)
    )
    better = []
    for other in others:
        margin = 0 if len(other.unplaced) < len(printed.unplaced) else _CLEARLY_BETTER
        if other.quality > max(_GOOD_FIT, printed.quality + margin):
            losses = other.agreement.outdone_by(printed.agreement)
            if all(stretch.evidence < _WORSE for stretch in losses):
                better.append(other)
    return max(better, key=lambda attempt: attempt.quality, default=printed)


def _other_editions(attempt: _Attempt, repeated: int) -> Iterator[_Edition]:
    entries, last_bar, numbers, remark, pinned, _ = attempt.edition
    key = attempt.analysis.key
    for interval in likely_transpositions(attempt.analysis) if key else ():
        moved = [e._replace(label=transposed(e.label, interval)) if e.label else e for e in entries]
        keys = f"in {key and key + interval} instead of {key}"
        both = " and ".join(filter(None, [remark, keys]))
        yield _Edition(moved, last_bar, numbers, both, pinned)
    if repeated:
        unfolded, added = _written_out(entries, repeated)
        printed = [bar.number for bar in attempt.analysis.piece.bars]
        remark = "with its first repeat written out"
        yield _Edition(unfolded, last_bar + added, printed, remark, unfolded=True)


def _align(edition: _Edition, piece: Piece) -> _Attempt:
    entries, last_bar, numbers, *_ = edition
    by_number, onsets = _bars_by_number(numbers, piece), _onsets(piece)
    changes: list[tuple[int, Label | None]] = []
    unplaced = []
    previous = None
    for entry in entries:
        latest = changes[-1][0] if changes else -1
        place = entry.number, entry.suffix, entry.share.as_integer_ratio()
        if previous == place and not _conflict(changes[-1][1], entry.label):
            changes[-1] = latest, _pivot(changes[-1][1], entry.label)
            continue
        ticks = _ticks(entry, by_number[entry.number], piece.bars.resolution, onsets)
        tick = next((tick for tick in ticks if tick > latest), None)
        if tick is None:
            unplaced.append(entry)
        else:
            changes.append((tick, entry.label))
        previous = None if tick is None else place
    analysis = Analysis.of_changes(piece, SHEET, changes)
    agreement = Agreement(analysis)
    if (end := _end(by_number[last_bar], piece, agreement)) and changes and end > changes[-1][0]:
        analysis = Analysis.of_changes(piece, SHEET, [*changes, (end, None)])
        agreement = Agreement(analysis)
    quality = (agreement.fit or 0) * (1 - len(unplaced) / len(entries))
    return _Attempt(edition, analysis, agreement, unplaced, quality)


def _conflict(old: Label | None, new: Label | None) -> bool:
    """Return whether two chords on one beat differ, with no change of key to make a pivot."""
    return bool(
        old and new and old.chord and new.chord and old.key == new.key and old.chord != new.chord
    )


def _pivot(old: Label | None, new: Label | None) -> Label | None:
    if old == new or (old and new and old.numeral and not new.numeral):
        return old
    return replace(new, alternatives=(old,)) if old and new and old.numeral else new


def _ticks(entry: SheetEntry, bars: list[Bar], resolution: int, onsets: list[int]) -> list[int]:
    """Return the ticks that an entry can mean: several if the score reuses its bar number."""
    ticks, (share, parts) = [], entry.share.as_integer_ratio()
    for bar in bars:
        # Where the metres differ, the sheet's beats stand if their unit is the score's.
        meter = entry.meter if entry.meter and entry.meter[1] == bar.meter[1] else bar.meter
        # The time is `exact / scale` ticks, in whole numbers because fractions are slow.
        scale = parts * meter.denominator
        exact = (bar.start - bar.lead) * scale + share * 4 * meter.numerator * resolution
        if exact < 0 and bar.start == 0 and share >= 0:
            exact = 0  # Analysts often leave out the beat of a pickup.
        if bar.start * scale <= exact < bar.end * scale:
            ticks.append(_snapped(exact, scale, onsets, resolution))
    if entry.suffix and ticks:
        return ticks[ord(entry.suffix) - ord("a") :] or ticks[-1:]
    return ticks


def _snapped(exact: int, scale: int, onsets: list[int], resolution: int) -> int:
    """Return the tick at `exact / scale`, or a close onset, since beats are rounded decimals."""
    tick = -(-exact // scale)
    index = bisect_left(onsets, tick)
    if index < len(onsets) and onsets[index] * scale == exact:
        return tick
    near = onsets[max(0, index - 1) : index + 1]
    nearest = min(near, key=lambda onset: abs(onset * scale - exact), default=0)
    return nearest if abs(nearest * scale - exact) * 40 < resolution * scale else tick


def _end(last_bars: list[Bar], piece: Piece, agreement: Agreement) -> int | None:
    """Return the tick at which the last chord stops, if that is before the piece ends."""
    later = (bar for bar in piece.bars if last_bars and bar.start >= last_bars[-1].end)
    fits = ((bar, agreement.of_bar(bar)) for bar in later)
    return next((bar.start for bar, fit in fits if fit is not None and fit < _HELD_FIT), None)


def _drifts(attempt: _Attempt, piece: Piece) -> list[Stretch]:
    """Return the stretches that would fit better a bar or two away, or fit poorly for long."""
    edition = attempt.edition
    shifted: list[Stretch] = []
    for bars in () if edition.pinned else _BAR_OFFSETS:
        moved = edition._replace(numbers=[number + bars for number in edition.numbers])
        shifted += attempt.agreement.shifted(_align(moved, piece).agreement)
    poor = attempt.agreement.poor_stretches()
    return sorted(shifted if _too_long(shifted, attempt) else shifted + poor)


def _too_long(drifts: Sequence[Stretch], attempt: _Attempt) -> bool:
    piece, allowed = attempt.analysis.piece, _MAX_POOR if attempt.edition.pinned else _MAX_MISPLACED
    drifted = sum(any(d.first <= bar <= d.last for d in drifts) for bar in piece.bars if drifts)
    return drifted > allowed * len(piece.bars)


def _lacks_places(attempt: _Attempt) -> bool:
    """Return whether too many of the labels have no bar or beat in the score."""
    allowed = max(_MAX_MISSING * len(attempt.edition.entries), 1) if attempt.analysis.spans else 0
    return len(attempt.unplaced) > allowed


def _rejection(attempt: _Attempt, drifts: Sequence[Stretch], source: SheetText) -> Problem | None:
    piece, hint = attempt.analysis.piece, _HINT
    labels, unplaced = len(attempt.edition.entries), attempt.unplaced
    if _too_long(drifts, attempt):
        message = f"the sheet stops fitting the notes at bar {drifts[0].first.number}"
        return Problem(f"{message}, so it is not used", Place(source.path), hint, kind="fit")
    if _lacks_places(attempt):
        message = (
            f"the score, which ends at bar {piece.bars.bars[-1].number}, has no place for "
            f"{counted(len(unplaced), 'label')} of {labels}, "
            f"the first in bar {unplaced[0].number}, so the sheet is not used"
        )
        return Problem(message, unplaced[0].place, hint)
    if attempt.agreement.fit is None:
        message = "none of the sheet's chords stands over a note, so it is not used"
        return Problem(message, Place(source.path), "check that it belongs to this score")
    return None


def _partial(analysis: Analysis, source: SheetText) -> tuple[Problem, ...]:
    piece, start, end = analysis.piece, analysis.spans[0].start, analysis.spans[-1].end
    if end - start >= (1 - _MAX_MISSING) * (piece.segments[-1].end - piece.segments[0].start):
        return ()
    first, last = piece.bars.bar_at(start), piece.bars.bar_at(end - 1)
    message = f"the sheet covers only bars {first.name} to {last.name} of the score"
    hint = "queries use it only with --source sheet, which leaves the other bars unlabelled"
    return (Problem(message, Place(source.path), hint, kind="fit"),)


def _written_out(entries: Sequence[SheetEntry], repeated: int) -> tuple[list[SheetEntry], int]:
    """Return the entries with the first `repeated` given twice, and the bars that this adds."""
    bars = entries[repeated - 1].number
    again = [entry._replace(number=entry.number + bars) for entry in entries]
    return [*entries[:repeated], *again], bars
