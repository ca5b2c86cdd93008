"""Lines that move together in octaves for a stretch are one line, doubled."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise

from rameau import Motion, Note, Piece, Voice
from rameau.theory import CHOIR, has_chords, singers, top_down

RUN = 3
"""So many parallel moves in a row are a doubling, not a slip."""

_OFTEN, _CLOSE = 6, 2  # Parallel moves in a piece, and bars between two of them.

Move = tuple[Note, Note]


@lru_cache(maxsize=2)  # `check` asks for fifths and then octaves, with and without short rests.
def moves_by_name(piece: Piece) -> list[dict[tuple[int, int], list[Move]]]:
    """Return for each onset the moves to a note of another name, by the `fifths` of both names."""
    found = []
    for _, struck in groupby(piece.notes, lambda note: note.start):
        moves = defaultdict(list)
        for note in struck:
            before = piece.joined_note(note)
            if before and before.pitch.fifths != note.pitch.fifths:
                moves[before.pitch.fifths, note.pitch.fifths].append((before, note))
        if moves:
            found.append(dict(moves))
    return found


def octaves_in_lines(piece: Piece) -> dict[Note, Note]:
    """Return the notes that double another in their own line, each with that note.

    The bass's own note is the lowest, and any other line's the highest.
    """
    if not has_chords(piece.notes):
        return {}
    bass, own = top_down(piece)[1:][-1:], dict[tuple[int, Voice, int], Note]()
    for note in piece.notes:
        key = note.start, note.voice, note.pitch.fifths
        if key not in own or note.voice in bass:
            own[key] = note
    found = ((note, own[note.start, note.voice, note.pitch.fifths]) for note in piece.notes)
    return {note: doubled for note, doubled in found if note is not doubled}


def doubling_notes(piece: Piece) -> dict[Note, Note]:
    """Return the notes that only double another, in its line or in another, each with that note.

    Two lines must make `RUN` moves together, unless all are in unison, but an inner line doubles
    whatever it is struck with. The singers of a four-part choir never double each other.
    """
    if "doubling notes" not in piece.memo:
        piece.memo["doubling notes"] = _doubling_notes(piece)
    found: dict[Note, Note] = piece.memo["doubling notes"]
    return found


def without_loose_doublings(octaves: Sequence[Motion], piece: Piece) -> list[Motion]:
    """Return parallel octaves, without those of lines that double each other less than exactly.

    An inner line may double any other, and an accompaniment's top line a part. Two lines that are
    in octaves again and again, as a continuo is with the bass, are doubled where they come close.
    """
    choir, bass = _choir(piece), top_down(piece)[-1]
    by_pair = defaultdict(list)
    for motion in octaves:
        if motion.direction == "similar" and not {motion.upper, motion.lower} <= choir:
            by_pair[frozenset((motion.upper, motion.lower))].append(motion)
    loose: set[Motion] = set()
    for motions in by_pair.values():
        for one, other in pairwise(motions) if len(motions) >= _OFTEN else ():
            bars = [piece.position(motion.upper_after).bar.number for motion in (one, other)]
            loose.update((one, other) if abs(bars[1] - bars[0]) <= _CLOSE else ())

    def doubles(voice: Voice, other: Voice) -> bool:
        return voice.kind == "inner" or (voice.is_free and voice != bass and not other.is_free)

    kept = (m for m in octaves if not (doubles(m.upper, m.lower) or doubles(m.lower, m.upper)))
    return [motion for motion in kept if motion not in loose]


def _choir(piece: Piece) -> set[Voice]:
    sung_by = singers(piece)
    return set(sung_by) if set(sung_by.values()) == set(CHOIR) else set()


def _doubling_notes(piece: Piece) -> dict[Note, Note]:
    found, choir = octaves_in_lines(piece), _choir(piece)
    if len(choir) == len(piece.notes_by_voice):
        return found
    voices = top_down(piece)
    outer = voices[0], voices[-1]
    order = sorted(voices, key=lambda v: (v not in choir, v.kind == "inner", v not in outer))
    rank = {voice: index for index, voice in enumerate(order)}
    notes = [note for note in piece.notes if note not in found]
    for group in _doubled_groups(piece, [note for note in notes if note.voice.kind != "inner"]):
        first, *others = sorted(group, key=lambda note: rank[note.voice])
        found |= {note: first for note in others if note.voice not in choir}
    by_name: dict[tuple[int, int], Note] = {}
    for note in sorted(notes, key=lambda note: (note.voice.kind == "inner", -note.pitch.midi)):
        first = by_name.setdefault((note.start, note.pitch.fifths), note)
        if first is not note and note.voice.kind == "inner":
            found[note] = first
    return {note: found.get(doubled, doubled) for note, doubled in found.items()}


def _doubled_groups(piece: Piece, notes: Sequence[Note]) -> Iterator[list[Note]]:
    """Yield the notes of one name that lines strike together, and reach together, in a stretch."""
    groups: list[list[Note]] = []
    stretches: dict[
        Note, list[Note]
    ] = {}  # The notes of a line's stretch share a list of its moves.
    last: dict[Voice, Note] = {}
    for start, struck in groupby(notes, lambda note: note.start):
        alike, latest = defaultdict(list), {note.voice: note for note in struck}
        for voice, note in latest.items():
            if before := last.get(voice):
                alike[before.pitch.fifths, before.start, note.pitch.fifths].append(note)
        for (left, _, reached), group in alike.items():
            if len(group) > 1:
                groups.append(group)
                moves = RUN if _is_bare(piece, start, group) else int(left != reached)
                for note in group:
                    stretches[note] = stretches.get(last[note.voice], [])
                    stretches[note] += [note] * moves
        last |= latest
    for group in groups:
        doubled = [note for note in group if len(stretches[note]) >= RUN]
        if len(doubled) > 1:
            yield doubled


def _is_bare(piece: Piece, start: int, group: list[Note]) -> bool:
    """Return whether all is in unison: both hands of a player, or three parts or more."""
    if len(group) < 3 and not all(note.voice.is_free for note in group):
        return False
    return len(piece.segments_between(start, start + 1)[0].pitch_classes) == 1


def without_notes(piece: Piece, notes: Collection[Note]) -> Piece:
    """Return a piece that lacks some of its notes."""
    if not notes:
        return piece
    gone = {id(head) for note in notes for head in note.written}
    heads = tuple(head for head in piece.notation.written if id(head) not in gone)
    return replace(piece, notation=replace(piece.notation, written=heads))
