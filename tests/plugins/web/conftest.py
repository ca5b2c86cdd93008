import os
import subprocess
import sys
from typing import NamedTuple

import psutil
import pytest


class Server(NamedTuple):
    address: str
    process: psutil.Popen


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    command = [sys.executable, "-m", "rameau", "serve", "--port", "0", "--jobs", "1"]
    env = os.environ | {"RAMEAU_CACHE": str(tmp_path_factory.mktemp("cache"))}
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield Server(process.stdout.readline().strip(), process)
        finally:
            process.terminate()
