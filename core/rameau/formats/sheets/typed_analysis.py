"""A whole analysis as people type it: `C: I IV | Cad64 V | I`, with or without bars and beats."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from rameau.base.problems import RameauError, counted
from rameau.formats.sheets.chord_rhythm import chord_starts, is_pivot, placed
from rameau.formats.sheets.dcml_labels import CADENCES
from rameau.formats.sheets.drafts import Places
from rameau.formats.sheets.figures import key_of, parse_beat
from rameau.formats.sheets.fit import Agreement
from rameau.formats.sheets.in_score import suitable_label
from rameau.formats.sheets.typed_numerals import FIGURES_ALONE, typed_words
from rameau.formats.sheets.writing import whole_bars
from rameau.model.analysis import Analysis
from rameau.model.draft import Draft, DraftCadence, DraftLabel
from rameau.model.key import Key
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.terms import SHEET

_WORD = re.compile(
    r"[A-Ga-g][#b♯♭]? +(?i:major|minor)\b ?:?|[A-Ga-g][#b♯♭-]? *:|Phr\. HC\??|:?\|+:?|="
    r"|(?:\[[^\]\s]*\]|[^\s|=,]|(?<=\d),(?=\d))+(?: +of +[^\s|=,]+)?"
)
_BAR = re.compile(r"(?i)m(\d{1,9}[a-h]?):?")
_BEAT = re.compile(r"b\d{1,2}(\.\d{1,6}){0,2}")
_LISTED = re.compile(r"\[(add|no)([^\]]*,[^\]]*)\]")
_AGAIN, _NO_CHORD = ("-", "–", "—", "_"), ("NC", "N.C.")
_HINT = "write numerals such as I, ii65, Cad64 or V7/V, and keys such as G: or f#:"
_GOOD_FIT, _CLEARLY_BETTER = 0.8, 0.03


@dataclass
class _Chord:
    readings: list[tuple[Key, str]]
    """Its key and its numeral. A pivot has the old key's first."""
    cadence: str | None = None

    def label(self, piece: Piece, tick: int) -> Label:
        """Return its label. Where a numeral has two usual meanings, the notes at a tick decide."""
        *old, new = (suitable_label([word], key, piece, tick) for key, word in self.readings)
        return replace(new, alternatives=tuple(old))


@dataclass
class _Run:
    """Chords that follow a bar line or a beat, up to the next."""

    bar: int
    """An index into the piece's whole bars."""
    beat: Fraction | None = None
    chords: list[_Chord] = field(default_factory=list)
    after_line: bool = False


class _Reader:
    """Sorts the words of a text into runs."""

    def __init__(self, piece: Piece, key: Key | None) -> None:
        self.piece, self.bars, self.key = piece, whole_bars(piece.bars.bars), key
        self.runs, self.has_bars = [_Run(0)], False
        self._last: _Chord | None = None
        self._after_equals = False

    def read(self, text: str) -> list[_Run]:
        for word in _WORD.findall(unicodedata.normalize("NFKC", text)):
            if bar := _BAR.fullmatch(word):
                self._begin(_Run(self._index(bar[1].lower())))
            elif _BEAT.fullmatch(word):
                self._begin(_Run(self.runs[-1].bar, parse_beat(word)))
            elif "|" in word:
                self._begin(_Run(self.runs[-1].bar + (self._last is not None), after_line=True))
            elif word == "=":
                self._after_equals = True
            else:
                self._label(word)
        if not self._last:
            raise RameauError("no numeral has been typed", hint=_HINT)
        return self.runs

    def _begin(self, run: _Run) -> None:
        self.runs.append(run)
        self.has_bars = True

    def _index(self, name: str) -> int:
        """Return the next bar of that name. `m8` also stands for `m8a`."""
        now = self.runs[-1].bar - (not self.runs[-1].chords)
        names = [name for name, _ in self.bars]
        found = [index for index, other in enumerate(names) if other in (name, f"{name}a")]
        if not found:
            hint = f"it has bars {names[0]} to {names[-1]}"
            raise RameauError(f"the score has no bar {name}", hint=hint)
        if found[-1] < now:
            raise RameauError(f"bar {name} comes after a later bar", hint="type the bars in order")
        return next(index for index in found if index >= now)

    def _label(self, typed: str) -> None:
        if typed in _AGAIN and self._last:
            self._add(self._last.readings[-1][1])
            return
        words = (typed,) if typed in _NO_CHORD else typed_words(_respelled(typed))
        if not words or any(map(FIGURES_ALONE.fullmatch, words)):
            number = 1 + sum(len(run.chords) for run in self.runs)
            raise RameauError(f'chord {number}: "{typed[:20]}" is not a numeral', hint=_HINT)
        for word in words:
            if word.endswith(":"):
                self.key = key_of(word)
            elif word not in CADENCES:
                self._add(word)
            elif self._last:
                self._last.cadence = "Phrygian" if typed.startswith("Phr") else CADENCES[word]

    def _add(self, word: str) -> None:
        if not self.key:
            raise RameauError("the first chord has no key", hint="begin with one, as in G: I V")
        last = self._last
        if last and (self._after_equals or self._is_pivot(last, self.key, word)):
            last.readings.append((self.key, word))
        else:
            self._last = _Chord([(self.key, word)])
            self.runs[-1].chords.append(self._last)
        self._after_equals = False

    def _is_pivot(self, last: _Chord, key: Key, word: str) -> bool:
        """Return whether a chord after a new key reads the last again, as in `b3 vi G: ii`."""
        if not (self.has_bars and self.runs[-1].chords) or self.runs[-1].after_line:
            return False
        old = last.label(self.piece, -1)
        return is_pivot(old, suitable_label([word], key, self.piece, -1))


def _respelled(word: str) -> str:
    """Return a word without the spellings that only a printed score or a `.fun` sheet has."""

    def one_by_one(match: re.Match[str]) -> str:
        return "".join(f"[{match[1]}{degree}]" for degree in match[2].split(","))

    word = re.sub(r"^Phr\. |(?<=C)\?$", "", word.replace("Al+6", "Ger+6"))
    return _LISTED.sub(one_by_one, word)


def typed_label(text: str, piece: Piece, tick: int, key: Key | None) -> Label:
    """Return the one chord that a text such as `V65` or `vi = G: ii` names at a tick."""
    chords = [chord for run in _Reader(piece, key).read(text) for chord in run.chords]
    if len(chords) > 1:
        hint = "type one numeral here; a pivot chord is written vi = G: ii"
        raise RameauError(f"these are {len(chords)} chords", hint=hint)
    if chords[0].cadence:
        raise RameauError("a cadence is no part of a numeral", hint="set the cadence by itself")
    return chords[0].label(piece, tick)


def typed_draft(text: str, piece: Piece, key: Key | None = None) -> Draft:
    """Return typed numerals under their chords. Raise if one cannot be read or has no place.

    Numerals with no beats are placed by the rhythm of the chords, so wrong ones are kept too.
    `key` is that of the first chord, unless the text names one.
    """
    reader = _Reader(piece, key)
    runs = reader.read(text)
    chords = [chord for run in runs for chord in run.chords]
    if reader.has_bars:
        ticks, end = _by_bar(runs, reader, piece)
    else:
        ticks, end = _without_bars(chords, piece)
    pairs = list(zip(ticks, chords, strict=True))
    labels = {tick: DraftLabel(chord.label(piece, tick), True) for tick, chord in pairs}
    if end < piece.segments[-1].end:
        labels[end] = DraftLabel(None, True)
    cadences = {tick: DraftCadence(x.cadence, True) for tick, x in pairs if x.cadence}
    return Draft(piece, labels, cadences or None, typed=text.strip())


def _ticks(chords: Sequence[_Chord], piece: Piece, start: int, end: int, where: str) -> list[int]:
    """Return a tick for each chord in a stretch of the piece."""
    segments = piece.segments_between(start, end)
    if len(chords) == 1 and not segments:
        return [start]
    ticks = placed([chord.label(piece, -1) for chord in chords], piece, segments)
    if ticks is None and len(chords) <= len(segments):
        raise RameauError("there are too many numerals to place", hint="add bar lines, as in I | V")
    if ticks is None:
        message = f"{where} has {counted(len(chords), 'numeral')}"
        message += f", and its notes make at most {counted(len(segments), 'chord')}"
        raise RameauError(message, hint="check the numerals and the bar lines; an upbeat is a bar")
    return [max(start, tick) for tick in ticks]


def _by_bar(runs: Sequence[_Run], reader: _Reader, piece: Piece) -> tuple[list[int], int]:
    """Return the tick of each chord, and the end of the last bar that the text reaches."""
    filled = [run for run in runs if run.chords]
    if filled[-1].bar >= len(reader.bars):
        message = f"the numerals fill {filled[-1].bar + 1} bars of the score's {len(reader.bars)}"
        raise RameauError(message, hint="check the bar lines; an upbeat is a bar")
    starts, ticks = list(_starts(filled, reader, piece)), []
    for run, start, following in zip(filled, starts, [*starts[1:], None], strict=True):
        name, bars = reader.bars[run.bar]
        if following is not None and following <= start:
            raise RameauError(
                f"bar {name} has a beat twice or out of order", hint="check its beats"
            )
        end = min(bars[-1].end, following or bars[-1].end)
        ticks += _ticks(run.chords, piece, start, end, f"bar {name}")
    # After the last bar line the text has ended, but a bar that it names holds the last chord.
    last_bar = max(filled[-1].bar, runs[-1].bar - runs[-1].after_line)
    return ticks, reader.bars[min(last_bar, len(reader.bars) - 1)][1][-1].end


def _starts(runs: Sequence[_Run], reader: _Reader, piece: Piece) -> Iterator[int]:
    places = Places(piece)
    for run in runs:
        name, bars = reader.bars[run.bar]
        ticks = places.ticks(name, run.beat) if run.beat else [bars[0].start]
        tick = next((tick for tick in ticks if tick >= bars[0].start), None)
        if tick is None:
            message = f"bar {name} has no beat {float(run.beat or 1):.3g}"
            raise RameauError(message, hint=f"it is in {bars[0].meter}")
        yield tick


def _without_bars(chords: Sequence[_Chord], piece: Piece) -> tuple[list[int], int]:
    """Return ticks and an end for the whole piece, or for its opening if they are of that alone."""

    def fit(ticks: list[int], end: int) -> float:
        labels = (chord.label(piece, tick) for tick, chord in zip(ticks, chords, strict=True))
        changes = [*zip(ticks, labels, strict=True), (end, None)]
        return Agreement(Analysis.of_changes(piece, SHEET, changes)).fit or 0

    def until(end: int) -> tuple[list[int], int]:
        return _ticks(chords, piece, 0, end, "the piece"), end

    whole = until(piece.segments[-1].end)
    starts = chord_starts(piece, piece.segments)
    if len(chords) >= len(starts):
        return whole
    opening = until(starts[len(chords)].start)
    are_few = 2 * len(chords) <= len(starts) and fit(*whole) < _GOOD_FIT
    return opening if are_few or fit(*opening) > fit(*whole) + _CLEARLY_BETTER else whole
