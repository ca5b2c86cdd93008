"""Running the command line in a fork of a process that has already loaded its libraries.

That spares each command most of a second. A command that would start Python differently, as with
a plugin on `PYTHONPATH`, gets a new interpreter, and so do all on other systems than Linux.
"""

import atexit
import gc
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from functools import cache
from pathlib import Path

_AT_START = "PYTHON", "LC_", "LANG", "HOME", "MPL"
"""The beginnings of the variables that are read before a command begins."""
_STREAMS = "stdin", "stdout", "stderr"
_FIRST_THREAD = threading.current_thread()


def _start_settings(env):
    return {name: value for name, value in env.items() if name.startswith(_AT_START)}


_ENVIRONMENT = {name: x for name, x in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def suits(env):
    """Whether a command with this environment can be forked. Tests' threads must not take turns."""
    alone = threading.current_thread() is _FIRST_THREAD
    return (
        sys.platform == "linux" and alone and _start_settings(env) == _start_settings(_ENVIRONMENT)
    )


@cache
def _server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    server = subprocess.Popen([sys.executable, "-P", __file__], env=_ENVIRONMENT, **pipes)
    atexit.register(server.communicate)
    return server


def run(command, stdin, env, cwd):
    """Return what `subprocess.run` would, with the output captured as text."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stdin").write_text(stdin or "", encoding="utf-8")
        request = command[3:], env, str(cwd or os.getcwd()), folder
        print(json.dumps(request), file=_server().stdin, flush=True)
        status = int(_server().stdout.readline())
        output, errors = (Path(folder, name).read_text(encoding="utf-8") for name in _STREAMS[1:])
    return subprocess.CompletedProcess(command, status, output, errors)


def _load():
    """Import what most commands need, and load the grammars and the default models."""
    import matplotlib.figure  # noqa: F401
    import verovio  # noqa: F401

    import rameau
    import rameau.cli.questions

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["RAMEAU_CACHE"] = scratch
        rameau.sql(
            "FROM cadences, tree_nodes LIMIT 0",
            "examples:all",
            "chorales:41",
            source="default",
            jobs=0,
        )
        rameau.sql("FROM chords LIMIT 0", "examples:all", jobs=0)


def _command(arguments, env, cwd, folder):
    """Become the command, and end as Python would."""
    from rameau.__main__ import main
    from rameau.cache import digests
    from rameau.plugin import registry

    for number, name in enumerate(_STREAMS):
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND if number else os.O_RDONLY
        os.dup2(os.open(Path(folder, name), flags), number)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv[1:], sys.path[:0] = arguments, [cwd]
    registry.LOADED = digests.LOADED = time.time_ns()
    status = 1
    try:
        main()
    except SystemExit as end:
        status = end.code or 0
    except BaseException:
        traceback.print_exc()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _serve():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with warnings.catch_warnings(action="ignore"):
        _load()
    gc.freeze()
    while line := sys.stdin.readline():
        if not (child := os.fork()):
            _command(*json.loads(line))
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


if __name__ == "__main__":
    _serve()
