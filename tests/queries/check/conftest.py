import warnings

import pytest

import rameau

NAMES = "Soprano", "Alto", "Tenor", "Bass"


def in_lilypond(name):
    pitch = rameau.Pitch.parse(name)
    signs = "is" * pitch.pitch_class.alteration + "es" * -pitch.pitch_class.alteration
    return (
        pitch.pitch_class.letter.lower()
        + signs
        + "'" * (pitch.octave - 3)
        + "," * (3 - pitch.octave)
    )


@pytest.fixture
def exercise(tmp_path):
    """Write half-note chords, each from the bass up: `C3 G3 E4 C5 | F3 A3 F4 C5`.

    `A3,G3` is two quarter notes. `figures` are in LilyPond's figure mode.
    """

    def written(chords, key=r"c \major", sheet=None, figures=None, name="exercise", moved="c"):
        def note(word):
            return " ".join(in_lilypond(n) + ("4" if "," in word else "2") for n in word.split(","))

        voices = list(zip(*(chord.split() for chord in chords.split("|")), strict=True))[::-1]
        staves = [
            f'\\new Staff \\new Voice = "{voice}" '
            f"\\transpose c {moved} {{ \\key {key} {' '.join(map(note, words))} }}"
            for voice, words in zip(NAMES[-len(voices) :], voices, strict=True)
        ]
        staves += [f"\\new FiguredBass \\figuremode {{ {figures} }}"] if figures else []
        path = tmp_path / f"{name}.ly"
        path.parent.mkdir(exist_ok=True)
        path.write_text("<<\n" + "\n".join(staves) + "\n>>\n", encoding="utf-8")
        if sheet:
            path.with_suffix(".rntxt").write_text(sheet.replace("; ", "\n"), encoding="utf-8")
        return path

    return written


@pytest.fixture
def check():
    """The findings of some rules, each as `bar.beat rule: sentence`."""

    def checked(score, only=(), **options):
        with warnings.catch_warnings(action="ignore", category=rameau.RameauWarning):
            table = rameau.check(score, only=only, **options)
        return [f"{r['measure']}.{r['beat']:g} {r['rule']}: {r['finding']}" for r in table]

    return checked
