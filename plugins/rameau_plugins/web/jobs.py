"""Long work: the browser asks how far it has come, and cancels it by closing its request."""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any, ParamSpec

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from rameau.commands import Cancelled, cancelled_when, check_cancelled, showing_progress

P = ParamSpec("P")

routes = Blueprint("jobs", __name__)
_progress: dict[str, dict[str, object]] = {}


def long_work(view: Callable[P, ResponseReturnValue]) -> Callable[P, ResponseReturnValue]:
    """Return a view that reports its progress under the name in the header `Rameau-Job`."""

    @wraps(view)
    def run(*arguments: P.args, **keywords: P.kwargs) -> ResponseReturnValue:
        job = request.headers.get("Rameau-Job", "")

        def display(items: Iterable[Any], doing: str, total: int) -> Iterator[Any]:
            _progress[job] = {"doing": doing, "done": 0, "total": total}
            for done, item in enumerate(items, 1):
                check_cancelled()
                _progress[job] = {"doing": doing, "done": done, "total": total}
                yield item
            _progress[job] = {"doing": "Finishing"}

        is_closed = request.environ.get("waitress.client_disconnected", bool)
        _progress[job] = {"doing": "Working"}
        try:
            with cancelled_when(is_closed), showing_progress(display):
                return view(*arguments, **keywords)
        except Cancelled:
            return "", 204
        finally:
            _progress.pop(job, None)

    return run


@routes.get("/progress")
def progress() -> dict[str, object]:
    """Return what a job is doing, or nothing once it has ended."""
    return _progress.get(request.args.get("job", ""), {})
