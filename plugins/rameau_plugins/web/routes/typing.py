"""What is typed: the voices of an exercise, and the numerals of any piece."""

import json
import re
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from flask import Blueprint, render_template, request

from rameau import Key, Piece, Reader, UsageError
from rameau.commands import Draft, collecting, registry, typed_draft
from rameau_plugins.web import typing_in
from rameau_plugins.web.addresses import address
from rameau_plugins.web.file_names import safe_stem
from rameau_plugins.web.library import Entry
from rameau_plugins.web.open_piece import ROMANTEXT, OpenPiece, open_piece, read_romantext
from rameau_plugins.web.routes.scores import requested_piece
from rameau_plugins.web.workspace import workspace

routes = Blueprint("typing", __name__)

_WHOLE_SHEET = re.compile(
    r"(?im)^\s*(time signature|composer|analyst|title|note) *:|= *m\d|^m\d+var"
)
"""What only the reader of RomanText files understands."""


@routes.get("/type")
def exercise() -> str:
    """Return the form of a new exercise or, for Back, that of one which has been saved."""
    fields, numerals, name = typing_in.EXAMPLE, "", ""
    if (entry := workspace().library.entry(request.args.get("piece", ""))) and entry.voices:
        fields, name = typing_in.fields_of(entry), entry.name
        numerals = typing_in.numerals_of(open_piece(workspace(), name).own_draft)
    return render_template(
        "type.html", fields=fields, keys=typing_in.KEYS, numerals=numerals, piece=name
    )


@routes.post("/type")
def save_exercise() -> dict[str, str]:
    """Keep typed voices as a score, with their numerals. If either has a mistake, keep neither."""
    form, space = request.form, workspace()
    fields = {name: form.get(name, "") for name in typing_in.EXAMPLE}
    score = typing_in.as_lilypond(fields, fields["key"], fields["meter"], fields["pickup"])
    key = typing_in.key_of(fields["key"])
    _typed(_read(score), key)
    with space.library.lock:
        entry = space.library.entry(form.get("piece", ""))
        if not (entry and entry.voices):
            entry = _new_entry(form.get("name", "").strip())
        before = (
            typing_in.numerals_of(open_piece(space, entry.name).own_draft) if entry.voices else ""
        )
        space.library.add(entry._replace(voices=json.dumps(fields)), score.encode())
        opened = open_piece(space, entry.name)
        _save_numerals(opened, key, before)
        if entry.voices != json.dumps(fields):  # The earlier numerals were of other notes.
            space.library.forget_steps(opened.location.stem)
    go = address("/score", piece=entry.name, view=form.get("view") or "feedback")
    return {"go": go, "back": "" if form.get("view") else address("/type", piece=entry.name)}


@routes.post("/score/numerals")
def save_numerals() -> dict[str, str]:
    with workspace().library.lock:
        opened = requested_piece()
        first = next((span.label.key for span in opened.draft.analysis.spans), None)
        _save_numerals(opened, first, typing_in.numerals_of(opened.own_draft))
    return {"go": ""}


def _new_entry(name: str) -> Entry:
    """Return an entry with a free name: the given one if it can be, and else with a number."""
    space, stem = workspace(), safe_stem(name or "exercise")
    names, numbered = space.names(), (f"{stem} {number}" for number in count(2 if name else 1))
    entries = (Entry(each, f"{each}.ly") for each in chain([stem] if name else [], numbered))
    free = (entry for entry in entries if names.take(entry.name) == entry.name)
    return next(entry for entry in free if not space.library.path(entry).exists())


def _read(score: str) -> Piece:
    with workspace().library.scratch() as folder, collecting():
        path = Path(folder, "The exercise.ly")
        path.write_text(score, encoding="utf-8")
        [piece] = registry().reader_for(Reader, path).item.read(path)
    if not (isinstance(piece, Piece) and piece.notes):
        raise UsageError("the voices have only rests", hint="type some notes, such as G4")
    return piece


def _typed(piece: Piece, key: Key | None) -> Draft | None:
    """Return the draft of the form's numerals, which may be a whole RomanText file."""
    text = request.form.get("numerals", "").replace("\r\n", "\n").strip()
    if not _WHOLE_SHEET.search(text):
        return typed_draft(text, piece, key) if text else None
    sheet = read_romantext(text.encode(), piece, workspace().library).as_written()
    if faults := [problem for problem in sheet.problems if problem.excerpt or not sheet.analysis]:
        raise UsageError.of(faults[0])
    assert sheet.analysis
    return replace(Draft.of(sheet.analysis, sheet.marks, sheet.analyst), typed=text)


def _save_numerals(opened: OpenPiece, key: Key | None, before: str) -> None:
    """Make the form's numerals the piece's sheet. Emptying a box that had some removes them."""
    library, location = workspace().library, opened.location
    if draft := _typed(opened.piece, key):
        opened.saved(draft)
    elif before:
        sheets = library.sheets(location.stem)
        sheets.pop(ROMANTEXT, None)
        library.replace_sheets(location.stem, sheets, location.owner)
