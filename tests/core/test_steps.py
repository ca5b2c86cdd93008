import random

import pytest

import rameau
from helpers import lilypond
from rameau.theory import departure


@pytest.mark.parametrize("seed", range(3))
def test_a_repeated_note_departs_from_its_last_repetition_in_any_order_of_asking(tmp_path, seed):
    piece = rameau.read(lilypond(tmp_path, "f'4 f' f' f' e' f' f' g' g' g' g' g'"))
    notes = piece.notes
    expected = [(3, 4)] * 4 + [(4, 5)] + [(6, 7)] * 2 + [(11, None)] * 5
    for index in random.Random(seed).sample(range(len(notes)), len(notes)):
        last, after = expected[index]
        assert departure(piece, notes[index]) == (notes[last], after and notes[after])
