"""The HTTP server of `rameau serve`."""

import logging
import signal
import socket
import sys
import webbrowser
from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path

import typer
from waitress.server import create_server

from rameau import RameauError, UsageError, warn
from rameau.commands import say
from rameau_plugins.web.app import create_app
from rameau_plugins.web.library import Library, default_folder
from rameau_plugins.web.uploads import MAX_UPLOAD_BYTES
from rameau_plugins.web.workspace import Workspace

_THREADS = 12
_STOP_SIGNALS = [
    getattr(signal, n) for n in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, n)
]


def run(
    scores: Sequence[str],
    library: Path | None,
    sheets: Path | None,
    jobs: int | None,
    host: str,
    port: int,
    browser: bool,
) -> None:
    """Serve the page until a signal stops it."""
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _stop)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listener(host, port) as listener:
        workspace = Workspace(Library(library or default_folder()), scores, sheets, jobs)
        server = create_server(
            create_app(workspace, host),
            sockets=[listener],
            threads=_THREADS,
            # The page explains an upload that is too large; a far larger one is not even received.
            max_request_body_size=2 * MAX_UPLOAD_BYTES,
            channel_request_lookahead=1,  # Without it, long work is not told that it is cancelled.
        )
        address = f"http://{host}:{listener.getsockname()[1]}/"
        typer.echo(address)
        say("The page is at that address until you press Ctrl-C.")
        say(f"Your work is kept in {workspace.library.folder}")
        if browser and sys.stdout.isatty():
            webbrowser.open(address)
        server.run()


def _stop(*_: object) -> None:
    """Exit, running the clean-up. Ignore further signals, since a closing terminal sends two."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    sys.exit(0)


def _listener(host: str, port: int) -> socket.socket:
    try:
        address = ip_address(socket.gethostbyname(host))
        if address.is_unspecified:
            hint = "give the one name or address by which the page will be opened"
            raise UsageError(f'"{host}" stands for every address', hint=hint)
        listener = socket.create_server((str(address), port))
    except OSError as error:
        message = f"the page cannot be served at {host}:{port}: {error.strerror}"
        hint = "if it is open already, use that; else choose another --port or --host"
        raise RameauError(message, hint=hint) from None
    if not address.is_loopback:
        warn(f"whoever can reach {host} can use the page, and see or delete your work on it")
    return listener
