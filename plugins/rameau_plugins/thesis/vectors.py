"""A segment and its neighbours as a vector: the share of their notes at each interval."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rameau import Analysis, Piece, Segment
from rameau_plugins.arrays import Array
from rameau_plugins.thesis.coding import Coding, nothing_to_learn, pitch_classes

_CHUNK = 128  # Vectors held at once in analysis.


class Lessons(NamedTuple):
    vectors: Array
    columns: Array
    """Their places in a whole vector. Intervals that never occur are left out."""
    anchors: Array
    """Above each vector's reference."""
    kinds: Array


def _shares(piece: Piece, options: Mapping[str, Any]) -> Array:
    """By segment and class, with silence before and after the piece."""
    classes, before = pitch_classes(options), options["before"]
    shares = np.zeros((before + len(piece.segments) + options["after"], classes), np.float32)
    for row, segment in enumerate(piece.segments, before):
        for note in segment.notes:
            shares[row, note.pitch.fifths % classes] += 1 / len(segment.notes)
    return shares


def _vectors(shares: Array, indices: Array, references: Array, options: Mapping[str, Any]) -> Array:
    """The neighbour at distance d is divided by 1 + `fading` times d."""
    classes, distances = shares.shape[1], np.arange(-options["before"], options["after"] + 1)
    rows = indices[:, None] + np.arange(len(distances))
    turned = shares[rows[..., None], (references[:, None, None] + np.arange(classes)) % classes]
    weights = 1 / (1 + abs(options["fading"]) * np.abs(distances[:, None]))
    vectors: Array = (turned * weights.astype(np.float32)).reshape(len(indices), -1)
    return vectors


def above_the_bass(piece: Piece, columns: Array, options: Mapping[str, Any]) -> Iterator[Array]:
    """The vectors of a piece's segments, a few at a time."""
    shares, basses = _shares(piece, options), np.array([s.bass.fifths for s in piece.segments])
    for first in range(0, len(basses), _CHUNK):
        some = basses[first : first + _CHUNK]
        yield _vectors(shares, first + np.arange(len(some)), some, options)[:, columns]


def lessons(
    sheets: Sequence[Analysis],
    coding: Coding,
    options: Mapping[str, Any],
    references: Callable[[Segment], Sequence[int]],
) -> Lessons:
    """Each labelled segment, once for each of its references."""
    vectors, answers = [], []
    for sheet in sheets:
        rows = [
            (index, reference, state.anchor - reference, state.kind)
            for index, state in enumerate(coding.states(sheet))
            if state
            for reference in references(sheet.piece.segments[index])
        ]
        if rows:
            table = np.array(rows)
            whole = _vectors(_shares(sheet.piece, options), table[:, 0], table[:, 1], options)
            used = np.flatnonzero(whole.any(axis=0))
            vectors.append((used, whole[:, used]))
            answers.append(table[:, 2:])
    if not answers:
        raise nothing_to_learn()
    columns = np.unique(np.concatenate([used for used, _ in vectors]))
    anchors, kinds = np.concatenate(answers).T
    joined, row = np.zeros((len(kinds), len(columns)), np.float32), 0
    for used, values in vectors:
        joined[row : row + len(values), np.searchsorted(columns, used)] = values
        row += len(values)
    return Lessons(joined, columns, anchors % pitch_classes(options), kinds)
