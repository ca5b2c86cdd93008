"""Five-fold cross-validation on the GTTM database, with each tree written for another scorer.

python benchmarks/trees_accuracy.py OUTPUT_FOLDER [ANALYZER]...

Unlike `rameau evaluate --folds`, it knows which of the database's melodies recur in part.
"""

import random
import sys
import warnings
from pathlib import Path

from loky import get_reusable_executor
from reference import data

import rameau
from rameau.formats.sheets.gttm import tree_xml

FOLDS = 5
RECURRING = """007/278 025/239 037/238 038/125 042/139 056/154
090/122 091/178 095/192 098/282 114/229 134/236"""


def folds(database):
    first = {pair[4:]: pair[:3] for pair in RECURRING.split()}
    scores = sorted(database.glob("*/score.xml"))
    names = sorted({first.get(score.parent.name, score.parent.name) for score in scores})
    random.Random(0).shuffle(names)
    places = [names.index(first.get(s.parent.name, s.parent.name)) % FOLDS for s in scores]
    return [[s for s, own in zip(scores, places, strict=True) if own == f] for f in range(FOLDS)]


def predict(analyzer, lessons, tests, output):
    warnings.simplefilter("ignore")
    model = rameau.train(analyzer, lessons, task="trees", jobs=0)
    output.mkdir(parents=True, exist_ok=True)
    model.save(output / f"without-{tests[0].parent.name}.npz")
    for piece in rameau.read_all(tests):
        (output / f"{piece.name}.xml").write_text(tree_xml(rameau.tree(piece, model=model)))


if __name__ == "__main__":
    dealt, pool = folds(data("gttm")), get_reusable_executor()
    runs = [
        pool.submit(
            predict,
            analyzer,
            [score for other in dealt if other is not own for score in other],
            own,
            Path(sys.argv[1], analyzer.replace(":", "-")),
        )
        for analyzer in sys.argv[2:] or ["pcfg", "default"]
        for own in dealt
    ]
    for run in runs:
        run.result()
