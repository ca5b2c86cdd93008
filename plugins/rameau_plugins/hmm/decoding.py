"""Exact Viterbi decoding, in logarithms."""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from rameau import Label, Piece
from rameau_plugins.hmm.counts import END, SHIPPED, Counts
from rameau_plugins.hmm.smoothing import good_turing
from rameau_plugins.hmm.states import FUNCTIONS, INTERVALS, State, label_of

Scores = NDArray[np.float64]

TONICS = 21
_CHUNK = 512  # Segments whose emissions are held at once.


def _log_row(counts: Mapping[int, int], cells: int) -> Scores:
    seen, unseen = good_turing(counts, cells)
    row = np.full(cells, unseen)
    row[list(seen)] = list(seen.values())
    np.log(row, out=row)
    return row


class Decoder:
    """The smoothed model, over 21 tonics and the functions that were seen in training.

    All other states emit alike, lead on alike and are reached alike, so one last state stands for
    them. A segment that is best explained by it gets no chord.
    """

    def __init__(self, counts: Counts) -> None:
        self.functions = sorted(counts.emissions)
        unseen = next(f for f in range(FUNCTIONS) if f not in counts.emissions)
        listed = [*self.functions, unseen]
        self.tonic = np.append(np.repeat(np.arange(TONICS), len(self.functions)), 0)
        kind = np.append(np.tile(np.arange(len(self.functions)), TONICS), len(self.functions))
        function = np.array(listed)[kind]

        self.start = _log_row(counts.starts[0], FUNCTIONS)[function]
        emissions = np.array([_log_row(counts.emissions.get(f, {}), INTERVALS) for f in listed])
        self.emission = emissions[kind, (np.arange(INTERVALS)[:, None] - self.tonic) % INTERVALS]
        """By the note's fifths above the flattest tonic, and by state."""
        self.transition = np.empty((len(kind), len(kind)))
        self.end = np.empty(len(kind))
        for index, source in enumerate(listed):
            row = _log_row(counts.transitions.get(source, {}), END + 1)
            moves = (self.tonic - self.tonic[kind == index, None]) % INTERVALS
            self.transition[kind == index] = row[moves * FUNCTIONS + function]
            self.end[kind == index] = row[END]
        self._best_move = self.transition.max(axis=1)
        self._worst_move = self.transition.min(axis=1)

    def decode(self, piece: Piece) -> list[Label | None]:
        """The likeliest five-field label of each segment."""
        flattest = flattest_tonic(piece)
        labels: list[Label | None] = []
        for state in self.best_path(self.emissions(piece)):
            tonic, kind = divmod(state, len(self.functions))
            known = tonic < TONICS
            labels.append(
                label_of(State(flattest + tonic, self.functions[kind])) if known else None
            )
        return labels

    def emissions(self, piece: Piece) -> Iterator[Scores]:
        """For each segment, the log-probability of its notes in each state."""
        flattest = flattest_tonic(piece)
        for first in range(0, len(piece.segments), _CHUNK):
            segments = piece.segments[first : first + _CHUNK]
            cells = [
                row * INTERVALS + (note.pitch.fifths - flattest) % INTERVALS
                for row, segment in enumerate(segments)
                for note in segment.notes
            ]
            notes = np.bincount(cells, minlength=len(segments) * INTERVALS).reshape(-1, INTERVALS)
            used = notes.any(axis=0)
            yield from notes[:, used].astype(float) @ self.emission[used]

    def best_path(self, emissions: Iterator[Scores]) -> list[int]:
        """A state is dropped only if its best move is worse than the leader's worst: no beam."""
        scores = self.start + next(emissions)
        columns = []
        for emission in emissions:
            floor = (scores + self._worst_move).max()
            alive = np.flatnonzero(scores + self._best_move >= floor)
            columns.append((alive, scores[alive]))
            scores = (self.transition[alive] + scores[alive, None]).max(axis=0) + emission
        path = [int((scores + self.end).argmax())]
        for alive, before in reversed(columns):
            path.append(int(alive[(before + self.transition[alive, path[-1]]).argmax()]))
        return path[::-1]


def flattest_tonic(piece: Piece) -> int:
    """The 21 tonics lie around the piece's own notes: F♭ to B♯ for a piece in C major.

    So a transposed piece, however remote its key, gets exactly the transposed analysis.
    """
    total, count = sum(note.pitch.fifths for note in piece.notes), len(piece.notes)
    return (2 * total + count) // (2 * count) - TONICS // 2


@cache
def shipped_decoder() -> Decoder:
    return Decoder(Counts.load(SHIPPED))
