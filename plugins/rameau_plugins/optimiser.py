"""How networks are trained.

Muon (Jordan et al., 2024) is momentum with each matrix's update made nearly orthogonal.
PyTorch's own works in bfloat16, which most CPUs emulate very slowly.
"""

import torch
from torch import Tensor, nn

_MOMENTUM = 0.93
_QUINTIC = 3.4445, -4.7750, 2.0315


class Optimiser:
    """Muon for the hidden matrices, and AdamW for biases and outputs."""

    def __init__(self, network: nn.Module, outputs: tuple[str, ...], decay: float) -> None:
        self.decay = decay
        self.velocity = {
            weight: torch.zeros_like(weight)
            for name, weight in network.named_parameters()
            if weight.ndim == 2 and not name.startswith(outputs)
        }
        rest = [weight for weight in network.parameters() if weight not in self.velocity]
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=decay, fused=True)

    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        with torch.no_grad():
            for weight, velocity in self.velocity.items():
                if weight.grad is not None:
                    velocity.lerp_(weight.grad, 1 - _MOMENTUM)
                    update = _orthogonal(weight.grad.lerp(velocity, _MOMENTUM))
                    size = 0.2 * max(weight.shape) ** 0.5  # That of AdamW's updates.
                    weight.mul_(1 - rate * self.decay).sub_(update, alpha=rate * size)


def prepare(seed: int) -> None:
    torch.set_num_threads(1)  # More gain little, stall on a busy machine, and change the result.
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)


def schedule(peak: float, updates: int) -> list[float]:
    """A short rise, and then a straight fall to nothing."""
    return [
        peak * min((i + 1) / min(40, updates / 4), 1.25 * (1 - i / updates), 1)
        for i in range(updates)
    ]


def _orthogonal(matrix: Tensor) -> Tensor:
    """By five Newton-Schulz steps."""
    if len(matrix) > len(matrix.T):
        return _orthogonal(matrix.T).T
    a, b, c = _QUINTIC
    x = matrix / (matrix.square().sum().sqrt() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
