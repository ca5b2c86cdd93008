"""Students' exercises give their expected findings in any key and from any program."""

import re
from dataclasses import replace

import pytest

import rameau
from helpers import CASES, by_musescore, needs_musescore

SAMPLES = CASES / "exercises"
OF_HARMONY = "numerals,figures,wrong-notes,six-fours,retrogressions,doubled-sevenths"


def expected():
    table = re.findall(
        r"(?m)^\| `(.*?)` \| `(.*?)` \| (.*?) \|", (SAMPLES / "expected.md").read_text("utf-8")
    )
    return {
        (name, rule, *map(int, place.split(",")))
        for name, rule, places in table
        for place in places.split(";")
    }


def found(scores):
    table = rameau.check(scores, only=OF_HARMONY, jobs=0)
    return {(row["piece"], row["rule"], row["measure"], row["beat"]) for row in table}


def transposed(text, interval):
    def pitch(match):
        moved = rameau.Pitch.of(match[1], int(match[2]), int(match[3])) + interval
        name = moved.pitch_class
        return f"<step>{name.letter}</step><alter>{name.alteration}</alter><octave>{moved.octave}"

    text = re.sub(r"<step>(.)</step><alter>(-?\d)</alter><octave>(\d)", pitch, text)
    return re.sub(r"(?<=<fifths>)-?\d", lambda match: str(int(match[0]) + interval.fifths), text)


def copies(folder, change):
    folder.mkdir()
    for sample in SAMPLES.glob("*.musicxml"):
        (folder / sample.name).write_text(change(sample.read_text("utf-8")), encoding="utf-8")
    return folder


@pytest.mark.parametrize("interval", ["P1", "M2", "m3", "M-3", "P4", "m-2"])
@pytest.mark.parametrize("mode", ["declared", "left out"])
def test_each_sample_gives_its_findings_and_no_others(tmp_path, interval, mode):
    def change(text):
        text = transposed(text, rameau.Interval.parse(interval))
        return text if mode == "declared" else re.sub("<mode>.*?</mode>", "", text)

    assert len(expected()) == 12
    assert found(copies(tmp_path / "class", change)) == expected()


def test_faults_in_the_notes_are_found_with_no_numerals(tmp_path):
    bare = copies(tmp_path / "class", lambda text: re.sub("<harmony.*?</harmony>", "", text))
    assert found(bare) == {each for each in expected() if each[1] != "numerals"}


@needs_musescore
def test_the_samples_as_musescore_saves_them(tmp_path):
    # MuseScore 3.2 drops a <function>, so the numerals are typed as staff text.
    words = r"<direction-type><words>\1</words></direction-type><staff>2</staff>"
    words = f'<direction placement="below">{words}</direction>'
    typed = copies(
        tmp_path / "typed",
        lambda text: re.sub("<harmony.*?<function>(.*?)<.*?</harmony>", words, text),
    )
    (saved := tmp_path / "class").mkdir()
    by_musescore({file: saved / f"{file.stem}.mscz" for file in typed.iterdir()}, tmp_path)
    assert found(saved) == expected()


def test_a_diminished_fifth_that_opens_over_the_bass():
    piece = rameau.read(CASES / "ly-diminished-to-perfect-fifth" / "input.ly")
    for each in piece, replace(piece.transposed(rameau.Interval.parse("m-3"))):
        [row] = rameau.check(each, only="unequal-fifths")
        assert (row["measure"], row["beat"], row["voices"]) == (2, 1, "Soprano, Bass")


def test_the_query_gives_what_the_command_does():
    scores = sorted(SAMPLES.glob("*.musicxml"))
    columns = "piece", "measure", "beat", "onset", "duration", "voices", "rule", "finding", "notes"
    tables = (
        rameau.check(scores, jobs=0),
        rameau.query("part-writing", scores, keep_duplicates=True, jobs=0),
    )
    checked, asked = ([[row[name] for name in columns] for row in table] for table in tables)
    assert checked == asked != []
