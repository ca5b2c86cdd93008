"""Melodies: choosing a voice as one, and finding the key of one that has no chords."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from rameau.base.problems import RameauError, did_you_mean
from rameau.model.analysis import Analysis
from rameau.model.key import Key
from rameau.model.layers import Lines
from rameau.model.melody import line_of
from rameau.model.notation import KeySignature
from rameau.model.note import Note
from rameau.model.piece import Piece
from rameau.model.pitch import M3, PitchClass, m3
from rameau.model.voices import singers, top_down

_TONICS = {
    "lydian": -1,
    "major": 0,
    "ionian": 0,
    "mixolydian": 1,
    "dorian": 2,
    "minor": 3,
    "aeolian": 3,
    "phrygian": 4,
    "locrian": 5,
}
"""Fifths from the major key of a signature up to the tonic of each mode."""
_MOST_IN_CHORDS = 0.1  # The share of its time for which a tune may have two notes at once.
_CLEAR_MAJORITY = 3  # Thirds of the other mode for each of the declared one.


def is_lone_melody(piece: Piece) -> bool:
    """Return whether a piece is one line: in unison or octaves, or on one staff with few chords."""
    if all(before.end <= after.start for before, after in pairwise(piece.notes)):
        return bool(piece.notes)
    one_staff = len({note.written[0].staff for note in piece.notes}) == 1
    total = sum(segment.end - segment.start for segment in piece.segments)
    allowed = _MOST_IN_CHORDS * total if one_staff else 0
    for segment in piece.segments:
        if len(segment.pitch_classes) > 1:
            allowed -= segment.end - segment.start
            if allowed < 0:
                return False
    return True


def declared_keys(piece: Piece, notes: Sequence[Note]) -> tuple[Key, ...] | None:
    """Return the key that the file declares at each note, or `None` if some note has none.

    A church mode is major or minor by its third. Many files declare only the tonic and call it
    major, so where the notes clearly have the other third, they decide the mode.
    """
    keys: list[Key] = []
    for signature, run in groupby(_signatures(piece, notes), lambda pair: pair[0]):
        stretch = [note for _, note in run]
        if not signature or not (signature.tonic or signature.mode in _TONICS):
            return None
        fifths = _TONICS.get(signature.mode or "major", 0)
        tonic = signature.tonic or PitchClass(signature.sharps + fifths)
        if transposition := stretch[0].written[0].transposition:
            tonic += transposition
        counts = Counter(note.pitch.fifths for note in stretch)
        minor = fifths > _TONICS["mixolydian"]
        declared, other = (m3, M3) if minor else (M3, m3)
        if counts[(tonic + other).fifths] > _CLEAR_MAJORITY * counts[(tonic + declared).fifths]:
            minor = not minor
        keys += [Key(tonic, "minor" if minor else "major")] * len(stretch)
    return tuple(keys)


def likeliest_key(analysis: Analysis) -> Key | None:
    """Return one key for a melody, from the local keys that an analyzer finds in it.

    A key scores its share of the time, a half if the melody ends on its tonic, and one if it has
    the opening signature.
    """
    piece, total = analysis.piece, sum(span.end - span.start for span in analysis.spans)
    scores: dict[Key, float] = {}
    for start, end, label in analysis.spans:
        if label.key:
            scores[label.key] = scores.get(label.key, 0) + (end - start) / total
    signature, first = next(_signatures(piece, piece.notes))
    if signature:
        transposition = first.written[0].transposition
        sharps = signature.sharps + (transposition.fifths if transposition else 0)
        for key in Key(PitchClass(sharps), "major"), Key(PitchClass(sharps + 3), "minor"):
            scores[key] = scores.get(key, 0) + 1
    final = piece.segments[-1].bass.pitch_class
    return max(scores, key=lambda key: scores[key] + 0.5 * (key.tonic == final), default=None)


def _signatures(piece: Piece, notes: Sequence[Note]) -> Iterator[tuple[KeySignature | None, Note]]:
    """Yield each note after the signature that is in force on its staff."""
    starts: dict[int, list[int]] = defaultdict(list)
    signatures: dict[int, list[KeySignature | None]] = defaultdict(lambda: [None])
    for signature in sorted(piece.notation.key_signatures, key=lambda s: s.start):
        starts[signature.staff].append(signature.start)
        signatures[signature.staff].append(signature)
    for note in notes:
        staff = note.written[0].staff
        yield signatures[staff][bisect_right(starts[staff], note.start)], note


def voice_line(lines: Lines, wanted: str) -> tuple[Note, ...]:
    """Return a voice or a line, by its name, its singer or its number from the top; or the bass."""
    piece = lines.piece
    for voicing in piece, lines.in_parts:
        sung_by = singers(voicing)
        for number, voice in enumerate(top_down(voicing), 1):
            aliases = voice.name, str(number), sung_by.get(voice, voice.name)
            if wanted.casefold() in map(str.casefold, aliases):
                sung = voicing.notes_by_voice[voice]
                return line_of(sung if voicing is piece else list(map(lines.original, sung)))
    if wanted.casefold() in ("top", "bass"):
        return tuple(lines.top if wanted.casefold() == "top" else lines.bass)
    voices = *top_down(piece), *top_down(lines.in_parts)
    names = list(dict.fromkeys(voice.name for voice in voices))
    hint = did_you_mean(wanted, names, f"it has {', '.join(names)}; a number from the top will do")
    raise RameauError(f'there is no voice called "{wanted}"', hint=hint)
