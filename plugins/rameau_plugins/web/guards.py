"""Keeping other sites from using the page, and turning every failure into a message on it."""

from pathlib import PurePath

from flask import Flask, Response, abort, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from rameau import Problem, RameauError
from rameau.commands import problem_of
from rameau_plugins.web.uploads import MAX_FILES, MAX_UPLOAD_BYTES, TOO_MUCH

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_TYPES = {".js": "text/javascript", ".css": "text/css"}
"""Flask would take these from the Windows registry, where other programs change them."""


def guard(app: Flask, host: str) -> None:
    """Install the checks and the error page. Checking `Host` prevents DNS rebinding."""
    app.config |= {
        "TRUSTED_HOSTS": ["localhost", "127.0.0.1", host.lower()],
        "MAX_CONTENT_LENGTH": MAX_UPLOAD_BYTES,
        "MAX_FORM_PARTS": MAX_FILES + 10,
    }
    app.before_request(_refuse_other_sites)
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _error_page)


def _refuse_other_sites() -> None:
    """Refuse a request from another site, unless it follows a link to the front page."""
    origin = request.host_url.rstrip("/")
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if request.headers.get("Origin", origin) != origin or (foreign and request.path != "/"):
        abort(403, "the request came from another site; copy its address into the address bar")


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if response.status_code == 200 and (kind := _TYPES.get(PurePath(request.path).suffix)):
        response.mimetype = kind
        response.headers["Cache-Control"] = "max-age=300"
    return response


def _error_page(error: Exception) -> tuple[str, int]:
    if isinstance(error, RameauError):
        problem, status = error.problem, 422
    elif isinstance(error, RequestEntityTooLarge):
        problem, status = TOO_MUCH, 413
    elif isinstance(error, HTTPException):
        problem, status = Problem(str(error.description)), error.code or 400
    else:
        problem, status = problem_of(error), 500
    # A refused `Host` leaves no way to build the links of a whole page.
    is_whole = "Rameau-Fragment" not in request.headers and status != 400
    return render_template("error.html", problem=problem, is_whole=is_whole), status
