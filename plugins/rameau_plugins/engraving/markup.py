"""XML as text, in which what comes from a score stays text."""

import re
from html import escape

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """On one line, and without the characters that XML cannot hold."""
    return " ".join(_NOT_XML.sub(" ", text).split())


def escaped(text: str) -> str:
    return escape(printable(text), quote=False)


def opening(name: str, attributes: dict[str, object], empty: bool = False) -> str:
    """An attribute that is `None` is left out."""
    given = (
        f' {k}="{escape(printable(v)) if isinstance(v, str) else v}"'
        for k, v in attributes.items()
        if v is not None
    )
    return f"<{name}{''.join(given)}{'/' * empty}>"


def element(name: str, attributes: dict[str, object] | None = None, *children: str) -> str:
    """The children are markup: text among them must be `escaped`."""
    inside = "".join(children)
    return (
        f"{opening(name, attributes or {})}{inside}</{name}>"
        if inside
        else opening(name, attributes or {}, True)
    )
