"""The wall time of a chorale on the warm page, beside Verovio's alone on the same file.

python benchmarks/engraving.py
"""

import subprocess
import sys
import time
from statistics import median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import verovio

import rameau

CHORALES = [f"chorales:{number}" for number in range(1, 371, 12)]


def on_the_page(address, name):
    """It is read, analysed, checked and engraved. Nothing of it is cached."""
    fields = urlencode({"score": name, "sources": ["sheet", "default"]}, doseq=True)
    build_opener(ProxyHandler({})).open(f"{address}score", fields.encode()).read()


def alone(toolkit, path):
    toolkit.loadFile(str(path))
    for page in range(toolkit.getPageCount()):
        toolkit.renderToSVG(page + 1)


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main():
    verovio.enableLog(verovio.LOG_OFF)
    command = [sys.executable, "-m", "rameau", "serve", "--port", "0"]
    toolkit, paths = verovio.toolkit(), [piece.path for piece in rameau.read_all(CHORALES)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            on_the_page(address, "chorales:2")
            times = [
                (seconds(on_the_page, address, name), seconds(alone, toolkit, path))
                for name, path in zip(CHORALES, paths, strict=True)
            ]
        finally:
            server.terminate()
    ours, theirs = (1000 * median(own) for own in zip(*times, strict=True))
    ratios = [a / b for a, b in times]
    print(f"the page {ours:.0f} ms, Verovio {theirs:.0f} ms")
    print(f"ratio: median {median(ratios):.1f}, worst {max(ratios):.1f}")


if __name__ == "__main__":
    main()
