"""Notes that are foreign to a key."""

from rameau import Key, Note, Piece, PitchClass
from rameau.theory import departure


def in_scale(note: PitchClass, key: Key) -> bool:
    """Return whether a note is in a key. Minor has both forms of its sixth and seventh degrees."""
    return key.holds(note) or (key.mode == "minor" and key.degree(note) == "6")


def diatonic(name: PitchClass, key: Key) -> PitchClass:
    """Return the note of a key's scale that has the same letter, the nearest if there are two."""
    forms = (PitchClass(name.fifths + 7 * change) for change in (-1, 1, -2, 2, -3, 3))
    return next((form for form in forms if key.holds(form)), name)


def leads_on(note: Note, key: Key, piece: Piece) -> bool:
    """Return whether a foreign note moves a semitone the way it is altered, or is taken back."""
    last, after = departure(piece, note)
    if not after:
        return False
    name, rise = note.pitch.pitch_class, after.pitch.midi - last.pitch.midi
    raised = name.fifths > diatonic(name, key).fifths
    taken_back = abs(rise) == 1 and after.pitch.position == last.pitch.position
    return rise == (1 if raised else -1) or taken_back
