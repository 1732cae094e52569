"""What the scripts here share. Only seeds are loaded; a mutant is opened and never unpickled."""

import sys
from pathlib import Path

import torch

sys.path.append(str(Path(__file__).parent.parent))
from driver import main
from pickles import disassemble


def network():
    return torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.BatchNorm1d(2)).eval()


def check(write, load_seed):
    def read(path):
        archive = torch._C.PyTorchFileReader(str(path))
        for name in archive.get_all_records():
            content = archive.get_record(name)
            if name.endswith(".pkl"):
                disassemble(content)
        if path.name.startswith("seed-"):
            load_seed(path)

    main(write, read)
