"""Whether a note or its numeral is at fault, where the two differ."""

from rameau import Chord, Key, Label, Note, PitchClass, Triad
from rameau.theory import M7, departure, m2, move
from rameau_queries.check.chromatic import in_scale, leads_on
from rameau_queries.check.fitting import Misfit
from rameau_queries.check.naming import plain_chord
from rameau_queries.check.passages import Passage
from rameau_queries.check.texture import is_plain_writing


def is_wrong_note(fault: Misfit, label: Label, key: Key, passage: Passage) -> bool:
    """Return whether a misfit is more likely a slip in the notes than a wrong numeral.

    That can only be so in plain part-writing, and where just one note differs.
    """
    names = {note.pitch.pitch_class for note in fault.notes}
    if fault.kind not in ("accidental", "stray") or len(names) != 1 or not label.chord:
        return False
    if not is_plain_writing(passage.piece):
        return False
    note, members = fault.notes[0], label.chord.members.keys()
    segment = next(segment for segment in passage.segments if note in segment.notes)
    others, heard = segment.pitch_classes - names, plain_chord(segment)
    if fault.kind == "stray":
        return len(others) > 1 and others <= members and _is_stray(note, heard, label, passage)
    if 2 * len(others - members) > len(others):
        return False
    assert fault.wanted
    return not heard or _is_unmeant(note, fault.wanted, heard, label, key, passage)


def _is_stray(note: Note, heard: Chord | None, label: Label, passage: Passage) -> bool:
    """Return whether a note makes no plain chord, or only a major seventh that does not fall."""
    if not (heard and heard.root and label.chord):
        return True
    adds_major_seventh = heard.root == label.chord.root and heard.seventh == M7
    return adds_major_seventh and move(*departure(passage.piece, note)) != "down"


def _is_unmeant(
    note: Note, wanted: PitchClass, heard: Chord, label: Label, key: Key, passage: Passage
) -> bool:
    """Return whether the accidental that makes another plain chord is a slip.

    A foreign note is meant if it makes a usual chromatic chord and leads on. A note of the scale is
    meant unless the numeral is a dominant, a Neapolitan or an augmented sixth.
    """
    if in_scale(note.pitch.pitch_class, key):
        numeral = label.numeral
        return bool(numeral and (numeral.is_dominant or numeral.root == m2))
    is_tonic = heard.root == key.tonic and not heard.seventh
    if is_tonic and heard.triad is Triad.MAJOR and passage.is_last:
        return False  # It is a Picardy third.
    is_minor_dominant = key.degree(note.pitch.pitch_class) == "b7" and heard.triad is Triad.MINOR
    is_odd = is_tonic or is_minor_dominant or heard.triad is Triad.AUGMENTED or heard.seventh == M7
    return in_scale(wanted, key) and (is_odd or not leads_on(note, key, passage.piece))
