"""The sheet that is written in a score: Roman numerals, or DCML's labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from string import digits
from typing import Generic, TypeVar

from lark import Tree

from rameau.base.problems import Place, Problem, RameauError
from rameau.formats.sheets.by_bar import Change, align_by_tick
from rameau.formats.sheets.dcml_labels import CADENCES, dcml_label, split_label
from rameau.formats.sheets.figures import key_of, numeral_of, parse_word
from rameau.formats.sheets.fit import Agreement
from rameau.formats.sheets.score_text import uses_dcml
from rameau.formats.sheets.text import SheetText
from rameau.formats.sheets.typed_numerals import FIGURES_ALONE, is_chord, typed_words
from rameau.model.analysis import Analysis
from rameau.model.key import Key, Mode
from rameau.model.label import Label
from rameau.model.notation import Annotation
from rameau.model.piece import Piece
from rameau.model.pitch import PitchClass
from rameau.model.sheet import CLOSE, PhraseMark, Sheet
from rameau.model.terms import DCML, SHEET

K = TypeVar("K")

_CLEARLY_BETTER = 0.02
_DCML_HINT = "write it as DCML's standard does: V7(4)/ii|HC}"
_NO_CHORD = re.compile(r"N\.?C\.?$")
_HEAD = re.compile(r"([#b-]*[IViv]+[oø+]?)[^/]*(?:/\d[^/]*)*(/.*)?")
_DIATONIC: dict[Mode, dict[str, str]] = {
    "major": {"II": "ii", "III": "iii", "VI": "vi", "VII": "viio"},
    "minor": {"I": "i", "II": "iio", "IV": "iv", "VII": "viio"},
}


def read(labels: Sequence[Annotation], piece: Piece, path: Path) -> Sheet:
    """Return the sheet of a piece's `numeral` annotations, held to the same rules as a file."""
    source = SheetText(path, "")
    convention = DCML if uses_dcml(labels) else ""
    if convention:
        changes, marks = _dcml(labels, piece, source)
    else:
        changes, marks = _typed(labels, piece, source)
    if not any(change.label and change.label.numeral for change in changes):
        hint = "write them as in G: I, V65 or viio7/V"
        raise RameauError("none of the labels in the score is a Roman numeral", Place(path), hint)
    sheet = align_by_tick(changes, marks, piece, source).in_convention(convention)
    return replace(sheet, problems=tuple(_about_labels(p, sheet) for p in sheet.problems))


def _about_labels(problem: Problem, sheet: Sheet) -> Problem:
    """Return a problem in the terms of labels in a score, which cannot be of another edition."""
    if problem.kind == "edition" and sheet.analysis:
        message = f"the numerals in the score fit only if they are read in {sheet.analysis.key}"
        hint = "they are read so; check the key that they name"
        return Problem(message, problem.place, hint, kind="fit")
    if problem is sheet.problems[-1] and not sheet.analysis:
        return replace(problem, hint="the Roman numerals in a score are its sheet; check them")
    return problem


def _warn(source: SheetText, label: Annotation, piece: Piece, hint: str, chord: str = "") -> None:
    result = f"it is read as {chord}" if chord else "that place has no chord"
    complaint = f"at {piece.bars.position(label.start)} is not a label, so {result}"
    source.warn(label.text, label.place or Place(source.path), complaint, hint)


class _Keys(Generic[K]):
    """The key in force, which in a second ending is again the one before the first ending."""

    def __init__(self, opening: K, piece: Piece) -> None:
        self._changes, self._jumps = [(-1, opening)], sorted(piece.bars.jumps.items())

    def at(self, tick: int) -> K:
        """Return the key at a tick. Ticks must be asked for in order."""
        while self._jumps and self._jumps[0][0] <= tick:
            ending, fork = self._jumps.pop(0)
            self.set(ending, next(key for start, key in reversed(self._changes) if start < fork))
        return self._changes[-1][1]

    def set(self, tick: int, key: K) -> None:
        self._changes.append((tick, key))


def _dcml(
    labels: Sequence[Annotation], piece: Piece, source: SheetText
) -> tuple[list[Change], list[PhraseMark]]:
    changes, marks = [], []
    parts = [split_label(label.text) for label in labels]
    main_key = next(part.main_key for part in parts if part and part.main_key)
    keys = _Keys("I" if main_key[0].isupper() else "i", piece)
    for label, part in zip(labels, parts, strict=True):
        try:
            if not part and (part := split_label(label.text.rstrip(digits))):
                _warn(source, label, piece, _DCML_HINT, part.chord)  # A figure has strayed into it.
            if not part:
                raise ValueError(label.text)
            marks += [PhraseMark(label.start, text) for text in part.marks]
            local_key = keys.at(label.start)
            if part.local_key:
                keys.set(label.start, local_key := part.local_key)
            if part.chord:
                chord = dcml_label(main_key, local_key, part.chord)
                changes.append(Change(label.start, chord, label.place))
        except ValueError:
            _warn(source, label, piece, _DCML_HINT)
            changes.append(Change(label.start, None, label.place))
    return changes, marks


def _typed(
    labels: Sequence[Annotation], piece: Piece, source: SheetText
) -> tuple[list[Change], list[PhraseMark]]:
    """Return the reading that fits best, where the labels leave the key or the qualities open."""
    marks = [
        PhraseMark(label.start, text)
        for label in labels
        for word in typed_words(label.text) or ()
        if word in CADENCES
        for text in (CADENCES[word], CLOSE)
    ]
    # A key that stands alone comes before the chord at its tick.
    chords = sorted(labels, key=lambda a: (a.start, any(map(is_chord, typed_words(a.text) or "?"))))
    words = [w for label in chords for w in typed_words(label.text) or () if w not in CADENCES]
    keys = [key_of(words[0])] if words and words[0].endswith(":") else _likely_keys(piece)
    in_capitals = not any(re.match("[#b-]*[iv]", word) for word in words)
    best: list[Change] = []
    best_fit = -1.0
    for diatonic in (False, True) if in_capitals else (False,):
        for key in keys:
            changes = list(_changes(chords, piece, key, diatonic if in_capitals else None))
            analysis = Analysis.of_changes(piece, SHEET, [change[:2] for change in changes])
            if (fit := Agreement(analysis).fit or 0) > best_fit + _CLEARLY_BETTER:
                best, best_fit = changes, fit
    mistyped = {change.tick for change in best if not (change.label and change.label.numeral)}
    for label in chords:
        if label.start in mistyped and not _NO_CHORD.search(label.text):
            _warn(source, label, piece, "write a Roman numeral, such as V65, or a key, such as G:")
    return best, marks


def _likely_keys(piece: Piece) -> list[Key]:
    """Return the major and the minor key of the lowest staff's signature, the declared first.

    If the bass begins and ends on the tonic of one, that is the key, however badly the labels fit.
    """
    notation = piece.notation
    opening = min(notation.key_signatures, key=lambda k: (k.start, -k.staff), default=None)
    sharps = opening.sharps if opening else 0
    first = next((h for h in notation.written if opening and h.staff == opening.staff), None)
    if first and first.transposition:
        sharps += first.transposition.fifths
    keys = [Key(PitchClass(sharps), "major"), Key(PitchClass(sharps + 3), "minor")]
    ends = {segment.bass.pitch_class for segment in piece.segments[:1] + piece.segments[-1:]}
    keys = [key for key in keys if ends == {key.tonic}] or keys
    return keys[::-1] if opening and opening.mode == "minor" else keys


def _changes(
    labels: Sequence[Annotation], piece: Piece, key: Key, diatonic: bool | None
) -> Iterator[Change]:
    """Yield each chord.

    Unless `diatonic` is `None`, a numeral in capitals may have its usual quality in the key. If the
    notes do not tell, `diatonic` says whether it has.
    """
    previous, keys = "", _Keys(key, piece)
    for label in labels:
        words, key = typed_words(label.text), keys.at(label.start)
        if not words:
            yield Change(label.start, Label(key), label.place)
        for word in words or ():
            if word.endswith(":"):
                keys.set(label.start, key := key_of(word))
            if not is_chord(word):
                continue
            if FIGURES_ALONE.fullmatch(word) and (head := _HEAD.fullmatch(previous)):
                word = head[1] + word + (head[2] or "")
            previous = word
            meanings = [word]
            if diatonic is not None and (plain := re.fullmatch(r"([IV]+)([\d/]*)", word)):
                usual = _DIATONIC[key.mode].get(plain[1], plain[1]) + plain[2]
                meanings = [usual, word] if diatonic else [word, usual]
            yield Change(
                label.start, suitable_label(meanings, key, piece, label.start), label.place
            )


def suitable_label(words: Sequence[str], key: Key, piece: Piece, tick: int) -> Label:
    """Return the reading of a chord that suits the notes at a tick best."""
    sounding = [note for s in piece.segments_between(tick, tick + 1) for note in s.notes]

    def suitability(label: Label) -> int:
        if not (label.chord and label.chord.bass and sounding):
            return -1
        heard = {note.pitch.midi % 12 for note in sounding}
        in_the_bass = sounding[0].pitch.midi % 12 == label.chord.bass.tempered
        return 2 * in_the_bass + len(heard.intersection(label.chord.by_sound))

    readings = (reading for word in words for reading in _readings(word, key.mode))
    return max((_parsed(reading, key) for reading in readings), key=suitability)


def _readings(word: str, mode: Mode) -> list[str]:
    """Return what textbooks may mean by a numeral, the likeliest first."""
    if dashed := re.fullmatch(r"(.*)(\d)-(\d)(.*)", word):
        head, suspended, resolved, rest = dashed.groups()
        return [head + resolved + rest, head + suspended + resolved + rest]
    if six_four := re.fullmatch(r"V6/?4(/.*)?", word):
        return [word, f"Cad64{six_four[1] or ''}"]
    unsigned = re.fullmatch(r"(#?vii|ii)([\d/].*|)", word)
    if unsigned and (unsigned[1] != "ii" or mode == "minor"):
        return [unsigned[1] + sign + unsigned[2] for sign in ("o", "ø", "")]
    return [word]


def _parsed(word: str, key: Key) -> Label:
    try:
        [chord] = parse_word(word)
        return Label(key, numeral_of(chord, key.mode) if isinstance(chord, Tree) else None)
    except ValueError:
        return Label(key)
