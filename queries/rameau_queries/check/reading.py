"""The harmony by which an exercise is judged: from its notes, its student and an analyzer."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rameau import Analysis, Key, Label, Span
from rameau_queries.check.fitting import (
    Misfit,
    fitting_label,
    is_wrong_note,
    misfit,
    named_from_notes,
)
from rameau_queries.check.keys import declared_key, ends_on_tonic, local_keys, runs_in_one_key
from rameau_queries.check.naming import label_in, plain_chord
from rameau_queries.check.passages import Passage, is_block_chord

SOURCE = "the notes"

_WRONG_KEY = 2  # Labels that must fail, and be the most of their key, for the key to be at fault.


class Verdict(NamedTuple):
    """What becomes of one of the student's labels."""

    passage: Passage
    label: Label
    """As written. Of a pivot chord, it is the reading that does not fit, if one does not."""
    fault: Misfit | None
    key: Key
    """The student's key if that is defensible, and else the one that the notes are in."""
    wrong_note: bool = False
    """Whether the fault lies in a note, and not in the label."""

    @property
    def stands(self) -> bool:
        """Whether the label's chord is taken for the harmony there."""
        return bool(self.label.chord) and (self.wrong_note or not self.fault)


def read_harmony(analysis: Analysis, written: Analysis | None) -> tuple[Analysis, list[Verdict]]:
    """Return the harmony of an analysis's piece, and a verdict on each `written` label.

    A written label stands where it fits the notes. Elsewhere a block chord is named from its notes,
    and so is any other that the analysis does not fit.
    """
    piece, declared = analysis.piece, declared_key(analysis.piece, analysis)
    if not (home := declared or analysis.key):
        return analysis, []
    keys = local_keys(analysis, home)
    verdicts = list(_verdicts(written.spans, keys, declared)) if written else []
    changes: list[tuple[int, Label | None]] = []
    start = 0
    for verdict in verdicts:
        passage = verdict.passage
        changes += _named(Passage(piece, start, passage.start), analysis, keys)
        if verdict.stands:
            label = fitting_label(verdict.label, passage).in_key(verdict.key)
            changes.append((passage.start, label))
        else:
            in_key = Analysis.of_changes(piece, SOURCE, [(0, Label(verdict.key))])
            changes += _named(passage, analysis, in_key)
        start = passage.end
    changes += _named(Passage(piece, start, piece.segments[-1].end), analysis, keys)
    return Analysis.of_changes(piece, SOURCE, changes), verdicts


def _verdicts(spans: Sequence[Span], keys: Analysis, declared: Key | None) -> Iterator[Verdict]:
    piece = keys.piece
    for key, run in runs_in_one_key(spans):
        passages = [Passage(piece, span.start, span.end) for span in run]
        faults = [_first_misfit(s.label, p) for s, p in zip(run, passages, strict=True)]
        wrong = sum(bool(fault) for _, fault in faults)
        heard_in = {_key_at(keys, span.start) for span in run}
        astray = wrong >= _WRONG_KEY and 2 * wrong > len(run)
        if declared and heard_in == {declared} and passages[-1].is_last:
            astray |= ends_on_tonic(piece, declared) and key.tonic != declared.tonic
        defensible = key == declared or not astray
        for passage, (label, fault) in zip(passages, faults, strict=True):
            own = key if defensible else _key_at(keys, passage.start)
            slip = bool(fault and defensible and is_wrong_note(fault, label, own, passage))
            if passage.segments:
                yield Verdict(passage, label, fault, own, slip)


def _first_misfit(label: Label, passage: Passage) -> tuple[Label, Misfit | None]:
    """Return a label with its misfit or, if only that does not fit, its reading in the old key."""
    pivots = (other for other in label.alternatives if other.key != label.key)
    for reading in label, *pivots:
        if fault := misfit(reading, passage):
            return reading, fault
    return label, None


def _key_at(keys: Analysis, tick: int) -> Key:
    key = (keys.span_at(tick) or keys.spans[-1]).label.key
    assert key
    return key


def _named(passage: Passage, analysis: Analysis, keys: Analysis) -> Iterator[tuple[int, Label]]:
    """Yield the changes of chord in a passage that no written label accounts for."""
    piece = passage.piece
    if passage.start >= passage.end:
        return
    blocks = {s.start: s for s in passage.segments if is_block_chord(s, piece)}
    ticks = {*blocks, *(span.start for span in analysis.spans)}
    cuts = sorted(tick for tick in ticks if passage.start < tick < passage.end)
    for start, end in pairwise([passage.start, *cuts, passage.end]):
        part, key, span = Passage(piece, start, end), _key_at(keys, start), analysis.span_at(start)
        label = span.label if span else Label(key)
        chord = plain_chord(blocks[start]) if start in blocks else None
        if chord and not (label.chord and _is_same(label, label_in(chord, key))):
            yield from _by_chord(part, label_in(chord, key), key)
        else:
            yield from _by_chord(part, label, key)


def _is_same(label: Label, other: Label) -> bool:
    """Return whether two labels have the same notes over the same bass."""
    one, two = label.chord, other.chord
    return bool(one and two and (one.members, one.bass) == (two.members, two.bass))


def _by_chord(passage: Passage, label: Label, key: Key) -> Iterator[tuple[int, Label]]:
    """Yield a label if it fits a passage, and else a better one for the whole or for each beat."""
    if label.key != key and label.chord and label.chord.root:
        applied = label.numeral and (label.numeral.applied_to or label.numeral.cadential)
        label = label_in(label.chord, key) if applied else label.in_key(key)
    if label.chord and not misfit(label, passage):
        yield passage.start, label
    elif named := named_from_notes(passage, key):
        yield passage.start, named
    elif cuts := [s.start for s in passage.segments[1:] if passage.piece.position(s).on_beat]:
        for start, end in pairwise([passage.start, *cuts, passage.end]):
            yield from _by_chord(Passage(passage.piece, start, end), label, key)
    else:
        yield passage.start, label
