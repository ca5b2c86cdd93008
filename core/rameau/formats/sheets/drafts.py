"""A `Draft` as RomanText. Tags hold what has been checked, the cadences, and which score it is for.

Beside that very score, such a sheet is taken exactly as it is written.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from rameau.base.problems import Place, Problem
from rameau.formats.sheets.fit import Agreement, contradictions
from rameau.formats.sheets.text import SheetText
from rameau.formats.sheets.writing import bar_lines, beat_word, title_lines, whole_bars
from rameau.model.bars import Bar
from rameau.model.draft import Draft, DraftCadence, DraftLabel
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.sheet import CLOSE, OPEN, PhraseMark, Sheet

CHECKSUM, STATUS, TYPED, CADENCES = "scorechecksum", "status", "typed", "cadences"
CHECKED, CADENCE, UNCHECKED_CADENCE, PHRASE = "checked", "cadence", "uncheckedcadence", "phrase"
PLACED_TAGS = CHECKED, CADENCE, UNCHECKED_CADENCE, PHRASE
"""The tags whose value begins with a bar and a beat. All names are without spaces or capitals."""

_PARTLY = "Partly checked. Rameau's analyzer wrote each label that no Checked line lists."
_LEAST_COVERED = 0.9


class Placed(NamedTuple):
    """A label, or the text of a tag, at a bar and beat."""

    bar: str
    beat: Fraction
    place: Place
    label: Label | None = None
    tag: str = ""
    text: str = ""


class Places:
    """Turns the bars and beats of a sheet into the ticks of the score that it was written for."""

    def __init__(self, piece: Piece) -> None:
        self.piece = piece
        self.bars: dict[str, list[list[Bar]]] = defaultdict(list)
        """The bars of each name. A name may be used again, and a split bar is two."""
        self._names: dict[Bar, str] = {}
        for name, bars in whole_bars(piece.bars.bars):
            self.bars[name].append(bars)
            self._names |= dict.fromkeys(bars, name)

    def ticks(self, name: str, beat: Fraction) -> Iterator[int]:
        """Yield each tick that a bar and a beat can mean, in order."""
        for bar in (bar for bars in self.bars.get(name, ()) for bar in bars):
            into = (beat - 1) * self.piece.bars.full_bar_at(bar.start) / bar.meter.beats
            exact = bar.start - bar.lead + into
            slack = self.piece.bars.resolution // 100  # A beat is written to three decimals.
            near = self.piece.segments_between(int(exact) - slack, int(exact) + slack + 2)
            onsets = (s.start for s in near if abs(s.start - exact) <= slack)
            tick = min(onsets, key=lambda onset: abs(onset - exact), default=round(exact))
            if bar.start <= tick < bar.end:
                yield tick

    def name(self, tick: int) -> tuple[str, str]:
        """Return the words for a tick, such as `m8b` and `b2.5`."""
        bar, beat = self.piece.bars.position(tick)
        return f"m{self._names[bar]}", beat_word(beat)


def checksum(piece: Piece) -> str:
    """Return a checksum of a piece's bars and notes."""
    if CHECKSUM not in piece.memo:
        bars = [(bar.start, bar.number, bar.lead) for bar in piece.bars]
        notes = [(note.start, note.pitch.midi) for note in piece.notes]
        text = repr((piece.bars.resolution, bars, notes))
        piece.memo[CHECKSUM] = f"{zlib.crc32(text.encode()):08x}"
    return str(piece.memo[CHECKSUM])


def draft_text(draft: Draft) -> str:
    """Return a draft as RomanText."""
    piece = draft.piece
    lines = title_lines(piece)
    lines += [f"Analyst: {' '.join(draft.analyst.split())}"] if draft.analyst else []
    lines += [] if draft.is_checked else [f"Status: {_PARTLY}"]
    lines += [f"Score checksum: {checksum(piece)}"]
    lines += [f"Typed: {line}" for line in draft.typed.splitlines()]
    changes = {tick: draft.labels[tick].label or Label() for tick in sorted(draft.labels)}
    return "\n".join([*lines, "", *bar_lines(piece, changes), *_tag_lines(draft), ""])


def _tag_lines(draft: Draft) -> Iterator[str]:
    places = Places(draft.piece)
    checked = defaultdict(list)
    for tick, entry in sorted(draft.labels.items()) if not draft.is_checked else ():
        if entry.checked and entry.label:
            bar, beat = places.name(tick)
            checked[bar].append(beat)
    yield from (f"Checked: {bar} {' '.join(beats)}" for bar, beats in checked.items())
    if draft.cadences == {}:
        yield "Cadences: none"
    for tick, cadence in sorted((draft.cadences or {}).items()):
        tag = "Cadence" if cadence.checked else "Unchecked cadence"
        yield f"{tag}: {' '.join(places.name(tick))} {cadence.type}"
    for tick, text in draft.phrase_marks:
        yield f"Phrase: {' '.join(places.name(tick))} {text}"


def draft_of(
    changes: Sequence[Placed],
    tagged: Sequence[Placed],
    tags: dict[str, list[str]],
    piece: Piece,
    source: SheetText,
) -> Draft:
    """Return the draft that the labels and the tags of a sheet make, in its own score."""
    places = Places(piece)
    by_tag = {
        tag: list(_in_order([each for each in tagged if each.tag == tag], places, source))
        for tag in PLACED_TAGS
    }
    checked = {tick for tick, _ in by_tag[CHECKED]}
    labels: dict[int, DraftLabel] = {}
    for tick, change in _in_order(changes, places, source):
        label, before = change.label, labels[tick].label if tick in labels else None
        if label and before and before.numeral:
            earlier = *before.alternatives, Label(before.key, before.numeral)
            label = replace(label, alternatives=earlier)
        labels[tick] = DraftLabel(label, tick in checked or not is_partly_checked(tags))
    cadences = {tick: DraftCadence(x.text, False) for tick, x in by_tag[UNCHECKED_CADENCE]}
    cadences |= {tick: DraftCadence(x.text, True) for tick, x in by_tag[CADENCE]}
    return Draft(
        piece,
        _with_gaps(labels),
        cadences if cadences or CADENCES in tags else None,
        tuple(PhraseMark(tick, x.text) for tick, x in by_tag[PHRASE] if x.text in (OPEN, CLOSE)),
        next(iter(tags.get("analyst", ())), None),
        "\n".join(tags.get(TYPED, ())),
    )


def _with_gaps(labels: dict[int, DraftLabel]) -> dict[int, DraftLabel]:
    """Return the labels with no label for each `NC` that only keeps the key of a chord before."""
    found, before = {}, None
    for tick, entry in labels.items():
        label = entry.label
        is_gap = label and before and before.numeral and label == Label(before.key)
        found[tick], before = DraftLabel(None, True) if is_gap else entry, label
    return found


def _in_order(
    placed: Iterable[Placed], places: Places, source: SheetText
) -> Iterator[tuple[int, Placed]]:
    """Yield each with its tick, and report those that have none after the one before."""
    latest = 0
    for each in placed:
        tick = next((tick for tick in places.ticks(each.bar, each.beat) if tick >= latest), None)
        if tick is None:
            complaint = "has a beat that is missing or past, so what stands there is left out"
            source.warn(f"m{each.bar}", each.place, complaint, "check the bar and the beat", 1)
        else:
            yield (latest := tick), each


def is_partly_checked(tags: dict[str, list[str]]) -> bool:
    """Return whether a sheet's tags say that some of it is an analyzer's."""
    stated = any(text.lower().startswith("partly checked") for text in tags.get(STATUS, ()))
    return stated or UNCHECKED_CADENCE in tags


def as_sheet(draft: Draft, path: Path, problems: Sequence[Problem] = ()) -> Sheet:
    """Return the sheet of a draft, with a warning where the notes contradict a person's label."""
    analysis, piece = draft.analysis, draft.piece
    own = tuple(span for span in analysis.spans if span.start not in draft.unchecked)
    found = [*problems, *contradictions(replace(analysis, spans=own), path)]
    covered = analysis.spans[-1].end - analysis.spans[0].start if analysis.spans else 0
    complete = covered >= _LEAST_COVERED * (piece.segments[-1].end - piece.segments[0].start)
    if analysis.spans and not complete:
        last = piece.bars.position(analysis.spans[-1].start)
        message = f"the analysis covers only part of the piece, and its last chord is at {last}"
        hint = "questions use it once it covers the piece"
        found.append(Problem(message, Place(path), hint, kind="fit"))
    fit = Agreement(analysis).fit
    sheet = Sheet(path, analysis, fit, complete, draft.analyst, tuple(found), draft.marks)
    checked = (tick for tick, cadence in (draft.cadences or {}).items() if cadence.checked)
    return replace(sheet, checked_cadences=frozenset(checked))
