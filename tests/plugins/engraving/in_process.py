"""The command line without a new process, so that the tests share one engraver and its imports."""

from contextlib import chdir, redirect_stderr, redirect_stdout
from io import BytesIO, TextIOWrapper
from subprocess import CompletedProcess
from unittest.mock import patch

from rameau import cli


def run(*arguments, cwd="."):
    """Run a command with no workers, and return what `helpers.rameau` would."""
    command = ["rameau", *map(str, arguments), "--jobs", "0"]
    streams = [TextIOWrapper(BytesIO(), "utf-8", write_through=True) for _ in range(2)]
    with (
        patch("sys.argv", command),
        chdir(cwd),
        redirect_stdout(streams[0]),
        redirect_stderr(streams[1]),
    ):
        status = cli.run()
    return CompletedProcess(command, status, *(s.buffer.getvalue().decode() for s in streams))
