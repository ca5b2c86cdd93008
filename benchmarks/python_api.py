"""Time the Python API on small and large inputs, cold and warm, in this process.

Run it with no arguments. It uses an empty cache of its own. The times are CPU seconds, with
those of the engraver's process.
"""

import os
import time
import warnings
from tempfile import TemporaryDirectory

import psutil
from music21 import corpus

import rameau


def cpu():
    children = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def report(name, call):
    seconds = []
    for _ in "cold", "warm":
        began = cpu()
        result = call()
        seconds.append(cpu() - began)
    print(f"{name:48} {seconds[0]:6.2f} {seconds[1]:6.2f}", flush=True)
    return result


def questions(size, scores):
    pieces = report(f"read_all, {size}", lambda: rameau.read_all(scores))
    changed = [piece.transposed(rameau.Interval.parse("M2")) for piece in pieces]
    for kind, given in ("names", scores), ("pieces", pieces), ("changed pieces", changed):
        hits = report(f"search, {size}, {kind}", lambda g=given: rameau.search("V I", g, jobs=0))
    report(f"check, {size}", lambda: rameau.check(scores, jobs=0))
    report(f"a hit shows itself, {size}", lambda: hits[-1]._repr_html_())
    report(f"show(table), {size}", lambda: rameau.show(hits))
    notes = rameau.sql("FROM notes", scores, jobs=0)
    frame = report(f"to_pandas, {len(notes):,} notes", notes.to_pandas)
    for kind, mine in ("DataFrame", frame), ("Table", notes):
        count = "SELECT count(*) FROM mine"
        report(f"a {kind} in sql", lambda m=mine, sql=count: rameau.sql(sql, scores, mine=m))


def one_piece(name):
    score = corpus.parse(name)
    piece = report(f"read(stream), {name}", lambda: rameau.read(score))
    report(
        f"sql on the stream, {len(piece.notes):,} notes", lambda: rameau.sql("FROM segments", score)
    )
    report("the piece shows itself", piece._repr_html_)
    analysis = report("analyze", lambda: rameau.analyze(piece))
    report("the analysis shows itself", analysis._repr_html_)
    row = rameau.sql("SELECT piece, measure, note FROM notes", piece)[-1]
    report("a row shows itself", row._repr_html_)
    report("show(piece, bars=5)", lambda: rameau.show(piece, bars=5))
    report("show(piece)", lambda: rameau.show(piece))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as os.environ["RAMEAU_CACHE"]:
        print(f"{'':48}   cold   warm")
        questions("1 chorale", "chorales:21")
        questions("100 chorales", "chorales:101-200")
        one_piece("bwv66.6")
        one_piece("beethoven/opus18no1/movement1.mxl")
