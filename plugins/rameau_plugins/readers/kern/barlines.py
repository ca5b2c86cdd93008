"""Kern's bar lines, time signatures and section labels."""

import re

from rameau.model.bars import COMMON_TIME, Meter
from rameau_plugins.readers.measures import Label, Measure, label_of

_NUMBER = re.compile(r"=+([0-9]+[a-z]?)")
_ENDING = re.compile(r"(.*?)([1-9])")


class Barlines:
    """Cuts a score into measures. A kern bar line bears the number of the bar that it opens."""

    def __init__(self, measures: list[Measure]) -> None:
        self.meter = COMMON_TIME
        self._measures = measures
        self._open = Measure(0, 0, self.meter)
        self._section = ""
        self._endings: tuple[int, ...] = ()

    def set_meter(self, meter: Meter, now: int) -> None:
        """A time signature inside a bar holds from the next one."""
        self.meter = meter
        if now == self._open.start:
            self._open.meter = meter

    def section(self, name: str, now: int) -> None:
        """After a section `A`, those called `A1` and `A2` are its first and second endings."""
        match = _ENDING.fullmatch(name[:100])
        if match and self._section and match[1] == self._section:
            self._endings = (int(match[2]),)
        else:
            self._section, self._endings = name, ()
        if now == self._open.start:
            self._open.endings = self._endings

    def line(self, token: str, now: int) -> None:
        self.close(now)
        if self._measures:
            before = self._measures[-1]
            before.repeat_end |= ":|" in token or ":!" in token
            before.barline = _style(token) or before.barline
        self._open.repeat_start |= "|:" in token or "!:" in token
        self._open.label = _label(token) or self._open.label

    def close(self, now: int) -> None:
        if now > self._open.start:
            self._open.end = now
            self._measures.append(self._open)
            self._open = Measure(now, now, self.meter, endings=self._endings)


def _label(token: str) -> Label | None:
    match = _NUMBER.match(token)
    return label_of(match[1]) if match else None


def _style(token: str) -> str | None:
    if ":" in token:
        return None
    if token.startswith("==") or "|!" in token:
        return "final"
    return "double" if "||" in token else "none" if "-" in token else None
