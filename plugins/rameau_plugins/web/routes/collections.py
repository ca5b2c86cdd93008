"""Finding a score in the collections that come with Rameau."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from rameau import Collection, Member, RameauError
from rameau.commands import registry, summary
from rameau_plugins.web.addresses import address
from rameau_plugins.web.workspace import workspace

routes = Blueprint("collections", __name__)


@routes.app_template_global()
def collection_summaries() -> dict[str, str]:
    """Return what each collection holds, by its name."""
    return {each.item.name: summary(each.item.help) for each in registry().all(Collection)}


@routes.get("/find")
def find() -> ResponseReturnValue:
    """Open the score of a name, or list those whose names and titles have all of some words."""
    space, text = workspace(), request.args.get("text", "").strip()
    try:
        space.locate(text)
    except RameauError:
        words = text.replace(":", " ").casefold().split()
    else:
        return redirect(address("/score", piece=text))
    found = {}
    for name, about in collection_summaries().items():
        members = {f"{name}:{member.name}": member for member in space.collections[name]}
        titles = {key: member.title for key, member in members.items()}
        found[name] = (
            _matching(titles, words)
            or (titles if _has_all(about, words) else {})
            or _matching(_inner_titles(members), words)
        )
    found["your scores"] = _matching(
        {name: f"{x.title} {x.composer}".strip() for name, x in space.library.entries().items()},
        words,
    )
    return render_template("find.html", text=text, found={k: v for k, v in found.items() if v})


def _inner_titles(members: dict[str, Member]) -> dict[str, str]:
    """Return the title of each piece of the files that hold several, by its name."""
    return {
        f"{name}#{number}": title
        for name, member in members.items()
        for number, title in enumerate(member.titles(), 1)
    }


def _matching(titles: dict[str, str], words: list[str]) -> dict[str, str]:
    return {name: title for name, title in titles.items() if _has_all(f"{name} {title}", words)}


def _has_all(text: str, words: list[str]) -> bool:
    return all(word in text.casefold() for word in words)
