"""Fingerprints by which copies of the same music are recognised."""

import hashlib
import zlib
from array import array
from collections import Counter, defaultdict
from math import gcd

from rameau.model.piece import Piece

_PASSAGE = 3  # Attacks in a row.
_LONG = 150  # Different passages in a piece that may have ornaments played out.


def notes_digest(piece: Piece) -> str | None:
    """Return a hash of each note's spelled pitch and time, or `None` if there are no notes.

    Voices, staves, bars and opening rests do not count, and a unison counts as one note.
    """
    if not piece.notes:
        return None
    first, ticks = piece.notes[0].start, piece.bars.resolution
    notes = sorted(
        {(note.start - first, note.end - first, note.pitch.name) for note in piece.notes}
    )
    starts, ends, names = zip(*notes, strict=True)
    unit = gcd(ticks, *set(starts + ends))
    times = array("q", [tick // unit for tick in (ticks, *starts, *ends)])
    return hashlib.blake2b(times.tobytes() + " ".join(names).encode(), digest_size=12).hexdigest()


def detail(piece: Piece) -> int:
    """Return how many voices, fermatas, slurs, graces, syllables and figures a score has."""
    heads = piece.notation.written
    marks = sum([h.fermata + h.slur_starts + (h.start == h.end) + len(h.lyrics) for h in heads])
    return len(piece.voices) + marks + len(piece.notation.annotations)


def played_passages(piece: Piece) -> list[int]:
    """Return the sorted hashes of every few attacks in a row, with the times between them.

    Spelling and releases do not count, so a performance has the passages of its score.
    """
    struck: dict[int, set[int]] = defaultdict(set)
    for note in piece.notes:
        struck[note.start].add(note.pitch.midi)
    starts, ticks = sorted(struck), piece.bars.resolution
    hashes = set()
    for first in range(max(1, len(starts) - _PASSAGE + 1)):
        window = starts[first : first + _PASSAGE]
        attacks = [((start - window[0]) / ticks, sorted(struck[start])) for start in window]
        hashes.add(zlib.crc32(repr(attacks).encode()))
    return sorted(hashes)


def attacks_by_pitch(piece: Piece, performance: bool) -> list[int]:
    """Return how often each MIDI pitch is struck. A performance adds notes, and drops none.

    Programs do drop a note whose pitch another voice is holding, so in a score it does not count.
    """
    counts: Counter[int] = Counter()
    held_until: dict[int, int] = {}
    for note in piece.notes:
        midi = note.pitch.midi
        if performance or note.start >= held_until.get(midi, 0):
            counts[midi] += 1
        held_until[midi] = max(note.end, held_until.get(midi, 0))
    return [counts[midi] for midi in range(128)]


def tolerances(piece: Piece, passages: int) -> tuple[int, int]:
    """Return how many of a score's passages a performance may lack, and how many it may add.

    Second endings and grace notes each change a few, and repeats add a few. In a long piece,
    ornaments may change a quarter.
    """
    graces = len({head.start for head in piece.notation.written if head.grace})
    ornaments = passages // 4 if passages >= _LONG else 0
    changed = min(passages // 3, _PASSAGE * (len(piece.bars.jumps) + 2 * graces) + ornaments)
    return changed, 2 * changed + _PASSAGE * sum(bar.repeat_end for bar in piece.bars)
