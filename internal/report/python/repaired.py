import numpy as np
import torch

TABLE = np.genfromtxt("repair.csv", delimiter=",", names=True)


def repaired(output: torch.Tensor, y: torch.Tensor, t: float) -> torch.Tensor:
    """Mend the model's output for a y of the shape [rows, d], at one time."""
    times = TABLE["model_time"]
    at = TABLE[times == times[np.abs(times - float(t)).argmin()]]
    a, b, c = (output.new_tensor(at[k].tolist()) for k in ("a", "output_b", "output_c"))
    return a * output + b * y + c
