"""Computing the rows of each stage."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import singledispatch

from rameau.analyzers.layers import Layers, has_cadences
from rameau.base.memory import collector_paused
from rameau.base.problems import (
    LeftOut,
    PluginError,
    RameauError,
    UnreadableError,
    collecting,
    left_out,
    warn,
)
from rameau.base.watermark import is_automatic
from rameau.inputs.loading import LoadedScore
from rameau.inputs.tunebooks import as_flaw
from rameau.model import duplicates
from rameau.model.layers import Line
from rameau.model.piece import Piece, release
from rameau.plugin.registry import plugin_errors
from rameau.store import rows
from rameau.store.json_text import json_text
from rameau.store.schema import Row, problem_row
from rameau.store.stages import (
    Chords,
    Filtering,
    Labelling,
    Notes,
    Parsing,
    Passages,
    Payload,
    PhraseLabelling,
    Phrasing,
    Reading,
    SegmentLabels,
    Segments,
    Stage,
)

_LABELLED = 1_000_000_000

Rows = Iterator[tuple[str, Iterable[Row]]]
_Tables = dict[str, list[tuple[int, list[Row]]]]
"""For each stored table, the place in the file and the rows of each piece."""


def compute(stages: Sequence[Stage], score: LoadedScore) -> list[Payload | None]:
    """Return the rows of each stage, or `None` for one that failed and should be retried.

    A file that its reader refuses has no rows but its error, and stays refused until it changes.
    """
    try:
        pieces = score.numbered
    except (PluginError, UnreadableError):
        raise
    except RameauError as error:
        refusal = _payload({"problems": [(1, [problem_row(error.problem)])]})
        return [refusal if isinstance(stage, Reading) else {} for stage in stages]
    with collector_paused():
        payloads = [_compute(stage, score, pieces) for stage in stages]
    for piece in pieces.values():
        release(piece)
    return payloads


def _compute(stage: Stage, score: LoadedScore, pieces: dict[int, Piece]) -> Payload | None:
    tables: _Tables = defaultdict(list)
    if isinstance(stage, Reading):
        for index, refusal in score.refused.items():
            problem = as_flaw(refusal) if score.input.member else refusal
            tables["problems"].append((index, [problem_row(problem)]))
    for index, piece in pieces.items():
        try:
            with collecting() as problems:
                results = [(table, list(found)) for table, found in stage_rows(stage, score, piece)]
        except LeftOut as lack:
            results = []
            problems.append(left_out(lack.problem.message, lack.problem.hint))
        except RameauError as error:
            warn(replace(error.problem, piece=piece.name))
            return None
        distinct = dict.fromkeys(replace(problem, piece=None) for problem in problems)
        results.append(("problems", list(map(problem_row, distinct))))
        for table, found in results:
            if found:
                tables[table].append((index, found))
    return _payload(tables)


def _payload(tables: _Tables) -> Payload:
    payload = {}
    for table, by_piece in tables.items():
        scores, numbers, found = list[int](), list[int](), list[Row]()
        for index, its_rows in by_piece:
            scores += [index] * len(its_rows)
            numbers += range(1, len(its_rows) + 1)
            found += its_rows
        # DuckDB fills up a column that is too short with NULL.
        columns = (
            c if c[0] is not None or c.count(None) < len(c) else ()
            for c in zip(*found, strict=True)
        )
        payload[table] = json_text(dict(enumerate([scores, numbers, *columns])))
    return payload


@singledispatch
def stage_rows(stage: Stage, score: LoadedScore, piece: Piece) -> Rows:
    """Yield the name and the rows of each table that a stage fills for one piece."""
    raise TypeError(stage)


def _detail(score: LoadedScore, piece: Piece) -> int:
    """Return the measure by which a copy is preferred. Labels outweigh any other marks."""
    labelled = bool(score.labels(piece, "numeral")) and not is_automatic(score.input.path)
    return duplicates.detail(piece) + (_LABELLED if labelled else 0)


@stage_rows.register
def _reading(stage: Reading, score: LoadedScore, piece: Piece) -> Rows:
    yield "pieces", [rows.piece_row(piece)]
    yield "digests", [(duplicates.notes_digest(piece), _detail(score, piece))]
    yield "problems", map(problem_row, piece.problems)


@stage_rows.register
def _passages(stage: Passages, score: LoadedScore, piece: Piece) -> Rows:
    passages = duplicates.played_passages(piece)
    tolerance, detail = duplicates.tolerances(piece, len(passages)), _detail(score, piece)
    played = score.input.is_performance
    attacks = duplicates.attacks_by_pitch(piece, played)
    if piece.notes:
        yield "passages", [(played, passages, *tolerance, attacks, detail)]


@stage_rows.register
def _segments(stage: Segments, score: LoadedScore, piece: Piece) -> Rows:
    yield "segments", rows.segment_rows(piece)


@stage_rows.register
def _notes(stage: Notes, score: LoadedScore, piece: Piece) -> Rows:
    layers = Layers(piece, stage.sources, score)
    analysis = layers.harmony() if stage.analysed else None
    lines = layers["lines"] if stage.lined else None
    if stage.analysed:
        roles = layers["roles"] if analysis and lines else None
        yield "notes_analysed", rows.analysed_note_rows(piece, lines, analysis, roles)
    else:
        yield "notes", rows.note_rows(piece, lines)


@stage_rows.register
def _labelling(stage: Labelling, score: LoadedScore, piece: Piece) -> Rows:
    layers = Layers(piece, stage.sources, score)
    analysis, sheet = layers.harmony(), layers.sheet()
    fit = sheet.fit if sheet else None
    yield "pieces_analysed", [rows.analysed_piece_row(piece, analysis, fit)]


@stage_rows.register
def _phrase_labelling(stage: PhraseLabelling, score: LoadedScore, piece: Piece) -> Rows:
    layers = Layers(piece, stage.sources, score)
    if (modal := layers.modal_analyzer()) and not has_cadences(layers.peoples_phrases()):
        yield "pieces_analysed", [(*rows.piece_row(piece), None, None, modal.name, None)]
    else:
        yield from _labelling(stage, score, piece)


@stage_rows.register
def _chords(stage: Chords, score: LoadedScore, piece: Piece) -> Rows:
    layers = Layers(piece, stage.sources, score)
    if analysis := layers.harmony():
        top = layers["lines"].top if stage.with_top_line else Line()
        yield "chords", rows.chord_rows(analysis, top)


@stage_rows.register
def _segment_labels(stage: SegmentLabels, score: LoadedScore, piece: Piece) -> Rows:
    if analysis := Layers(piece, stage.sources, score).harmony():
        yield "labels", rows.label_rows(analysis)


@stage_rows.register
def _phrasing(stage: Phrasing, score: LoadedScore, piece: Piece) -> Rows:
    with suppress(LeftOut):  # Without the sheet that is demanded, its notes have no phrase.
        phrases = Layers(piece, stage.sources, score)["phrases"]
        yield "phrase_notes", rows.phrase_note_rows(piece, phrases)


@stage_rows.register
def _parsing(stage: Parsing, score: LoadedScore, piece: Piece) -> Rows:
    yield "tree_nodes", rows.tree_rows(Layers(piece, stage.sources, score).tree())


@stage_rows.register
def _filtering(stage: Filtering, score: LoadedScore, piece: Piece) -> Rows:
    options: dict[str, object] = dict(stage.settings)
    for name, other in zip(stage.shape.other_sources, stage.others, strict=True):
        options[name] = Layers(piece, other.sources, score).harmony()
        if not options[name]:
            raise LeftOut("no sheet fits it", hint="name an analyzer in the sheet's place")
    layers = Layers(piece, stage.sources, score)
    with layers.in_use(), plugin_errors(stage.query):
        hits = list(stage.shape.rows(layers, options))
    yield "hits", hits
