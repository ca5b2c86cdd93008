"""The hidden Markov model of Passos (2008), which also stands in as the default analyzer."""

from rameau import Analyzer, Label, Piece, hookimpl


def analyze(piece: Piece) -> list[Label | None]:
    """A hidden Markov model of keys and numerals, trained on Bach's chorales."""
    from rameau_plugins.hmm.decoding import shipped_decoder
    from rameau_plugins.hmm.figuring import figured
    from rameau_plugins.hmm.folding import folded

    return folded(figured(shipped_decoder().decode(piece), piece), piece)


@hookimpl
def rameau_analyzers() -> list[Analyzer]:
    return [Analyzer("hmm", analyze), Analyzer("default", analyze)]
