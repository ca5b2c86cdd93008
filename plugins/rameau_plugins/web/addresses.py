"""The addresses of the page's views, and the files that they give."""

from io import BytesIO
from urllib.parse import urlencode

from flask import Response, request, send_file
from werkzeug.datastructures import MultiDict

from rameau_plugins.engraving.svg import WIDTH

_NARROWEST, _WIDEST = 440, 1400

Arguments = MultiDict[str, str]


def address(path: str, arguments: Arguments | None = None, /, **changes: object) -> str:
    """Return a path with some arguments and changes to them. `None` removes an argument."""
    fields: dict[str, object] = dict(arguments.lists() if arguments else ()) | changes
    given = {name: value for name, value in fields.items() if value is not None}
    query = urlencode(given, doseq=True, safe=":/,")
    return f"{path}?{query}" if query else path


def figure_width() -> int:
    """Return the width at which to engrave for this request. A narrower screen shrinks it."""
    return min(_WIDEST, max(_NARROWEST, request.values.get("width", WIDTH, type=int)))


def download(name: str, content: str | bytes) -> Response:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return send_file(BytesIO(data), "application/octet-stream", True, name)
