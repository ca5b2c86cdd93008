import pytest


def note(name, more='dur="4"'):
    return f'<note pname="{name}" oct="4" {more}/>'


def movement(*layers, controls=""):
    bars = "".join(
        f'\n<measure n="{n}"><staff n="1"><layer>{layer}</layer></staff>{controls}</measure>'
        for n, layer in enumerate(layers, 1)
    )
    staves = '<scoreDef keysig="1s" meter.count="2" meter.unit="4"><staffDef n="1"/></scoreDef>'
    return f"<mdiv><score>{staves}<section>{bars}</section></score></mdiv>"


def mei(body):
    return f'<mei xmlns="http://www.music-encoding.org/ns/mei"><music>{body}</music></mei>'


@pytest.mark.parametrize(
    ("layers", "notes"),
    [
        ([note("f") + note("f", 'dur="4" accid.ges="n"')], "F#4@0+1 F4@1+1"),
        ([note("b", 'dur="4" accid="f"') + note("b"), note("b")], "Bb4@0+1 Bb4@1+1 B4@2+1"),
        ([note("c", 'dur="2" accid="s" tie="i"'), note("c", 'dur="4" tie="t"')], "C#4@0+3"),
        ([note("c", 'dur="4" oct.ges="5"')], "C5@0+1"),
        (["<mRest/>", '<multiRest num="2"/>', '<space dur="4"/>' + note("c")], "C4@7+1"),
        (
            [f"<fTrem>{note('c')}{note('e')}</fTrem><bTrem>{note('g')}</bTrem>"],
            "C4@0+1/2 E4@1/2+1/2 G4@1+1",
        ),
        ([f"<graceGrp>{note('d')}</graceGrp>{note('c')}"], "C4@0+1"),
        ([f"<choice><sic>{note('c')}</sic><corr>{note('d')}</corr></choice>"], "D4@0+1"),
        (
            [f"<app><rdg>{note('c')}</rdg><lem>{note('d')}</lem></app><del>{note('e')}</del>"],
            "D4@0+1",
        ),
    ],
)
def test_notes(scores, layers, notes):
    assert scores.notes(scores.read(".mei", mei(movement(*layers)))) == notes


def test_a_tuplet_span(scores):
    layer = note("c", 'dur="4" xml:id="a"') + note("d", 'dur="8" xml:id="b"') + note("e")
    span = '<tupletSpan num="3" numbase="2" startid="#a" endid="#b"/>'
    piece = scores.read(".mei", mei(movement(layer, controls=span)))
    assert scores.notes(piece) == "C4@0+2/3 D4@2/3+1/3 E4@1+1"


@pytest.mark.parametrize("suffix", [".mei", ".xml"])
def test_each_movement_is_a_piece(scores, suffix):
    pieces = scores.all(suffix, mei(movement(note("c")) + movement(note("d"))))
    assert [scores.notes(piece) for piece in pieces] == ["C4@0+1", "D4@0+1"]


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        (note("c", ""), "has no dur"),
        (note("h"), "not a pitch"),
        (note("c", 'dur="4" accid="su"'), "microtones"),
        (note("c", 'dur="4" tuplet="i1"'), "ratio"),
        ("<mRpt/>", "<mRpt> is not read"),
        ('<chord copyof="#a"/>', "copyof"),
    ],
)
def test_an_error_names_the_bar_and_its_line(scores, layer, words):
    problem = scores.refusal(".mei", mei(movement(note("c"), layer)))
    assert problem.message.startswith("bar 2: ")
    assert words in problem.message
    assert problem.place.line == 3


def test_notes_outside_the_bars_are_not_lost(scores):
    text = mei(movement(note("c"), controls=note("d")))
    assert "outside any" in scores.refusal(".mei", text).message
