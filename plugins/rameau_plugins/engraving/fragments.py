"""Engraved music as a part of someone else's page: with no script, style sheet or shared id."""

import re
from collections.abc import Container, Mapping, Sequence
from html import escape
from secrets import token_hex
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rameau import cell_text
from rameau_plugins.engraving.markup import printable
from rameau_plugins.engraving.svg import as_text

_ID = "\0"
"""Stands for the start of each id. No text can have it."""
_PAPER = "background:#fff;color:#1c1c1c;padding:.4em .6em;overflow-x:auto"
_NOTE = "margin:.2em 0;color:#5f6368;font-size:90%"
_NO_MATH = "tex2jax_ignore mathjax_ignore"  # A title may have dollar signs.


class Section(NamedTuple):
    heading: str
    pages: Sequence[Element]
    about: str = ""
    lead: str = ""
    """Text above the heading."""
    footnote: str = ""


def short(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) and abs(value) < 1000 else cell_text(value)


def facts(row: Mapping[str, object], hidden: Container[str]) -> str:
    """Return a row's values in a line, each after the name of its column."""
    shown = ((name, short(value)) for name, value in row.items() if name not in hidden)
    return "; ".join(f"{name.replace('_', ' ')}: {text}" for name, text in shown if text)


def as_html(sections: Sequence[Section], footnote: str = "") -> str:
    """Return sections as HTML, which needs `with_unique_ids` each time that it is shown."""
    parts = []
    for number, section in enumerate(sections):
        parts += [_note(section.lead), f"<div><b>{_text(section.heading)}</b></div>"]
        parts += [_note(section.about)]
        parts += (_svg(page, f"{_ID}-{number}-{n}") for n, page in enumerate(section.pages))
        parts += [_note(section.footnote)]
    body = "".join([*parts, _note(footnote)])
    return f'<div class="{_NO_MATH}" style="{_PAPER}">{body}</div>' if body else ""


def with_unique_ids(html: str) -> str:
    """Return the HTML with ids that no other output has, even one of the same music."""
    return html.replace(f"{_ID}-", f"r{token_hex(5)}-")


def _text(text: str) -> str:
    return escape(printable(text))


def _note(text: str) -> str:
    return f'<div style="{_NOTE}">{_text(text)}</div>' if text else ""


def _svg(page: Element, name: str) -> str:
    """Return a page with `name` in each id, and without what only a script would use."""
    old = page.get("id", "")
    for element in page.iter():
        for attribute in [a for a in element.attrib if a.startswith("data-") or a == "tabindex"]:
            del element.attrib[attribute]
        if "id" in element.attrib:
            element.attrib["id"] = f"{name}-{element.attrib['id']}"
        if element.get("href", "").startswith("#"):
            element.attrib["href"] = f"#{name}-{element.attrib['href'][1:]}"
        if element.tag == "style" and element.text and old:
            element.text = re.sub(rf"#{re.escape(old)}\b", f"#{name}-{old}", element.text)
    page.set("style", "display:block;max-width:100%;height:auto")
    return as_text(page)
