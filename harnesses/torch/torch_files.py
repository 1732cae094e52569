"""PyTorch's checkpoints and TorchScript archives."""

import warnings
from collections.abc import Iterator

import torch

MAX_ELEMENTS = 1 << 16

warnings.simplefilter("ignore")


def load(path: str) -> None:
    # Without `weights_only`, a file may run any code by design.
    state = torch.load(path, map_location="cpu", weights_only=True)
    for value in state.values() if isinstance(state, dict) else [state]:
        if isinstance(value, torch.Tensor) and value.numel() <= MAX_ELEMENTS:
            value.clone()


def load_script(path: str) -> None:
    torch.jit.load(path, map_location="cpu")


def infer_script(path: str) -> Iterator[None]:
    module = torch.jit.load(path, map_location="cpu")
    yield
    with torch.no_grad():
        module(torch.ones(2, 2))
    yield
