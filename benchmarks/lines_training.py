"""Train the network that links notes, in about twenty minutes on one core. It needs PyTorch.

python benchmarks/lines_training.py plugins/rameau_plugins/lines/default.npz [UPDATES]
"""

import sys
import warnings

import numpy as np
from lines_corpora import corpora
from reference import data

import rameau
from rameau_plugins.lines.training.examples import Source
from rameau_plugins.lines.training.train import train

SHARES = {
    "chorales": 0.06,
    "Palestrina": 0.39,
    "chansons": 0.03,
    "madrigals": 0.07,
    "quartets": 0.2,
    "other quartets": 0.06,
    "keyboard": 0.19,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    scores = corpora(data(), testing=False)
    kinds = [
        (share, [Source.of(rameau.read(score), kind == "keyboard") for score in scores[kind]])
        for kind, share in SHARES.items()
    ]
    np.savez_compressed(sys.argv[1], **train(kinds, int(sys.argv[2]) if sys.argv[2:] else 11_500))
