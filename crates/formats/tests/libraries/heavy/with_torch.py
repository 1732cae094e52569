import torch
from pytorch import check, network


def write(folder):
    base = torch.arange(12.0).reshape(3, 4)
    views = {"base": base, "turned": base.t(), "row": base[1], "empty": base[:0]}
    types = [
        torch.ones(2).to(kind)
        for kind in (torch.bfloat16, torch.bool, torch.float8_e5m2)
    ]
    torch.save(network().state_dict(), folder / "state.pt")
    torch.save({"views": views, "types": types, "step": 3}, folder / "nested.pt")
    torch.save(
        dict(network().named_parameters()), folder / "protocol-4.pt", pickle_protocol=4
    )


check(write, lambda path: torch.load(path, weights_only=True))
