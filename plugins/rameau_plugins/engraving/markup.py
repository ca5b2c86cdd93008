"""Build XML as strings, escaping the text that comes from a score."""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import escape

_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Return text on one line, without the characters that XML cannot hold."""
    return " ".join(_NOT_XML.sub(" ", text).split())


def escaped(text: str) -> str:
    return escape(printable(text), quote=False)


@lru_cache(maxsize=256)
def _attribute(text: str) -> str:
    return escape(printable(text))


def start_tag(name: str, attributes: Mapping[str, object]) -> str:
    """Return a start tag, leaving out the attributes that are `None`."""
    tag = name
    for key, value in attributes.items():
        if value is not None:
            tag += f' {key}="{_attribute(value) if isinstance(value, str) else value}"'
    return f"<{tag}>"


def element(name: str, attributes: Mapping[str, object], *children: str) -> str:
    """Return an element. Its children are markup, so text among them must be `escaped`."""
    start, inside = start_tag(name, attributes), "".join(children)
    return f"{start}{inside}</{name}>" if inside else f"{start[:-1]}/>"


def wrap(name: str, *children: str) -> str:
    """Return an element that has no attributes."""
    return element(name, {}, *children)


def leaf(name: str, value: object, **attributes: object) -> str:
    """Return an element that has no children, and holds a value as text."""
    return element(name, attributes, escaped(str(value)))
