"""Verovio, in child processes, since bad input can kill it. They work while the caller goes on."""

import atexit
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import copy_context
from itertools import islice
from queue import LifoQueue, SimpleQueue
from threading import Thread
from typing import TypeVar
from xml.etree.ElementTree import Element, fromstring

from rameau import RameauError
from rameau.commands import Process
from rameau_plugins.engraving import verovio_calls

T = TypeVar("T")

RIGHT_MARGIN = 20

_OPTIONS = {
    "inputFrom": "mei",
    "header": "none",
    "footer": "none",
    "adjustPageHeight": True,
    "pageMarginTop": 30,
    "pageMarginBottom": 50,
    "pageMarginRight": RIGHT_MARGIN,
    "spacingSystem": 8,
    "spacingStaff": 12,
    "spacingBraceGroup": 14,
    "spacingBracketGroup": 14,
    "lyricSize": 4.0,
    "lyricTopMinMargin": 3,
    "lyricVerseCollapse": True,
    "lyricWordSpace": 2.2,
    "harmDist": 3,
    "topMarginHarm": 2.2,
    "bottomMarginHarm": 2.2,
    "minLastJustification": 0.6,
    "breaksNoWidow": True,
    "condense": "none",
    "expandNever": True,
    "smuflTextFont": "none",
    "svgViewBox": True,
    "svgRemoveXlink": True,
    "svgFormatRaw": True,
    "xmlIdChecksum": True,
}
_processes = [Process("the engraver", 300, 4_000, "show fewer bars, with --bars") for _ in range(2)]
_idle: LifoQueue[Process] = LifoQueue()
"""The last one that was used is on top, so the second starts only when both have work."""
for _process in reversed(_processes):
    _idle.put(_process)
    atexit.register(_process.stop)


def prepare(both: bool = False) -> None:
    """Start an engraver, or both, in the background, to be ready when the music is."""

    def start(process: Process) -> None:
        with suppress(RameauError):  # The first engraving will meet the same error.
            process.call(verovio_calls.start)

    for process in _processes if both else _processes[:1]:
        Thread(target=start, args=[process], daemon=True).start()


def pages(mei: str, options: dict[str, object], shrink: bool = False) -> Iterator[Element]:
    """Begin to engrave an MEI score. Iterating waits for its pages, as SVG with no namespace.

    With `shrink`, a score that fits on one line is no wider than it needs.
    """
    return _parsed(begin(verovio_calls.render, mei, _OPTIONS | options, shrink))


def begin(function: Callable[..., T], *arguments: object) -> Callable[[], T]:
    """Begin a call in the next idle process, and return a function that waits for its result."""
    outcome: SimpleQueue[T | BaseException] = SimpleQueue()

    def call() -> None:
        process = _idle.get()
        try:
            outcome.put(process.call(function, *arguments))
        except BaseException as error:  # Even that of a cancelled request is the caller's.
            outcome.put(error)
        finally:
            _idle.put(process)

    def wait() -> T:
        if isinstance(result := outcome.get(), BaseException):
            raise result
        return result

    Thread(target=copy_context().run, args=[call], daemon=True).start()
    return wait


def _parsed(wait: Callable[[], list[str]]) -> Iterator[Element]:
    drawn = wait()
    if not drawn:
        raise RameauError("the engraver cannot set this score", hint="show other bars, with --bars")
    for page in drawn:
        yield fromstring(re.sub(r' xmlns(:\w+)?="[^"]*"', "", page, count=3))


def ahead(engravings: Iterator[T], count: int) -> Iterator[T]:
    """Return the items of an iterator that begins engravings, having begun `count` in advance."""
    begun = deque(islice(engravings, count))

    def in_turn() -> Iterator[T]:
        for engraving in engravings:
            begun.append(engraving)
            yield begun.popleft()
        yield from begun

    return in_turn()
