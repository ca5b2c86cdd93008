"""Recognise a file as one of Rameau's own figures, which may be overwritten."""

import re

CREATOR = "Rameau figure"

_CREATOR = CREATOR.encode()
_STARTS = (
    rb"\x89PNG\r\n.{0,100}tEXtSoftware\x00%s" % _CREATOR,
    rb"%%PDF-1\.\d\n%%\xac\xdc \xab\xba\n.*/Creator \(%s\)" % _CREATOR,
    rb"<\?xml [^>]*>\s*<!DOCTYPE [^>]*>\s*<svg [^>]*>\s*<metadata>.{0,800}%s" % _CREATOR,
)
"""They are as matplotlib writes them, so a paper that includes a figure does not match."""


def is_picture(content: bytes) -> bool:
    """Return whether a file is a figure of Rameau's that no other program has saved since."""
    return any(re.match(start, content, re.DOTALL) for start in _STARTS)
