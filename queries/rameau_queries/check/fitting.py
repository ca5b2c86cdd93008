"""Whether a numeral is a defensible reading of some notes, and if not, why."""

import re
from collections.abc import Container
from dataclasses import replace
from itertools import takewhile
from typing import Literal, NamedTuple

from rameau import Chord, Key, Label, Note, Numeral, PitchClass, Segment, Triad
from rameau.theory import M7, P1, P5, m7, move, neighbours, plain_numeral, top_down
from rameau_queries.check.chromatic import in_scale
from rameau_queries.check.naming import is_complete, label_in, plain_chord, spelled_chord
from rameau_queries.check.passages import Passage, beat_ticks
from rameau_queries.check.texture import is_plain_writing

_MOST_NOTES = 0.6  # The share of figuration, by duration, that belongs to its chord.
_NEARLY = 0.1  # How much less of it a chord may have than the best one.
_THIN = 3  # With fewer notes at once than this, members of a chord may be only implied.


class Misfit(NamedTuple):
    """The first way in which a chord differs from the notes."""

    kind: Literal["accidental", "stray", "missing", "bass"]
    notes: tuple[Note, ...] = ()
    """Those that have another accidental or do not belong, or the bass."""
    wanted: PitchClass | None = None
    """What the chord has in their place, or the member that no voice has."""


def misfit(label: Label, passage: Passage) -> Misfit | None:
    """Return why a label does not fit a passage, or `None` if some usual meaning of it does."""
    if not (label.chord and passage.segments):
        return None
    first = _misfit(label, passage)
    return first if first and all(_misfit(m, passage) for m in _other_meanings(label)) else None


def fitting_label(label: Label, passage: Passage) -> Label:
    """Return the meaning of a label that fits a passage, such as Cad64 for V64."""
    others = _other_meanings(label) if _misfit(label, passage) else ()
    return next((other for other in others if not _misfit(other, passage)), label)


def named_from_notes(passage: Passage, key: Key) -> Label | None:
    """Return the plain chord that accounts for all of a passage: the longest, if several do."""
    by_length = sorted(passage.segments, key=passage.time_in, reverse=True)
    chords = [(chord, segment) for segment in by_length if (chord := plain_chord(segment))]
    chords.sort(key=lambda pair: not is_complete(*pair))
    labels = (label_in(chord, key) for chord in dict.fromkeys(chord for chord, _ in chords))
    return next((label for label in labels if not _misfit(label, passage)), None)


def _other_meanings(label: Label) -> list[Label]:
    """Return the other chords that textbooks mean by a label's numeral."""
    key, numeral, chord = label.key, label.numeral, label.chord
    if not (key and numeral and chord and chord.root):
        return []
    others = [plain_numeral(numeral, key)] if "no3" in (numeral.figures or "") else []
    if (numeral.root, numeral.triad, numeral.seventh, numeral.inversion) == (P5, "major", None, 2):
        tonic = Triad(numeral.read_in(key).mode)
        others.append(Numeral(P1, tonic, None, 2, numeral.applied_to, cadential=True))
    if numeral.cadential:
        others += (replace(numeral, triad=triad) for triad in (Triad.MAJOR, Triad.MINOR))
    if numeral.seventh and numeral.triad in (Triad.MAJOR, Triad.MINOR) and not numeral.is_dominant:
        others += (replace(numeral, seventh=x) for x in (m7, M7) if key.holds(chord.root + x))
        others += [replace(numeral, seventh=m7)] if numeral.triad is Triad.MAJOR else []
    return [Label(key, other) for other in others if other != numeral]


def _misfit(label: Label, passage: Passage) -> Misfit | None:
    """Return why a label, taken literally, does not fit. The piece keeps each answer."""
    chord = label.chord
    if not (chord and chord.root):
        return None
    figures = label.numeral.figures if label.numeral else None
    known: dict[object, Misfit | None] = passage.piece.memo.setdefault("misfits", {})
    question = passage.start, passage.end, chord, label.key, figures
    if question not in known:
        known[question] = _chord_misfit(chord, label.key, figures, passage)
    return known[question]


def _chord_misfit(
    chord: Chord, key: Key | None, figures: str | None, passage: Passage
) -> Misfit | None:
    if not is_plain_writing(passage.piece) and _prevails(chord, passage):
        return _other_bass(chord, passage)
    tones = chord.by_sound
    if foreign := [note for note in passage.notes if note.pitch.midi % 12 not in tones]:
        added = _added_letters(chord, figures) if figures else set()
        for member in (member for member in chord.members if member.letter not in added):
            alike = (note for note in foreign if note.pitch.pitch_class.letter == member.letter)
            if notes := tuple(n for n in alike if _is_altered(n, member, tones, key, passage)):
                return Misfit("accidental", notes, member)
        allowed = {*tones, *(n.tempered for n in passage.pitch_classes if n.letter in added)}
        strays = passage.strays(allowed, strict=_is_another_chord(passage))
        if strays := [note for note in strays if not _adds_seventh(note, chord, passage)]:
            return Misfit("stray", tuple(strays))
    if not figures and (missing := _missing(chord, passage)):
        return Misfit("missing", (), missing)
    return _other_bass(chord, passage)


def _prevails(chord: Chord, passage: Passage) -> bool:
    """Return whether a chord accounts for figuration about as well as any plain chord in it."""
    whole = spelled_chord(frozenset(passage.pitch_classes), passage.segments[0].bass.pitch_class)
    others = {other for other in (whole, *map(plain_chord, passage.segments)) if other}
    rootless = chord.root not in passage.pitch_classes
    if rootless and any(other.members.keys() < chord.members.keys() for other in others):
        return False
    of_its_size = (list(other.by_sound)[: len(chord.members)] for other in others)
    best = max(map(passage.share_of, of_its_size), default=0)
    return passage.share_of(chord.by_sound) >= max(_MOST_NOTES, best - _NEARLY)


def _missing(chord: Chord, passage: Passage) -> PitchClass | None:
    """Return a chord's root or seventh, if it is neither heard nor implied.

    It is implied in a thin texture, or if the same chord has just had it. So is the root of a triad
    that lasts no more than a beat, and ends no phrase.
    """
    heard = passage.times.keys()
    wanted = (note for note, name in chord.members.items() if name in ("root", "seventh"))
    member = next((note for note in wanted if note.tempered not in heard), None)
    if not member or max(len(segment.notes) for segment in passage.segments) < _THIN:
        return None
    before = _just_before(chord, passage)
    if any(note.pitch.midi % 12 == member.tempered for s in before for note in s.notes):
        return None
    closes = passage.end in passage.piece.fermata_ends or passage.is_last
    passing = not chord.seventh and passage.beats <= 1 and len(heard & chord.by_sound.keys()) == 2
    return None if passing and not closes and not _is_another_chord(passage) else member


def _just_before(chord: Chord, passage: Passage) -> list[Segment]:
    """Return the segments of the bar that lead up to a passage with only notes of its chord."""
    tones = chord.by_sound
    earlier = reversed(passage.earlier_in_bar)
    return list(takewhile(lambda s: all(n.pitch.midi % 12 in tones for n in s.notes), earlier))


def _added_letters(chord: Chord, figures: str) -> set[str]:
    """Return the letters that figures such as `9`, `54` or `[add6]` may add to a chord."""
    numbers = re.findall(r"1[13]|\d", re.sub(r"\[no\d+]", "", figures))
    bases = [note for note in (chord.root, chord.bass) if note]
    letters = {PitchClass(b.fifths + 2 * (int(n) - 1)).letter for n in numbers for b in bases}
    is_altered = re.search(r"[#b-]", figures)
    return letters if is_altered else letters - {member.letter for member in chord.members}


def _is_altered(
    note: Note, member: PitchClass, tones: Container[int], key: Key | None, passage: Passage
) -> bool:
    """Return whether a note that has a member's letter and another accidental is no ornament.

    An ornament is short or comes late. It moves to or from the member itself, leads by a semitone
    to another, or is a step of the melodic minor scale.
    """
    late = note.start > passage.start
    short = passage.time_in(note) < beat_ticks(passage.piece, note.start)
    if passage.has_block_chord_at(note.start) or not (late or short or note.start < passage.start):
        return True
    before, after = neighbours(note, passage.piece)
    inside = [other for other in (before, after) if other and passage.time_in(other) > 0]
    if any(other.pitch.pitch_class == member for other in inside):
        return False
    if not (late and after):
        return True
    by_step = {move(before, note), move(note, after)} <= {"up", "down"}
    if short and by_step and key and in_scale(note.pitch.pitch_class, key):
        return False
    leads_in = abs(after.pitch.midi - note.pitch.midi) == 1 and after.pitch.midi % 12 in tones
    return not (leads_in and after in inside and member in passage.pitch_classes)


def _is_another_chord(passage: Passage) -> bool:
    """Return whether the notes of a passage make one whole plain chord from start to end."""
    first = passage.segments[0]
    chord = plain_chord(first)
    return bool(
        chord and is_complete(chord, first) and first.pitch_classes == passage.pitch_classes
    )


def _adds_seventh(note: Note, chord: Chord, passage: Passage) -> bool:
    """Return whether a note is a seventh that joins a triad after it has been struck."""
    root, name = chord.root, note.pitch.pitch_class
    return bool(root and note.start > passage.start and (name - root).steps == 6)


def _other_bass(chord: Chord, passage: Passage) -> Misfit | None:
    """Return a misfit if another member than the chord's bass is plainly the lowest."""
    if not chord.bass:
        return None
    wanted, tones = chord.bass.tempered, chord.by_sound
    lowest = [segment.notes[0] for segment in passage.segments]
    basses = [note for note in lowest if note.pitch.midi % 12 in tones]
    if not basses:
        return None  # The chord stands over a pedal.
    likely = basses[0], min(basses, key=lambda note: note.pitch.midi)
    if any(note.pitch.midi % 12 == wanted for note in likely):
        return None
    time = sum(passage.time_in(s) for s in passage.segments if s.bass.midi % 12 == wanted)
    if 2 * time >= passage.end - passage.start:
        return None
    if not is_plain_writing(passage.piece) and _is_implied_bass(chord, basses[0], passage):
        return None
    if _bass_rests(chord, passage):
        return None
    bass_voice = top_down(passage.piece)[-1]  # The tenor may have crossed below it.
    written = next((note for note in passage.notes if note.voice == bass_voice), None)
    if written and written.pitch.midi % 12 == wanted:
        return None
    return Misfit("bass", (basses[0],), chord.bass)


def _bass_rests(chord: Chord, passage: Passage) -> bool:
    """Return whether a chord's bass was struck earlier in the bar, and its voice has rested since.

    The lowest note that sounds is then no bass. Only notes of the chord may have come between.
    """
    assert chord.bass
    lowest = min(segment.bass.midi for segment in passage.segments)
    for segment in passage.earlier_in_bar[-1 - len(_just_before(chord, passage)) :]:
        note = segment.notes[0]
        if note.pitch.midi < lowest and note.pitch.midi % 12 == chord.bass.tempered:
            after = passage.piece.next_note(note)
            if not after or after.start >= passage.end:
                return True
    return False


def _is_implied_bass(chord: Chord, lowest: Note, passage: Passage) -> bool:
    """Return whether figuration has a chord's bass in a broken chord, or above a pedal."""
    assert chord.bass
    wanted, piece = chord.bass.tempered, passage.piece
    around = [*_just_before(chord, passage), *passage.segments]
    if any(s.bass.midi % 12 == wanted for s in around):
        return True
    before = piece.segments_between(passage.start - 1, passage.start)
    return any(segment.bass.pitch_class == lowest.pitch.pitch_class for segment in before)
