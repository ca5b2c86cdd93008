"""What the model learns: counts relative to the tonic, so that it knows no key from another."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rameau import Analysis
from rameau_plugins.hmm.states import FUNCTIONS, INTERVALS, state_of

SHIPPED = Path(__file__).with_name("chorales.npz")

END = INTERVALS * FUNCTIONS
"""The last cell of a transition row. The others are `interval * FUNCTIONS + function`."""

_FORMAT = 1
_TABLES = "starts", "emissions", "transitions"

_Rows = defaultdict[int, Counter[int]]


@dataclass
class Counts:
    """Sparse tables with a row for each function; `starts` has the one row 0."""

    starts: _Rows = field(default_factory=lambda: defaultdict(Counter))
    emissions: _Rows = field(default_factory=lambda: defaultdict(Counter))
    transitions: _Rows = field(default_factory=lambda: defaultdict(Counter))
    pieces: list[str] = field(default_factory=list)
    """What it was trained on."""

    @staticmethod
    def of(analyses: Iterable[Analysis]) -> "Counts":
        counts = Counts()
        for analysis in analyses:
            counts._add(analysis)
        return counts

    def _add(self, analysis: Analysis) -> None:
        """A segment with no usable label is passed over, with the moves into and out of it."""
        self.pieces.append(analysis.piece.name)
        states = [state_of(label) for label in analysis.labels]
        if states and states[0]:
            self.starts[0][states[0].function] += 1
        for index, (state, segment) in enumerate(zip(states, analysis.piece.segments, strict=True)):
            if state is None:
                continue
            intervals = ((note.pitch.fifths - state.tonic) % INTERVALS for note in segment.notes)
            self.emissions[state.function].update(intervals)
            if index + 1 == len(states):
                self.transitions[state.function][END] += 1
            elif following := states[index + 1]:
                move = (following.tonic - state.tonic) % INTERVALS
                self.transitions[state.function][move * FUNCTIONS + following.function] += 1

    def save(self, path: Path) -> None:
        """As arrays of (row, cell, count), with JSON for the rest. Nothing is pickled."""
        about = {"format": _FORMAT, "analyzer": "hmm", "pieces": self.pieces}
        arrays = {"metadata": np.array(json.dumps(about))}
        for name in _TABLES:
            rows: _Rows = getattr(self, name)
            cells = sorted((row, *cell) for row in rows for cell in rows[row].items())
            arrays[name] = np.array(cells, dtype=np.int32)
        np.savez_compressed(path, allow_pickle=False, **arrays)

    @staticmethod
    def load(path: Path) -> "Counts":
        with np.load(path, allow_pickle=False) as arrays:
            counts = Counts(pieces=json.loads(arrays["metadata"].item())["pieces"])
            for name in _TABLES:
                for row, cell, count in arrays[name].tolist():
                    getattr(counts, name)[row][cell] = count
        return counts
