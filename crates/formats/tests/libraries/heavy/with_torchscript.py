import torch
from pytorch import check, network


def write(folder):
    torch.jit.save(torch.jit.script(network()), folder / "scripted.ptc")
    torch.jit.save(torch.jit.trace(network(), torch.ones(2, 3)), folder / "traced.ptc")


check(write, lambda path: torch.jit.load(path)(torch.ones(2, 2)))
