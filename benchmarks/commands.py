"""The wall time and the memory of a whole command."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

RAMEAU = [sys.executable, "-m", "rameau"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The most that it and its workers hold together, looked at five times a second."""


def measured(command, cache):
    start, sizes, done = time.perf_counter(), [0], threading.Event()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Without bytecode, Python would compile every module of a clone at every start.
    env = os.environ | {"RAMEAU_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": ""}
    process = psutil.Popen(command, env=env, **quiet)

    def watch():
        while not done.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                sizes.append(sum(member.memory_info().rss for member in family))

    threading.Thread(target=watch, daemon=True).start()
    process.communicate()
    seconds = time.perf_counter() - start
    done.set()
    if process.returncode:
        sys.exit(f"this failed: {' '.join(map(str, command))}")
    return Cost(seconds, max(sizes) / 1e6)
