"""Listings too long for one part, and corpora of more files than are read on every question."""

import csv
import io
import json
import os
import time

import pytest

from helpers import rameau, rows
from rameau.cache.digests import MANY_FILES

LONG = "chorales:1-60"


def test_a_long_listing_is_one_table_in_every_format():
    count = int(rows("sql", "SELECT count(*) AS notes FROM notes", LONG)[0]["notes"])
    text = {form: rameau("notes", LONG, "-f", form).stdout for form in ("csv", "json", "markdown")}
    in_csv, in_json = list(csv.DictReader(io.StringIO(text["csv"]))), json.loads(text["json"])
    assert len(in_csv) == count > 10_000
    assert [row["pitch"] for row in in_json] == [row["pitch"] for row in in_csv]
    assert len(text["markdown"].splitlines()) == count + 2


@pytest.fixture
def many(tmp_path):
    """Tunes of one note, middle C, old enough for their times to be trusted."""
    (tmp_path / "many").mkdir()
    for number in range(MANY_FILES):
        (tmp_path / f"many/{number}.krn").write_text(f"**kern\n4c\n*-\n!! {number}\n")
    time.sleep(3.1)
    return tmp_path / "many"


def test_among_many_files_every_change_is_seen(many):
    def pitches():
        sql = "SELECT pitch, count(*) AS notes FROM notes GROUP BY ALL"
        return {
            row["pitch"]: int(row["notes"]) for row in rows("sql", sql, many, "--keep-duplicates")
        }

    assert pitches() == pitches() == {"C4": MANY_FILES}
    before = (many / "7.krn").stat()
    (many / "7.krn").write_text("**kern\n4d\n*-\n!! 7\n")
    os.utime(many / "7.krn", ns=(before.st_atime_ns, before.st_mtime_ns))
    (many / "8.krn").unlink()
    assert pitches() == {"C4": MANY_FILES - 2, "D4": 1}
    listed = rows("sql", "SELECT piece FROM notes", many, "--keep-duplicates")
    assert [row["piece"] for row in listed] == [str(n) for n in range(MANY_FILES) if n != 8]
