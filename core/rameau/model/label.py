"""The harmonic label of a moment. Every sheet format is read into this one type."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from rameau.model.chord import Chord, Triad
from rameau.model.key import Key
from rameau.model.numeral import Numeral
from rameau.model.pitch import PitchClass


@dataclass(frozen=True, slots=True, repr=False)
class Label:
    """A key, a Roman numeral and a chord name, each optional. The first two give the third."""

    key: Key | None = None
    numeral: Numeral | None = None
    chord: Chord | None = None
    non_chord_tones: tuple[PitchClass, ...] = ()
    """The non-chord tones, where the analyst names no chord."""
    alternatives: tuple["Label", ...] = ()
    """Other readings that the analyst accepts, such as a pivot chord's in the old key."""
    confidence: float | None = field(default=None, compare=False)
    """An analyzer's estimate of the chance that the whole label is right, from 0 to 1."""
    runners_up: tuple["Label", ...] = field(default=(), compare=False)
    """The analyzer's next most likely readings, each with its own confidence."""

    def __post_init__(self) -> None:
        if not isinstance(self.key, Key | None):
            raise ValueError('a label takes a Key, such as Key.parse("G")')
        if self.numeral:
            if not self.key:
                raise ValueError("a label with a numeral needs a key")
            object.__setattr__(self, "chord", self.numeral.chord(self.key))

    @property
    def figure(self) -> str | None:
        """The numeral as RomanText spells it: `V65/V`."""
        return _figure(self)

    def rated(self, confidence: float | None, runners_up: tuple["Label", ...] = ()) -> "Label":
        """Return the label with a confidence. Unlike `replace`, it does not rebuild the chord."""
        label = object.__new__(Label)
        assign = object.__setattr__
        assign(label, "key", self.key)
        assign(label, "numeral", self.numeral)
        assign(label, "chord", self.chord)
        assign(label, "non_chord_tones", self.non_chord_tones)
        assign(label, "alternatives", self.alternatives)
        assign(label, "confidence", confidence)
        assign(label, "runners_up", runners_up)
        return label

    def in_key(self, key: Key) -> "Label":
        """Return the same chord in another key, as a plain numeral or else an applied one."""
        if not (self.key and self.numeral and self.chord and self.chord.root) or key == self.key:
            return self
        numeral, local_key = self.numeral, self.numeral.read_in(self.key)
        foreign = not all(map(key.holds, self.chord.members))
        if foreign and numeral.is_dominant and local_key.tonic != key.tonic:
            target = Numeral(local_key.tonic - key.tonic, Triad(local_key.mode))
            return Label(key, replace(numeral, applied_to=target))
        root = self.chord.root - key.tonic
        return Label(key, replace(numeral, root=root, applied_to=None, cadential=False))

    def __hash__(self) -> int:
        """Return a hash of the few fields that tell most labels apart, which is much quicker."""
        key, chord = self.key, self.chord
        if not (key and chord and chord.root and chord.bass):
            return hash((key, chord, self.non_chord_tones))
        notes = key.tonic.fifths, chord.root.fifths, chord.bass.fifths
        return hash((notes, key.mode, chord.triad, chord.seventh is None))

    def __str__(self) -> str:
        tones = self.non_chord_tones and f"[{' '.join(map(str, self.non_chord_tones))}]"
        parts = self.key and f"{self.key}:", self.figure or self.chord or tones
        return " ".join(str(part) for part in parts if part)

    def __repr__(self) -> str:
        return f"<Label {self}>"


@lru_cache(maxsize=4096)
def _figure(label: Label) -> str | None:
    return label.numeral.text(label.key.mode) if label.key and label.numeral else None
