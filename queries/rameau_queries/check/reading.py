"""The harmony by which an exercise is judged: from its notes, its student and an analyzer."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter

from rameau import Analysis, Key, Label
from rameau_queries.check.fitting import fitting_label, misfit, named_from_notes
from rameau_queries.check.keys import declared_key, key_at, local_keys
from rameau_queries.check.naming import label_in, plain_chord
from rameau_queries.check.passages import Passage, is_block_chord
from rameau_queries.check.verdicts import Verdict, verdicts_on

SOURCE = "the notes"

_START = attrgetter("start")


def read_harmony(analysis: Analysis, written: Analysis | None) -> tuple[Analysis, list[Verdict]]:
    """Return the harmony of an analysis's piece, and a verdict on each `written` label.

    A written label stands where it fits the notes. Elsewhere a block chord is named from its notes,
    and so is any other that the analysis does not fit.
    """
    piece, declared = analysis.piece, declared_key(analysis.piece, analysis)
    if not (home := declared or analysis.key):
        return analysis, []
    keys = local_keys(analysis, home)
    verdicts = list(verdicts_on(written.spans, keys, declared)) if written else []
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


def _named(passage: Passage, analysis: Analysis, keys: Analysis) -> Iterator[tuple[int, Label]]:
    """Yield the changes of chord in a passage that no written label accounts for."""
    piece = passage.piece
    if passage.start >= passage.end:
        return
    blocks = {s.start: s for s in passage.segments if is_block_chord(s, piece)}
    first, last = (bisect_left(analysis.spans, t, key=_START) for t in (passage.start, passage.end))
    ticks = {*blocks, *map(_START, analysis.spans[first:last])}
    cuts = sorted(tick for tick in ticks if passage.start < tick < passage.end)
    for start, end in pairwise([passage.start, *cuts, passage.end]):
        part, key, span = Passage(piece, start, end), key_at(keys, start), analysis.span_at(start)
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
