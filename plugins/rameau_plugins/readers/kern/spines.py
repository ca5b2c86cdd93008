"""The columns of a Humdrum file, and how they split, join, swap and end."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from typing import Literal

from rameau.reading import MAX_PARTS, NotationError

PATH_SIGNS = frozenset(("*^", "*v", "*x", "*+", "*-"))

CompanionKind = Literal["lyric", "figure", "symbol", "numeral", "rhythm"]


@dataclass(eq=False)
class Track:
    """A `**kern` spine with all that splits from it."""

    number: int
    """From the left, which is from the bottom of the score."""
    name: str | None = None
    instrument: str | None = None
    """Humdrum's code, such as `violn`."""
    part: int | None = None
    staff: int | None = None
    percussion: bool = False
    first_clefs: dict[str, str] = field(default_factory=dict)
    """The name of its first `clef`, original `oclef` and modern `mclef`, by those words."""
    moved: tuple[int, int] = (0, 0)
    """The steps and semitones by which its notes were transposed from the original."""
    layers: set[int] = field(default_factory=lambda: {0})
    """The voices in use at present."""


@dataclass(eq=False)
class Companion:
    """A spine that goes with a track, such as `**text` or `**fb`, with all that splits from it."""

    kind: CompanionKind
    track: int
    key: str | None = None
    """The key that the spine itself declares, as RomanText names it; "" for an unknown one."""
    until: int = 0
    """The tick at which its latest token ends, if that had a duration."""
    verse: int = 0
    """Its place among the verses of its track, from 0."""
    last_syllable: tuple[int, str] | None = None
    """The index of the latest head that it gave a syllable to, and that syllable."""


@dataclass(slots=True)
class Spine:
    """A column. It has no track if it holds something other than notes."""

    track: Track | None
    layer: int = 0
    until: int = 0
    """The tick at which its latest note or rest ends."""
    companion: Companion | None = None


def rearranged(spines: Sequence[Spine], signs: Sequence[str]) -> list[Spine]:
    """Return the spines after a line of path signs.

    The first of the spines that split or join carries the voice on. The other takes the first
    voice of its track that is free, so the same extra voice is used each time.
    """
    result: list[Spine] = []
    swapped: list[int] = []
    for sign, group in groupby(zip(spines, signs, strict=True), key=lambda pair: pair[1]):
        run = [spine for spine, _ in group]
        if sign == "*v":
            result += _joined(run)
            continue
        for spine in run:
            if sign == "*x":
                swapped.append(len(result))
            result += _successors(spine, sign)
    if len(swapped) % 2:
        raise NotationError("*x has no spine to change places with", "put *x in two spines")
    for left, right in zip(swapped[::2], swapped[1::2], strict=True):
        result[left], result[right] = result[right], result[left]
    check_width(len(result))
    return result


def check_width(spines: int) -> None:
    if spines > MAX_PARTS:
        message = f"there are more than {MAX_PARTS:,} spines, which is the limit"
        raise NotationError(message, "join split spines again with *v")


def _successors(spine: Spine, sign: str) -> list[Spine]:
    if sign == "*-":
        _release(spine)
        return []
    if sign not in ("*+", "*^"):
        return [spine]
    if sign == "*+":
        return [spine, Spine(None)]
    if spine.track is None:
        return [spine, replace(spine)]
    layer = next(n for n in count() if n not in spine.track.layers)
    spine.track.layers.add(layer)
    return [spine, replace(spine, layer=layer)]


def _joined(run: list[Spine]) -> list[Spine]:
    """Join adjacent `*v` spines into one. Two tracks that each join their own stay two."""
    if len(run) == 1:
        raise NotationError("*v has no spine to join", "put *v in two or more adjacent spines")
    groups = [list(group) for _, group in groupby(run, key=lambda spine: spine.track)]
    if any(len(group) == 1 for group in groups):
        groups = [run]
    for first, *others in groups:
        for other in others:
            first.until = min(first.until, other.until)
            if other.track is first.track and other.layer < first.layer:
                first.layer, other.layer = other.layer, first.layer
            _release(other)
    return [group[0] for group in groups]


def _release(spine: Spine) -> None:
    if spine.track:
        spine.track.layers.discard(spine.layer)
