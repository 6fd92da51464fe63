"""The sampling loop of diffusers, as a model's owner writes it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Network = Callable[[Tensor, Tensor, Tensor], Tensor]


@torch.no_grad()
def sample(network: Network, scheduler: Any, steps: int, noise: Tensor, cond: Tensor, **step_options: float) -> Tensor:
    """Takes standard normal noise, shaped [rows, d], to samples."""
    scheduler.set_timesteps(steps)
    if hasattr(scheduler, "set_begin_index"):
        scheduler.set_begin_index(0)
    scales = hasattr(scheduler, "scale_model_input")  # the flow-matching schedulers do not
    y = noise * scheduler.init_noise_sigma if scales else noise
    for t in scheduler.timesteps:
        given = scheduler.scale_model_input(y, t) if scales else y
        output = network(given, t.expand(len(y)), cond)
        y = scheduler.step(output, t, y, **step_options).prev_sample
    return y


def quantiles(n: int) -> Tensor:
    """Returns n evenly spaced quantiles of the standard normal law, as a column."""
    shares = (torch.arange(n, dtype=torch.float64) + 0.5) / n
    return torch.distributions.Normal(0.0, 1.0).icdf(shares).float()[:, None]


def variance_error(y: Tensor) -> Tensor:
    """Returns the standard error of each column's variance, for independent samples."""
    squares = (y.double() - y.double().mean(0)) ** 2
    return squares.std(0) / len(y) ** 0.5
