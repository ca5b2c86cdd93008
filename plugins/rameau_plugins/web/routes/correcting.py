"""The panel of one chord, and the corrections that are made in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from flask import Blueprint, render_template, request

from rameau import Key, Label, Phrases, UsageError
from rameau.commands import Draft, typed_label
from rameau.theory import CADENCE_TYPES
from rameau_plugins.web import typing_in
from rameau_plugins.web.addresses import figure_width
from rameau_plugins.web.library import REDO, UNDO
from rameau_plugins.web.open_piece import OpenPiece
from rameau_plugins.web.routes.scores import compared, requested_bars, requested_piece
from rameau_plugins.web.score_lines import engraved_line
from rameau_plugins.web.workspace import workspace

routes = Blueprint("correcting", __name__)

_CADENCES = (*CADENCE_TYPES, "Phrygian", "other")


def _tick(opened: OpenPiece) -> int:
    """Return the request's tick, moved back to where notes or a label begin."""
    wanted = request.values.get("at", 0, type=int)
    moments = _moments(opened)
    return moments[max(0, bisect_right(moments, wanted) - 1)]


def _moments(opened: OpenPiece) -> list[int]:
    starts = (span.start for span in opened.draft.analysis.spans)
    return sorted({*starts, *(segment.start for segment in opened.piece.segments)})


def _around(ticks: Sequence[int], tick: int) -> tuple[int | None, int | None]:
    """Return the nearest of some ordered ticks before a tick, and after it."""
    before, after = ticks[: bisect_left(ticks, tick)], ticks[bisect_right(ticks, tick) :]
    return before[-1] if before else None, after[0] if after else None


def _cadence(opened: OpenPiece, tick: int, phrases: Phrases) -> tuple[int, str, bool]:
    """Return the tick, the type and the state of the cadence under a chord. The type may be ""."""
    draft, span = opened.draft, opened.draft.analysis.span_at(tick)
    if draft.cadences is None:
        every = (x for phrase in phrases for x in (phrase.cadence, *phrase.other_cadences))
        cadences = {x.start: (x.type, False) for x in every if x}
    else:
        cadences = dict(draft.cadences)
    inside = [start for start in cadences if span and span.start == tick <= start < span.end]
    at = tick if tick in cadences else min(inside, default=tick)
    return at, *cadences.get(at, ("", True))


def _panel(opened: OpenPiece, tick: int, phrases: Phrases) -> str:
    draft, piece = opened.draft, opened.piece
    spans, span = draft.analysis.spans, draft.analysis.span_at(tick)
    doubts = [each.start for each in spans if opened.is_doubtful(each)]
    doubts += [start for start, cadence in (draft.cadences or {}).items() if not cadence.checked]
    doubts.sort()
    notes = [note.pitch for s in piece.segments_between(tick, tick + 1) for note in s.notes]
    return render_template(
        "chord.html",
        opened=opened,
        at=tick,
        place=piece.bars.position(tick),
        notes=notes,
        span=span,
        is_checked=span is not None and span.start not in draft.unchecked,
        readings=opened.readings(tick),
        chords=_around([each.start for each in spans], tick),
        moments=_around(_moments(opened), tick),
        doubt=_around(doubts, tick)[1] or next((x for x in doubts if x != tick), None),
        keys=typing_in.KEYS,
        cadence=_cadence(opened, tick, phrases),
        cadence_types=() if opened.is_modal else _CADENCES,
        steps=workspace().library.steps(opened.location.stem),
    )


@routes.get("/score/chord")
def chord() -> str:
    opened = requested_piece()
    tick = _tick(opened)
    if "doubtful" in request.args:
        doubtful = filter(opened.is_doubtful, opened.draft.analysis.spans)
        tick = next((span.start for span in doubtful), tick)
    return _panel(opened, tick, opened.latest_phrases)


@routes.post("/score/correct")
def correct() -> dict[str, str]:
    """Make a correction. Return the panel, and the line that the request names."""
    library, action = workspace().library, request.form.get("action", "")
    with library.lock:
        before = requested_piece()
        tick = _tick(before)
        if action in (UNDO, REDO):
            library.take_step(before.location.stem, action)
            after = requested_piece()
        else:
            after = before.saved(_corrected(before, action, tick))
    # The phrases of a long piece take a while, so the browser asks for those afterwards.
    phrases = after.phrases if action in ("cadence", UNDO, REDO) else after.latest_phrases
    if action == "confirm":
        tick = _around([span.start for span in after.draft.analysis.spans], tick)[1] or tick
    line = engraved_line(after, requested_bars(after), figure_width(), compared(before), phrases)
    numerals = typing_in.numerals_of(after.own_draft)
    return {"panel": _panel(after, tick, phrases), "line": line, "numerals": numerals}


def _corrected(opened: OpenPiece, action: str, tick: int) -> Draft:
    draft, form = opened.draft, request.form
    if action == "label":
        earlier = [span for span in draft.analysis.spans if span.start <= tick]
        key = earlier[-1].label.key if earlier else draft.analysis.key
        label: Label = typed_label(form.get("label", ""), opened.piece, tick, key)
        return draft.with_label(tick, label)
    if action == "confirm":
        at, type, checked = _cadence(opened, tick, opened.latest_phrases)
        if draft.cadences and not checked:
            draft = draft.with_cadence(at, type, opened.latest_phrases)
        return draft.confirmed(tick)
    if action == "remove":
        return draft.without_label(tick)
    if action == "key":
        return draft.with_key(tick, _key(form.get("key", "")))
    if action == "cadence" and form.get("cadence", "") in ("", *_CADENCES) and not opened.is_modal:
        at = _cadence(opened, tick, opened.phrases)[0]
        return draft.with_cadence(at, form.get("cadence") or None, opened.phrases)
    raise UsageError("the analysis cannot be changed in that way", hint="reload the page")


def _key(name: str) -> Key:
    if name not in typing_in.KEYS:
        raise UsageError(f'"{name[:20]}" is not a key', hint="choose one of the list")
    return typing_in.key_of(name)


@routes.post("/score/<any(undo, redo):step>")
def take_step(step: str) -> dict[str, str]:
    workspace().library.take_step(requested_piece().location.stem, step)
    return {"go": ""}
