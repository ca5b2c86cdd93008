"""What holds for every format, shown on one piece that is written in each."""

import csv
import pickle
import subprocess
import sys
from fractions import Fraction

import pytest

from helpers import CASES, written_rows
from rameau.base.problems import NotAScoreError, RameauError
from rameau.model.bars import Meter
from rameau.model.notation import Value
from rameau_plugins.readers import rameau_readers

TEXT = [".musicxml", ".krn", ".abc", ".mei", ".md", ".mscx"]
NOTATED = [*TEXT, ".mxl", ".mscz"]


@pytest.fixture(params=NOTATED)
def song(request, scores):
    return scores.read(request.param, scores.sample(request.param))


def test_a_transposing_instrument_sounds_at_concert_pitch(scores, song):
    expected = "C5@0+1 F4@1+1/3 G4@4/3+1/3 A4@5/3+1/3 B4@2+1 B4@3+3 F4@6+3"
    assert scores.notes(song, "Clarinet") == expected
    assert song.problems == ()


def test_voices_and_staves_run_from_the_top_down(scores, song):
    named = [(voice.name, voice.part) for voice in song.voices]
    assert named == [("Clarinet", "Clarinet"), ("Cello 1", "Cello"), ("Cello 2", "Cello")]
    assert [staff.part for staff in song.notation.staves] == ["Clarinet", "Cello"]
    assert scores.notes(song, "Cello 1") == "F3@1+3 G3@4+2 C3@4+2 F2@6+3"
    assert scores.notes(song, "Cello 2") == "C3@1+2"


def test_the_bar_map(song):
    ticks = song.bars.resolution
    assert ticks == 3
    assert [(b.name, b.lead, b.endings, b.repeat_end, b.barline) for b in song.bars] == [
        ("0", 2 * ticks, (), False, None),
        ("1", 0, (), False, None),
        ("2", 0, (1,), True, None),
        ("3", 0, (2,), False, "final"),
    ]
    assert {bar.meter for bar in song.bars} == {Meter(3, 4)}


def test_the_notation_is_kept(song):
    notation = song.notation
    assert song.title == "Song"
    assert notation.clefs == ((0, 0, "G", 2, 0), (0, 1, "F", 4, 0))
    assert [key.sharps for key in notation.key_signatures if key.staff == 1] == [-1]
    _, first, _, third, _, tied, _, grace, last = (h for h in notation.written if h.voice == 0)
    assert first.value == Value(Fraction(1, 2), 0, (3, 2))
    assert (first.tuplet_start, first.tuplet_stop, first.slur_starts) == (True, False, 1)
    assert (third.tuplet_start, third.tuplet_stop, third.slur_stops) == (False, True, 1)
    assert tied.tie_start
    assert grace.grace and grace.start == last.start
    assert last.fermata and last.value == Value(Fraction(2), 1)
    assert sorted(head.start for head in notation.written if not head.pitch) == [0, 9]
    assert all(head.place.path.stem == "input" for head in notation.written)


@pytest.mark.parametrize("suffix", TEXT)
@pytest.mark.parametrize(
    "retype",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"  \n"),
        lambda text: b"\n\n" + text + b"\n\n",
        lambda text: text.replace(b"\n", b"\n\n"),
        lambda text: text.rstrip(),
    ],
    ids=["bom", "crlf", "trailing-spaces", "padded", "blank-lines", "no-last-newline"],
)
def test_the_way_a_file_is_saved_changes_no_note(scores, suffix, retype):
    text = scores.sample(suffix)
    plain, other = scores.read(suffix, text), scores.read(suffix.upper(), retype(text))
    assert written_rows(other.notation) == written_rows(plain.notation)
    assert other.bars == plain.bars


@pytest.mark.parametrize(
    "suffix", [".musicxml", ".mxl", ".krn", ".mid", ".mei", ".md", ".mscx", ".mscz"]
)
@pytest.mark.parametrize("share", [0.3, 0.6, 0.97])
def test_a_truncated_file_is_refused(scores, suffix, share):
    data = scores.sample(suffix)
    message = scores.refusal(suffix, data[: int(len(data) * share)]).message
    assert any(word in message for word in ("breaks off", "cut short", "fields", "mixes"))


@pytest.mark.parametrize("suffix", [".musicxml", ".mxl", ".krn", ".mid", ".abc", ".mei", ".mscz"])
def test_an_empty_file_is_refused(scores, suffix):
    assert "empty" in scores.refusal(suffix, "").message


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".md", "# Scores\n\nA few chorales.\n\n$ pip install x\n"),
        (".md", "MuseData looks like this:\n```\nGroup memberships: score\n$  Q:4\n```\n"),
        (".md", ""),
        (".md", "# Partituren".encode("utf-16")),
        (".xml", "<catalogue><work/></catalogue>"),
        (".xml", '<!DOCTYPE svg [<!ENTITY a "b">]><svg>&a;</svg>'),
    ],
)
def test_other_files_are_not_scores(scores, suffix, content):
    with pytest.raises(NotAScoreError):
        scores.all(suffix, content)


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".krn", "**harm\nI\n*-\n"),
        (".abc", "Some tunes will follow.\n"),
        (".mei", "<mei><meiHead/></mei>"),
        (".xml", "<mei><meiHead/></mei>"),
        (".mei", "<catalogue/>"),
        (".musicxml", "<catalogue/>"),
        (".mscx", "<catalogue/>"),
        (".mscx", '<museScore version="3.02"><Score/></museScore>'),
        (".musedata", "# Scores\n"),
    ],
)
def test_a_score_file_without_music_is_an_error(scores, suffix, content):
    with pytest.raises(RameauError) as caught:
        scores.all(suffix, content)
    assert not isinstance(caught.value, NotAScoreError)


def table(path):
    with path.open() as file:
        rows = csv.DictReader(file)
        return sorted((Fraction(r["onset"]), Fraction(r["duration"]), r["pitch"]) for r in rows)


@pytest.mark.parametrize(
    "case",
    sorted(
        table.parent
        for kind in ("xml", "kern", "mei", "midi")
        for table in CASES.glob(f"{kind}-*/expected.csv")
        if table.parent.name != "xml-non-controlling-bars"  # It is refused.
    ),
    ids=lambda case: case.name,
)
def test_cases(scores, case):
    [piece] = scores.open(next(case.glob("input.*")))
    assert written_rows(piece.notation) == table(case / "expected.csv")
    for sounding in (*case.glob("merged.csv"), *case.glob("sounding.csv")):
        assert sorted((n.onset, n.duration, str(n.pitch)) for n in piece.notes) == table(sounding)


def test_readers_can_be_sent_to_workers():
    assert pickle.loads(pickle.dumps(rameau_readers())) == rameau_readers()


def test_listing_the_readers_imports_no_format():
    code = (
        "import sys, rameau_plugins.readers as plugin; plugin.rameau_readers();"
        "print([m for m in sys.modules if m.startswith((plugin.__name__ + '.', 'music21'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
