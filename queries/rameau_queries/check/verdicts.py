"""A verdict on each of a student's labels, and on the keys that they name."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import rameau
from rameau import Analysis, Key, Label, Piece, Span, UsageError
from rameau.theory import P4, P5, m3
from rameau_queries.check.blame import is_wrong_note
from rameau_queries.check.fitting import Misfit, misfit
from rameau_queries.check.keys import ends_on_tonic, key_at, runs_in_one_key
from rameau_queries.check.passages import Passage

_WRONG_KEY = 2  # Labels that must fail for their key to be at fault.


class Verdict(NamedTuple):
    """What becomes of one of the student's labels."""

    passage: Passage
    label: Label
    """As it was meant. Of a pivot chord, it is the reading that does not fit, if one does not."""
    fault: Misfit | None
    named_key: Key
    """As written. It is not the label's if the numerals there are plainly those of another key."""
    heard_key: Key | None
    """The key that the notes are in, if that of the label is indefensible."""
    wrong_note: bool
    """Whether the fault lies in a note, and not in the label."""

    @property
    def key(self) -> Key:
        """The key in which the passage is judged."""
        return self.heard_key or self.label.key or self.named_key

    @property
    def stands(self) -> bool:
        """Whether the label's chord is taken for the harmony there."""
        return bool(self.label.chord) and (self.wrong_note or not self.fault)


def verdicts_on(written: Sequence[Span], keys: Analysis, declared: Key | None) -> Iterator[Verdict]:
    """Yield the verdicts on some labels, given the `local_keys` of their piece."""
    piece = keys.piece
    spans = [span for span in written if piece.segments_between(span.start, span.end)]
    named = {span.start: key for key, run in runs_in_one_key(spans) for span in run}
    meant = [span for key, run in runs_in_one_key(spans) for span in _as_meant(run, key, keys)]
    for key, run in runs_in_one_key(meant):
        passages = [Passage(piece, span.start, span.end) for span in run]
        faults = [_first_misfit(s.label, p) for s, p in zip(run, passages, strict=True)]
        wrong = sum(bool(fault) for _, fault in faults)
        astray = wrong >= _WRONG_KEY and 2 * wrong > len(run)
        if declared and passages[-1].is_last and ends_on_tonic(piece, declared):
            at_home = all(key_at(keys, span.start) == declared for span in run)
            astray |= key.tonic != declared.tonic and (at_home or len(run) == len(meant))
        for passage, (label, fault) in zip(passages, faults, strict=True):
            heard = key_at(keys, passage.start) if astray and key != declared else None
            slip = bool(fault and not heard and is_wrong_note(fault, label, key, passage))
            yield Verdict(passage, label, fault, named[passage.start], heard, slip)


def _first_misfit(label: Label, passage: Passage) -> tuple[Label, Misfit | None]:
    """Return a label with its misfit or, if only that does not fit, its reading in the old key."""
    pivots = (other for other in label.alternatives if other.key != label.key)
    for reading in label, *pivots:
        if fault := misfit(reading, passage):
            return reading, fault
    return label, None


def _as_meant(run: list[Span], key: Key, keys: Analysis) -> list[Span]:
    """Return the labels of one key, but in another where several in a row only fit in that.

    This is where the student has named the wrong key, or has not named a new one.
    """
    fits, index = _fits(run, keys.piece), 0
    while index + 1 < len(run):
        if fits[index] or all(fits[index + 1 : index + 3]):
            index += 1
            continue
        others = _likely_keys(run[index:], key, keys)
        _, moved = max(
            (_gain(run[index:], fits[index:], other, keys.piece) for other in others),
            key=lambda found: found[0],
        )
        run = [*run[:index], *moved, *run[index + len(moved) :]]
        index += max(1, len(moved))
    return run


def _likely_keys(spans: Sequence[Span], key: Key, keys: Analysis) -> list[Key]:
    relative = (
        Key(key.tonic + m3, "major") if key.mode == "minor" else Key(key.tonic + -m3, "minor")
    )
    heard = (key_at(keys, span.start) for span in spans[:3])
    return [
        other for other in dict.fromkeys([*heard, relative, key + P5, key + P4]) if other != key
    ]


def _gain(
    spans: Sequence[Span], fits: Sequence[bool], key: Key, piece: Piece
) -> tuple[int, list[Span]]:
    """Return how many more of the first labels fit in a key, and those labels, if enough do."""
    moved: list[Span] = []
    better: list[int] = []
    for span, fitted in zip(spans, fits, strict=True):
        moved.append(span._replace(label=_same_numeral(span.label, key)))
        better.append(_fits(moved[-1:], piece)[0] - fitted)
        if sum(better[-3:]) <= 0 and len(better) >= 3:
            break
    totals = list(accumulate(better))
    gain, length = max(totals), totals.index(max(totals)) + 1
    return (gain, moved[:length]) if gain >= _WRONG_KEY and 2 * gain > length else (0, [])


def _fits(spans: Sequence[Span], piece: Piece) -> list[bool]:
    return [not misfit(label, Passage(piece, start, end)) for start, end, label in spans]


def _same_numeral(label: Label, key: Key) -> Label:
    """Return the label that the same text is in another key."""
    return _read_in(label.figure or "", key) or Label(key, label.numeral)


@lru_cache(maxsize=4096)
def _read_in(figure: str, key: Key) -> Label | None:
    if key.mode == "major":  # In minor, a plain ii has been read as a diminished chord.
        figure = re.sub("^ii[oø]", "ii", figure)
    try:
        return rameau.label(f"{key}: {figure}")
    except UsageError:
        return None
