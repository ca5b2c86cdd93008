import pytest


def melody(keys, held=96, gap=0):
    return "".join(
        f"{gap if i else 0:02x} 90{key:02x}40 {held:02x} 80{key:02x}00 "
        for i, key in enumerate(keys)
    )


def signature(sharps, minor=False):
    return f"00 ff59 02 {sharps % 256:02x}{minor:02x} "


def names(piece):
    return " ".join(str(note.pitch) for note in piece.notes)


def test_tracks_are_parts_and_notes_are_tied_over_bar_lines(scores):
    piece = scores.read(".mid", scores.sample(".mid"))
    assert (piece.title, str(piece.bars.bars[0].meter)) == ("Song", "3/4")
    assert scores.notes(piece, "Clarinet") == "C5@0+1 F4@1+1/3 G4@4/3+4/3"
    assert scores.notes(piece, "Part 2.1") == "F3@1+3"
    assert [len(note.written) for note in piece.notes if note.pitch.name == "F3"] == [2]
    assert ["spelled from the key" in problem.message for problem in piece.problems] == [True]


@pytest.mark.parametrize(
    ("start", "keys", "spelled"),
    [
        (signature(5), [71, 70, 68, 66, 63], "B4 A#4 G#4 F#4 D#4"),
        (signature(-6), [71, 70, 68, 66, 63], "Cb5 Bb4 Ab4 Gb4 Eb4"),
        (signature(-1, minor=True), [62, 65, 70, 69, 61, 62], "D4 F4 Bb4 A4 C#4 D4"),
        (signature(0), [60, 64, 67, 68, 69, 65, 60, 68, 67], "C4 E4 G4 G#4 A4 F4 C4 Ab4 G4"),
        (signature(0), [68, 70, 72, 73, 75, 77, 79], "Ab4 Bb4 C5 Db5 Eb5 F5 G5"),
        ("", [64, 66, 68, 69, 71, 73, 75], "E4 F#4 G#4 A4 B4 C#5 D#5"),
    ],
)
def test_spelling(scores, start, keys, spelled):
    assert names(scores.read(".mid", scores.midi(start + melody(keys)))) == spelled


def test_notes_released_early_get_their_full_length(scores):
    piece = scores.read(".mid", scores.midi(melody([60, 62], held=90, gap=6)))
    assert scores.notes(piece) == "C4@0+1 D4@1+1"


def test_a_played_file_is_rounded_with_a_warning(scores):
    piece = scores.read(".mid", scores.midi(melody([60, 62, 64], held=93, gap=2)))
    assert scores.notes(piece) == "C4@0+1 D4@1+1 E4@2+1"
    assert "off the beat" in piece.problems[1].message


def test_a_short_first_metre_is_a_pickup(scores):
    track = "00 ff58 04 01021808" + melody([67]) + "00 ff58 04 03021808" + melody([72] * 3)
    piece = scores.read(".mid", scores.midi(track))
    assert (scores.bars(piece), piece.position(piece.notes[0]).beat) == ("0 1", 3)


def test_drums_are_no_notes(scores):
    assert (
        scores.notes(scores.read(".mid", scores.midi("00 992440 60 2400" + melody([60]))))
        == "C4@1+1"
    )


def test_a_unison_that_is_released_once(scores):
    piece = scores.read(".mid", scores.midi("00 903c40 60 3c40 60 3c00"))
    assert scores.notes(piece) == "C4@0+2 C4@1+1"


@pytest.mark.parametrize(
    ("track", "words"),
    [("00 903c40", "never ends"), ("00 3c40", "damaged"), ("ffffffff7f 903c40", "does not end")],
)
def test_a_damaged_track_is_named(scores, track, words):
    message = scores.refusal(".mid", scores.midi(melody([60]), track)).message
    assert message.startswith("track 2: ")
    assert words in message
