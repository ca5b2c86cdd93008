"""The bar map. Bar numbers are those that LilyPond prints."""

from fractions import Fraction

import pytest

from rameau.model.bars import Meter

POSITION = r"\set Timing.measurePosition = #(ly:make-moment {})".format
LENGTH = r"\set Timing.measureLength = #(ly:make-moment {})".format


def shape(piece):
    """Each bar as its name, its length in quarter notes and, after a +, its lead."""
    ticks = piece.bars.resolution
    return " ".join(
        f"{bar.name}:{Fraction(bar.end - bar.start, ticks)}"
        + (f"+{Fraction(bar.lead, ticks)}" if bar.lead else "")
        for bar in piece.bars
    )


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        (r"\partial 4 c4 c1 c2.", "0:1+3 1:4 2:3"),
        (r"\partial 8 \time 3/8 c8 c4.", "0:1/2+1 1:3/2"),
        (r"c1 \time 3/4 c2. \time 5/16 c4 c16", "1:4 2:3 3:5/4"),
        (r'c2. \bar "||" \partial 4 c4 c1', "1:3 1a:1+3 2:4"),
        (r'c2 \bar "" c2 c1', "1:4 2:4"),
        (r"c1 \partial 4 c4 c1", "1:4 2:1+3 3:4"),
        (r"c1 \partial 2. c2. \time 3/4 \partial 4 c4 c2.", "1:4 2:3 3:1+2 4:3"),
        (r"c1 \partial 2 c2", "1:4 2:2"),
        (r"\repeat volta 2 { \partial 4 c4 c2. } c4 c1", "0:1+3 1:3 1a:1+3 2:4"),
        (r"\repeat volta 2 { c1 } \alternative { c2. c1 } c1", "1:4 2:3 2a:4 3:4"),
        (r"c2 \cadenzaOn c4 c c \cadenzaOff c2 c1", "1:7 2:4"),
        (r'c1 \cadenzaOn c4 c c \cadenzaOff \bar "|" c1 c1', "1:4 2:3 2a:4 3:4"),
        (rf"{LENGTH('5/4')} c1 c4 {LENGTH('4 4')} c1", "1:5 2:4"),
        (rf"c1 {POSITION('-1/4')} c4 c1", "1:4 1a:1+3 2:4"),
        (rf"c2 {POSITION('0')} c1 c1", "1:2 1a:4 2:4"),
        (r"\set Score.currentBarNumber = #10 \partial 4 c4 c1", "9:1+3 10:4"),
        (r"\compoundMeter #'((3 8) (2 4)) c2.. c2..", "1:7/2 2:7/2"),
    ],
)
def test_shape(music, expected, piece):
    found = piece(f"{{ {music} }}")
    assert shape(found) == expected
    assert not found.problems


def test_time_signatures(piece):
    found = piece(r"{ c1 \time 2/2 c1 \numericTimeSignature \time 4/4 c1 \time 2,2,3 7/8 c2.. }")
    expected = [Meter(4, 4, "common"), Meter(2, 2, "cut"), Meter(4, 4), Meter(7, 8)]
    assert [bar.meter for bar in found.bars] == expected


@pytest.mark.parametrize(
    "music",
    [
        r'c1 \repeat volta 3 { d } \alternative { e f } g \bar "|."',
        r"""c1 \bar "|:" d \set Score.repeatCommands = #'((volta "1, 2.")) e
        \set Score.repeatCommands = #'((volta #f) (volta "3.") end-repeat) f
        \set Score.repeatCommands = #'((volta #f)) g \fine""",
    ],
)
def test_repeats_and_endings(music, piece):
    bars = piece(f"{{ {music} }}").bars
    assert [(bar.repeat_start, bar.repeat_end, bar.endings, bar.barline) for bar in bars] == [
        (False, False, (), None),
        (True, False, (), None),
        (False, True, (1, 2), None),
        (False, False, (3,), None),
        (False, False, (), "final"),
    ]


def test_one_slip_gives_one_warning_with_its_place(piece):
    (problem,) = piece("{ c1 |\n c2. | c1 | c1 | }").problems
    assert (problem.severity, problem.place[1:3]) == ("warning", (2, 6))
    assert "3/4 of a whole note into bar 2" in problem.message


def test_warnings_are_capped(piece):
    problems = piece("{" + " c16 |" * 12 + "}").problems
    assert len(problems) == 5
    assert "7 more" in problems[-1].message
