import json
from pathlib import Path

import torch

FIT = json.loads(Path("rescale-by-x.json").read_text())


def rescaled(samples: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    """Rescale samples of the shape [rows, M, d], for an x of [rows, p]."""
    mean, sd = samples.mean(1, keepdim=True), samples.std(1)
    factor = torch.ones_like(sd)
    for j, stretch in enumerate(FIT["coordinates"]):
        factor[:, j] = stretch["factor"]
        for step in stretch["steps"]:
            value = sd[:, j] if step["input"] < 0 else x[:, step["input"]]
            factor[value > step["above"], j] *= step["factor"]
    return mean + factor[:, None] * (samples - mean)
