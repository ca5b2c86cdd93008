"""Write the network's ONNX graph, which has no weights and so serves every model.

After changing the network, run `python -m rameau_plugins.neural.training.export`.
"""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from rameau import Key, Label, Numeral, Triad
from rameau.theory import P1
from rameau_plugins.neural.features import NOTE_FEATURES, PLANES, SCALARS, Features
from rameau_plugins.neural.network import GRAPH, VOCABULARY_INPUTS, Outputs
from rameau_plugins.neural.training.network import Network, NumeralLayer
from rameau_plugins.neural.vocabulary import Vocabulary

_MIN_KEY_PROBABILITY = 0.01  # Numerals are only worked out in keys that are this likely.
_TEMPERATURE = 1.15  # Corrects the network's overconfidence on unseen music.


class Predictor(nn.Module):
    """The network on one piece, with the probabilities of `Outputs` in place of its scores."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """Take the arrays of `Features`, followed by those of `VOCABULARY_INPUTS`."""
        notes, cells, planes, scalars, chord_weight, chord_bias, *rest = inputs
        network, layer = self.network, NumeralLayer(*rest)
        x = network(notes, cells, planes[:, None], scalars[:, None]).flatten(0, 1)
        modes = layer.masks.amax(1)[:, None].expand(2, 12).flatten()  # One may have no numeral.
        key_probs = ((network.keys(x) + modes) / _TEMPERATURE).softmax(1)
        steps, keys = (key_probs >= _MIN_KEY_PROBABILITY).nonzero().unbind(1)
        chords = functional.linear(x, chord_weight, chord_bias).flatten(1)
        probs = (network.numerals(x, chords, steps, keys, layer) / _TEMPERATURE).softmax(1)
        probs = probs * key_probs.flatten()[24 * steps + keys][:, None]
        return steps, keys, probs, network.changes(x)


def graph() -> bytes:
    """Return the graph. Its weights are external data, under their names in a model."""
    vocabulary = Vocabulary((Label(Key.parse("C"), Numeral(P1, Triad.MAJOR)),))
    network, file = Network(vocabulary, dropout=0), io.BytesIO()
    features = torch.rand(3, NOTE_FEATURES), torch.arange(3) * 12
    by_step = torch.rand(3, 12, PLANES), torch.rand(3, SCALARS)
    given = *features, *by_step, network.chord.weight, network.chord.bias, *network.numeral_layer()
    names = *Features._fields, *VOCABULARY_INPUTS
    sizes = {name: {0: f"{name} rows"} for name in (*names, *Outputs._fields)}
    sizes |= {name: {1: "numerals"} for name in ("chords", "masks")}
    sizes["probs"][1] = "numerals"
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Predictor(network),
            tuple(tensor.detach().clone() for tensor in given),
            file,  # type: ignore[arg-type]
            input_names=names,
            output_names=Outputs._fields,
            dynamic_axes=sizes,
            do_constant_folding=False,
            opset_version=18,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    for weight in model.graph.initializer:
        onnx.external_data_helper.set_external_data(weight, "model")
        weight.ClearField("raw_data")
    for node in model.graph.node:
        node.ClearField("doc_string")
        node.ClearField("name")
    return bytes(model.SerializeToString())


if __name__ == "__main__":
    GRAPH.write_bytes(graph())
