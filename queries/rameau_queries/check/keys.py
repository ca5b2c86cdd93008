"""The keys in which an exercise is judged."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from rameau import Analysis, Key, KeySignature, Label, Piece, PitchClass, Span
from rameau.theory import M6, P1, m6

_FEWEST_CHORDS = 3  # In a key that is taken for a modulation.


def declared_key(piece: Piece, analysis: Analysis) -> Key | None:
    """Return the key that an exercise declares by its signature, if it declares one.

    Many files say major for any signature, so the last and the first bass note choose the mode. A
    signature that suits neither, as a Dorian one, is passed over.
    """
    if not piece.segments:
        return None
    signatures = piece.notation.key_signatures or [KeySignature(0, 0, 0)]
    opening = min(signatures, key=lambda k: (k.start, -k.staff))
    sharps = opening.sharps if opening.start <= piece.segments[0].start else 0
    keys = Key(PitchClass(sharps), "major"), Key(PitchClass(sharps + 3), "minor")
    declared = [key for key in keys if key.mode == opening.mode]
    first, last = (segment.bass.pitch_class for segment in (piece.segments[0], piece.segments[-1]))
    likely = [
        *(key for key in keys if key.tonic == first == last),
        *(key for key in declared if key.tonic == last),
        *(key for key in keys if key == analysis.key),
        *(key for key in keys if key.tonic == last),
        *(key for key in declared if key.tonic == first != last),
    ]
    return likely[0] if likely else None


def runs_in_one_key(spans: Sequence[Span]) -> Iterator[tuple[Key, list[Span]]]:
    """Yield each key with the consecutive spans that are in it."""
    for key, run in groupby(spans, lambda span: span.label.key):
        if key:
            yield key, list(run)


def local_keys(analysis: Analysis, home: Key) -> Analysis:
    """Return an analyzer's keys, but the home key wherever another is not established.

    One wrong accidental makes an analyzer hear a modulation. So another key needs a few chords and
    a dominant that resolves or ends a phrase, and a piece that ends on its tonic ends at home.
    """
    piece, changes = analysis.piece, [(0, Label(home))]
    for key, run in runs_in_one_key(analysis.spans):
        closes = run[-1] is analysis.spans[-1] and ends_on_tonic(piece, home)
        stays = not closes and len(run) >= _FEWEST_CHORDS and _is_established(run, piece)
        changes.append((run[0].start, Label(key if stays else home)))
    return Analysis.of_changes(piece, analysis.source, changes)


def key_at(keys: Analysis, tick: int) -> Key:
    """Return the key of `local_keys` at a tick."""
    key = (keys.span_at(tick) or keys.spans[-1]).label.key
    assert key
    return key


def ends_on_tonic(piece: Piece, key: Key) -> bool:
    """Return whether the last bass note of a piece is a key's tonic."""
    return piece.segments[-1].bass.pitch_class == key.tonic


def _is_established(run: Sequence[Span], piece: Piece) -> bool:
    def is_dominant(span: Span) -> bool:
        numeral = span.label.numeral
        return bool(numeral and numeral.is_dominant and not numeral.applied_to)

    for span, following in pairwise(run):
        reached = following.label.numeral
        resolves = reached and (
            reached.root == P1 or (reached.root in (m6, M6) and not reached.inversion)
        )
        if is_dominant(span) and resolves:
            return True
    ends = {*piece.fermata_ends, piece.segments[-1].end}
    return any(is_dominant(span) and span.end in ends for span in run)
