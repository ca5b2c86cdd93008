"""The front page: the user's scores, and adding and removing them."""

from itertools import groupby
from pathlib import PurePosixPath

from flask import Blueprint, render_template, request

from rameau import UsageError
from rameau_plugins.web.addresses import address
from rameau_plugins.web.file_names import Names, safe_path
from rameau_plugins.web.jobs import long_work
from rameau_plugins.web.uploads import RULES, Upload
from rameau_plugins.web.workspace import MINE, workspace

routes = Blueprint("library", __name__)


@routes.get("/")
def index() -> str:
    space = workspace()
    library = space.library
    entries = library.entries().values()
    return render_template(
        "library.html",
        folders=[(folder, list(inside)) for folder, inside in groupby(entries, lambda e: e.folder)],
        analysed={e.name for e in entries if library.sheet_paths(library.path(e).with_suffix(""))},
        given=space.given,
        elsewhere=space.analysed_elsewhere(),
        settings=list(space.settings()),
        folder=library.folder,
    )


@routes.post("/library/add")
@long_work
def add() -> dict[str, str | None]:
    """Take in a drop. Return what to say of it, and the address to go to unless it is this one."""
    form, space = request.form, workspace()
    view, into = form.get("view", ""), form.get("folder", "")
    if view == "mark" and not into:
        into = Names((), {entry.folder for entry in space.library.entries().values()}).take("class")
    upload = Upload(space, into and str(safe_path(f"{into}/x").parent), form.get("piece", ""))
    upload.take(request.files.getlist("file"))
    scores = _choices(upload)
    go = None
    if view == "mark":
        rules = [name for name in upload.settings if name.endswith(RULES)]
        rules = rules[:1] or form.getlist("rules")
        scores = scores or form.getlist("scores")
        go = address("/mark", scores=scores, rules=rules, given=form.getlist("given"))
    elif view != "ask" and len(upload.scores) == 1 and not upload.refused:
        go = address("/score", piece=upload.scores[0].name)
    elif view != "ask" and upload.scores:
        go = "/"
    changed = bool(upload.scores or upload.analysed or upload.settings)
    notice = render_template("added.html", upload=upload, scores=scores)
    return {"notice": notice, "go": (go or "") if changed else None}


def _choices(upload: Upload) -> list[str]:
    """Return the shortest way to name the scores of a drop: by their folders, if they have any."""
    tops = (PurePosixPath(entry.path).parts[0] if entry.folder else "" for entry in upload.scores)
    names = (f"{top}/" if top else e.name for top, e in zip(tops, upload.scores, strict=True))
    return [f"{MINE}:{name}" for name in dict.fromkeys(names)]


@routes.post("/library/remove")
def remove() -> dict[str, str]:
    space = workspace()
    names = [choice.removeprefix(f"{MINE}:") for choice in request.form.getlist("scores")]
    if not (names or "setting" in request.form):
        raise UsageError("no score is ticked", hint="tick those that you want to remove")
    for name in names:
        space.remove(name)
    for name in request.form.getlist("setting"):
        space.library.remove(f"setting:{name}")
    return {"go": "/"}


@routes.post("/library/clear")
def clear() -> dict[str, str]:
    workspace().library.clear()
    return {"go": "/"}
