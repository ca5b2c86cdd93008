"""The score builder, in which a reader collects notes, bars and signs to make a `Piece`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import gcd
from operator import add, itemgetter
from pathlib import Path
from typing import TypeVar

from rameau.base.files import check_size
from rameau.base.limits import MAX_METADATA_LENGTH, MAX_NOTES, MAX_TICKS
from rameau.base.problems import Place, Problem, RameauError
from rameau.formats.builder.measures import BarSplitter, Measure, bar_map
from rameau.formats.builder.names import clean_text, unique_names
from rameau.formats.builder.quantities import FINE_RESOLUTION, NotationError, too_fine
from rameau.model.bars import bar_ticks
from rameau.model.notation import (
    Annotation,
    Clef,
    KeySignature,
    Notation,
    Staff,
    Voice,
    Written,
    make_head,
)
from rameau.model.piece import Piece

_Sign = TypeVar("_Sign", Clef, KeySignature)
_UNCHANGED = itemgetter(slice(5, None))  # The fields of a head after its staff.


@dataclass
class ScoreBuilder:
    """The notes, measures, clefs and keys of a score that is being read.

    Its ticks may be finer than needed, and its voices and staves are numbered as they turn up.
    `piece` puts them in order, names them, and drops those that have no notes.
    """

    path: Path
    resolution: int = FINE_RESOLUTION
    title: str | None = None
    composer: str | None = None
    parts: dict[int, str | None] = field(default_factory=dict)
    """Part names, by numbers that rise from the top of the score down."""
    measures: list[Measure] = field(default_factory=list)
    written: list[Written] = field(default_factory=list)
    clefs: list[Clef] = field(default_factory=list)
    keys: list[KeySignature] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)
    _voices: dict[tuple[int, ...], int] = field(default_factory=dict)
    _staves: dict[tuple[int, int], int] = field(default_factory=dict)
    _warnings: dict[str, Problem] = field(default_factory=dict)
    _repeats: Counter[str] = field(default_factory=Counter)

    def voice(self, part: int, *rank: int) -> int:
        """Return the index of a voice. On one staff, the voice of lowest rank is on top."""
        return self._voices.setdefault((part, *rank), len(self._voices))

    def staff(self, part: int, number: int = 1) -> int:
        return self._staves.setdefault((part, number), len(self._staves))

    def add_key(self, key: KeySignature) -> None:
        self.keys.append(key)
        if len(self.keys) > MAX_NOTES:
            message = f"the score has more than {MAX_NOTES:,} key signatures, which is the limit"
            raise RameauError(message, Place(self.path), "export it again")

    def describe(self, name: str, value: str | None) -> None:
        """Add to the metadata, under the file's own name for it. Several values are joined.

        Also give the `date` of composition, the `genre` and the `region` under those names.
        """
        value, known = " ".join((value or "").split()), self.metadata.get(name, "")
        if value and value not in known and len(known) < MAX_METADATA_LENGTH:
            self.metadata[name] = (f"{known}; {value}" if known else value)[:MAX_METADATA_LENGTH]

    def warn(self, message: str, hint: str, place: Place | None = None) -> None:
        """Add a warning. Further ones with the same hint are only counted."""
        if hint in self._warnings:
            self._repeats[hint] += 1
        else:
            self._warnings[hint] = Problem(message, place or Place(self.path), hint)

    def mark_tuplets(self) -> None:
        """Mark the first and last note of each tuplet. Each voice must be in order of time.

        A tuplet ends as soon as its notes add up to a length that needs no tuplet.
        """
        written = self.written
        odd_part = self.resolution // (self.resolution & -self.resolution)
        opened: dict[int, tuple[int, int]] = {}
        reached: dict[int, int] = {}
        for index, head in enumerate(written):
            if not (head.value and head.value.tuplet) or head.grace:
                continue
            if head.start < reached.get(head.voice, 0):
                continue  # A further note of a chord.
            if head.voice in opened and head.start > reached[head.voice]:
                last = opened.pop(head.voice)[1]
                written[last] = written[last]._replace(tuplet_stop=True)
            start = opened.get(head.voice, (head.start,))[0]
            complete = (head.end - start) % odd_part == 0
            written[index] = head._replace(tuplet_start=start == head.start, tuplet_stop=complete)
            opened[head.voice], reached[head.voice] = (start, index), head.end
            if complete:
                del opened[head.voice]
        for _, last in opened.values():
            written[last] = written[last]._replace(tuplet_stop=True)

    def merge_bars(self, parts: Mapping[str, BarSplitter]) -> None:
        """Take the longest part's measures. Raise if another part has a bar line between them."""
        filled = {name: splitter.measures for name, splitter in parts.items() if splitter.measures}
        if not filled:
            return
        longest = max(filled, key=lambda name: (filled[name][-1].end, len(filled[name])))
        lines = {measure.end for measure in filled[longest]}
        first = filled[longest][0]
        has_pickup = first.end < bar_ticks(first.meter, self.resolution)
        for name, measures in filled.items():
            for count, measure in enumerate(measures[:-1], 0 if has_pickup else 1):
                if measure.end not in lines:
                    number = measure.printed[0] if measure.printed else count
                    message = f"{name}, bar {number}: the bar does not end with a bar of {longest}"
                    raise NotationError(message, "check the rhythm of both up to there")
        self.measures = filled[longest]

    def piece_or_error(self) -> Piece | RameauError:
        """Return the piece, or the error that stands for it in a file of several."""
        try:
            return self.piece()
        except RameauError as error:
            return error

    def piece(self) -> Piece:
        """Return the finished piece. Raise if it has no pitched notes or passes a limit."""
        check_size(Place(self.path), len(self.written) + len(self.annotations), len(self.measures))
        if not self.measures or not any(head.pitch for head in self.written):
            message = "the score has no pitched notes"
            raise RameauError(message, Place(self.path), "check that it was saved whole")
        last = self.measures[-1]  # One note of a chord may outlast the one that keeps time.
        last.end = max(last.end, max([head.end for head in self.written]))
        problems = self._warnings.copy()
        for hint, more in self._repeats.items():
            first = problems[hint]
            problems[hint] = replace(first, message=f"{first.message} (and {more} more like it)")
        notation, composer = self._notation(), clean_text(self.composer)
        warnings = tuple(problems.values())
        return Piece(notation, self.title, composer, warnings, metadata=self.metadata)

    def _notation(self) -> Notation:
        part_of_voice = [key[0] for key in self._voices]
        staff_keys = list(self._staves)
        voices = {old: new for new, old in enumerate(self._voices_in_order())}
        heads = [head for head in self.written if head.voice in voices]
        used = sorted({head.staff for head in heads}, key=staff_keys.__getitem__)
        staves = {old: new for new, old in enumerate(used)}
        parts = {part_of_voice[voice] for voice in voices}
        names = self._part_names(parts | {staff_keys[staff][0] for staff in used})
        voice_parts = [names[part_of_voice[voice]] for voice in voices]
        unit = self._tick_divisor(heads)
        changed = [(h[0] // unit, h[1] // unit, h[2], voices[h[3]], staves[h[4]]) for h in heads]
        return Notation(
            bar_map(self.measures, self.resolution, unit),
            tuple(map(Voice, unique_names(voice_parts), voice_parts)),
            tuple(Staff(names[staff_keys[staff][0]]) for staff in used),
            tuple(map(make_head, map(add, changed, map(_UNCHANGED, heads)))),
            _changes(self.clefs, staves, unit),
            _changes(self.keys, staves, unit),
            tuple(  # Labels may hang on a staff of their own, with no notes.
                a._replace(start=a.start // unit, staff=staves.get(a.staff, len(staves) - 1))
                for a in sorted(self.annotations, key=lambda a: a.start)
            ),
        )

    def _voices_in_order(self) -> list[int]:
        """Return the voices that have notes, by part, then by the staff that each is mostly on."""
        keys, staff_keys = list(self._voices), list(self._staves)
        usage = Counter([head[3:5] for head in self.written if head.pitch])  # By voice and staff.
        home = {voice: staff_keys[staff] for (voice, staff), _ in reversed(usage.most_common())}
        return sorted(home, key=lambda voice: (keys[voice][0], home[voice], keys[voice]))

    def _part_names(self, parts: set[int]) -> dict[int, str]:
        order = sorted(parts)
        names = [clean_text(self.parts.get(part)) or f"Part {n}" for n, part in enumerate(order, 1)]
        return dict(zip(order, unique_names(names), strict=True))

    def _tick_divisor(self, heads: list[Written]) -> int:
        """Return the largest divisor of the ticks that keeps every time and full bar whole."""
        times = {head.start for head in heads} | {head.end for head in heads}
        times.update(measure.end for measure in self.measures)
        times.update(bar_ticks(m, self.resolution) for m in {m.meter for m in self.measures})
        for signs in self.clefs, self.keys, self.annotations:
            times.update(sign.start for sign in signs)
        unit = gcd(self.resolution, *times)
        if max(self.resolution, *times) // unit > MAX_TICKS:
            raise too_fine().at(Place(self.path))
        return unit


def _changes(signs: Iterable[_Sign], staves: dict[int, int], unit: int) -> tuple[_Sign, ...]:
    """Return the clefs or signatures that change something. Of two at once, the later holds."""
    latest = {(s.start // unit, staves[s.staff]): s for s in signs if s.staff in staves}
    in_force: dict[int, object] = {}
    changes = []
    for (start, staff), sign in sorted(latest.items(), key=lambda item: item[0]):
        if in_force.get(staff) != sign[2:]:
            in_force[staff] = sign[2:]
            changes.append(sign._replace(start=start, staff=staff))
    return tuple(changes)
