"""Consecutive fifths and octaves. They need no harmonic analysis."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Annotated, NamedTuple

from rameau import Analysis, Motion, Note, Piece, Voice
from rameau.theory import MEMBERS, move, top_down
from rameau_queries.voice_leading.octaves import (
    RUN,
    Move,
    doubling_notes,
    moves_by_name,
    without_loose_doublings,
)
from rameau_queries.voice_leading.voices import lines_of

STRUCTURAL = "structural"


class Parallel(NamedTuple):
    notes: tuple[Note, ...]
    upper: Annotated[Voice, "The voice that stands higher in the score"]
    lower: Annotated[Voice, "The voice that stands lower in the score"]
    motion: Annotated[str, "similar or contrary"]
    kind: Annotated[str, "doubling, fermata, contrary, offbeat or plain: the first that applies"]
    before: Annotated[tuple[Note, Note], "The pitches left, the lower voice's first"]
    after: Annotated[tuple[Note, Note], "The pitches reached"]
    made_by: Annotated[str | None, "With --roles: structural, or the kind of non-chord tone"]


_Roles = Annotated[Analysis | None, "Analyse the harmony, and say which a non-chord tone makes"]
_Doublings = Annotated[bool, "Take lines that double each other in octaves as separate lines"]


def parallel_fifths(
    piece: Piece, *, roles: _Roles = None, doublings: _Doublings = False
) -> Iterator[Parallel]:
    """Two voices move from one perfect fifth or twelfth to another.

    Both must go to a note of another name, with no rest between, and the same voice must be on
    top both times. Repeated fifths, octave leaps and a diminished fifth on either side do not
    count; contrary motion does. The place is that of the second fifth. A fifth against a line
    that is doubled in octaves counts once.

    kind is the first that applies of: doubling (three or more such moves in a row), fermata
    (across one), contrary, offbeat (one of the notes starts off the beat) and plain.
    """
    return _parallels(piece, 1, roles, doublings)


def parallel_octaves(
    piece: Piece, *, roles: _Roles = None, doublings: _Doublings = False
) -> Iterator[Parallel]:
    """Two voices move from one unison or octave to another.

    Both must go to a note of another name, with no rest between. Repeated octaves and octave
    leaps do not count; contrary motion does. The place is that of the second octave.

    Lines that move in octaves for a stretch are one line, doubled, and make no parallels; but
    between the voices of a four-part choir they always do. In a free texture, such as a piano's,
    an inner line may double another for even one move, and so may the top line a singer.

    kind is the first that applies of: doubling (three or more such moves in a row), fermata
    (across one), contrary, offbeat (one of the notes starts off the beat) and plain.
    """
    return _parallels(piece, 0, roles, doublings)


def _parallels(
    piece: Piece, fifths: int, roles: Analysis | None, doublings: bool
) -> Iterator[Parallel]:
    piece = lines_of(piece)
    found = list(_consecutive(piece, fifths, {} if doublings else doubling_notes(piece)))
    if not (fifths or doublings):
        found = without_loose_doublings(found, piece)
    doubled = _in_runs(found)
    for motion in found:
        kinds = {
            "doubling": motion in doubled,
            "fermata": motion.upper_before.end in piece.fermata_ends,
            "contrary": motion.direction == "contrary",
            "offbeat": not all(piece.position(note).on_beat for note in motion.notes),
            "plain": True,
        }
        yield Parallel(
            motion.notes,
            motion.upper,
            motion.lower,
            motion.direction,
            next(kind for kind, applies in kinds.items() if applies),
            (motion.lower_before, motion.upper_before),
            (motion.lower_after, motion.upper_after),
            _made_by(motion, roles.in_parts) if roles else None,
        )


def _made_by(motion: Motion, analysis: Analysis) -> str:
    roles = map(analysis.role, motion.notes)
    return next((role for role in roles if role and role not in MEMBERS), STRUCTURAL)


def _consecutive(piece: Piece, fifths: int, doubling: Mapping[Note, Note]) -> Iterator[Motion]:
    """Yield the motions whose simple interval spans that many fifths, before and after."""
    rank = {voice: index for index, voice in enumerate(top_down(piece))}
    for moves in moves_by_name(piece):
        found = []
        for (left, reached), alike in moves.items():
            others = moves.get((left + fifths, reached + fifths))
            if not others or (not fifths and len(alike) == 1):
                continue
            lines = _by_line(alike, doubling)
            pairs = product(_by_line(others, doubling), lines) if fifths else combinations(lines, 2)
            for upper, lower in pairs:
                motions = (_motion(pair, rank) for pair in product(upper, lower))
                exact = (
                    m for m in motions if m.before.simple.fifths == m.after.simple.fifths == fifths
                )
                found += sorted((m for m in exact if _is_heard(m, piece)), key=_prominence)[:1]
        yield from sorted(found, key=lambda motion: sorted(map(_score_order, motion[1::2])))


def _by_line(moves: Sequence[Move], doubling: Mapping[Note, Note]) -> list[list[Move]]:
    """Return for each line its own move, and then those of its highest and lowest doublings."""
    lines: dict[Note, list[Move]] = defaultdict(list)
    for before, after in sorted(moves, key=lambda m: (m[1] in doubling, m[1].pitch.midi)):
        lines[doubling.get(after, after)].append((before, after))
    return [[*line[:2], *line[2:][-1:]] for line in lines.values()]


def _prominence(motion: Motion) -> tuple[int, int]:
    """Return the order of choice among doublings: outer lines first, and then the nearest."""
    return [motion.upper.kind, motion.lower.kind].count("inner"), abs(motion.after.steps)


def _score_order(note: Note) -> tuple[int, int]:
    return note.written[0].voice, -note.pitch.midi


def _motion(moves: tuple[Move, Move], rank: Mapping[Voice, int]) -> Motion:
    upper, lower = sorted(moves, key=lambda m: (rank[m[1].voice], -m[1].pitch.midi))
    if upper[1].voice.is_free and lower[1].voice.is_free and upper[1].pitch < lower[1].pitch:
        upper, lower = lower, upper
    return Motion(*upper, *lower)


def _is_heard(motion: Motion, piece: Piece) -> bool:
    """Return whether a musician would hear parallels where a free line has them.

    The first interval must really sound, and not just in passing from a leap or within a trill. An
    inner line must move exactly as the other does.
    """
    upper, _, lower, _ = motion
    if not (upper.voice.is_free or lower.voice.is_free):
        return True
    if "inner" in (motion.upper.kind, motion.lower.kind) and motion.before != motion.after:
        return False
    if _trills(motion[:2], piece) or _trills(motion[2:], piece):
        return False
    if upper.start == lower.start:
        return True
    together = min(upper.end, lower.end) - max(upper.start, lower.start)
    if move(upper, motion.upper_after) != "leap":
        return together > 0 and motion.direction == "similar"
    meter = piece.bars.bar_at(upper.start).meter
    return 2 * together * meter.beats > meter.length * upper.resolution


def _trills(notes: tuple[Note, ...], piece: Piece) -> bool:
    """Return whether a move is one of several to and fro, in notes that are shorter than a beat."""
    before, after = notes
    earlier, later = piece.joined_note(before), piece.next_note(after)
    if not (earlier and later) or (earlier.pitch, later.pitch) != (after.pitch, before.pitch):
        return False
    return not (piece.position(before).on_beat and piece.position(after).on_beat)


def _in_runs(motions: Sequence[Motion]) -> set[Motion]:
    """Return the similar motions that belong to a run of parallels in the same two voices."""
    runs: dict[tuple[Note, Note], list[Motion]] = {}
    for motion in motions:
        if motion.direction == "similar":
            run = runs.pop((motion.upper_before, motion.lower_before), [])
            run.append(motion)
            runs[motion.upper_after, motion.lower_after] = run
    return {motion for run in runs.values() if len(run) >= RUN for motion in run}
