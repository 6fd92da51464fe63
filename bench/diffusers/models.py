"""A small task, and the networks that are trained on it."""

from collections.abc import Callable

import torch
from diffusers import DDPMScheduler
from diffusers.models.embeddings import TimestepEmbedding, Timesteps
from torch import Tensor, nn

WIDTH = 64


def draw(rows: int) -> tuple[Tensor, Tensor]:
    """Returns two inputs and two dependent responses, far from standardized. The noise grows with the second input."""
    x = torch.rand(rows, 2) * torch.tensor([10.0, 2.0]) + torch.tensor([20.0, 0.0])
    shared = torch.randn(rows) * (1 + x[:, 1])
    first = 50 + 4 * torch.sin(x[:, 0] / 2) + shared
    second = 0.3 * x[:, 0] + 0.2 * shared + 0.3 * torch.randn(rows)
    return x, torch.stack([first, second], 1)


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GroupNorm(4, WIDTH), nn.Mish(), nn.Linear(WIDTH, WIDTH))

    def forward(self, h: Tensor, time: Tensor) -> Tensor:
        change: Tensor = self.layers(h + time)
        return h + change


class Denoiser(nn.Module):
    def __init__(self, responses: int, inputs: int) -> None:
        super().__init__()
        self.time = nn.Sequential(Timesteps(32, flip_sin_to_cos=True, downscale_freq_shift=0), TimestepEmbedding(32, WIDTH))
        self.first = nn.Linear(responses + inputs, WIDTH)
        self.blocks = nn.ModuleList([Block(), Block()])
        self.last = nn.Linear(WIDTH, responses)

    def forward(self, sample: Tensor, timestep: Tensor, cond: Tensor) -> Tensor:
        time = self.time(timestep)
        h = self.first(torch.cat([sample, cond], 1))
        for block in self.blocks:
            h = block(h, time)
        output: Tensor = self.last(h)
        return output


def fit(model: nn.Module, loss: Callable[[Tensor], Tensor], rows: int, updates: int = 3000) -> None:
    """Minimizes a loss, which is given the indices of a batch of rows."""
    optimizer = torch.optim.Adam(model.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, updates)
    for _ in range(updates):
        optimizer.zero_grad()
        loss(torch.randint(rows, (256,))).backward()
        optimizer.step()
        schedule.step()
    model.eval()


def train_diffusion(y: Tensor, cond: Tensor, scheduler: DDPMScheduler, centre: Tensor | None = None) -> Denoiser:
    """Trains a network to predict the noise. With a centre for each row, the process ends around it, as CARD's does."""
    model = Denoiser(y.shape[1], cond.shape[1])
    centres = torch.zeros_like(y) if centre is None else centre

    def loss(batch: Tensor) -> Tensor:
        noise = torch.randn_like(y[batch])
        timestep = torch.randint(scheduler.config.num_train_timesteps, (len(batch),))
        noisy = centres[batch] + scheduler.add_noise(y[batch] - centres[batch], noise, timestep)
        return nn.functional.mse_loss(model(noisy, timestep, cond[batch]), noise)

    fit(model, loss, len(y))
    return model


def train_flow(y: Tensor, cond: Tensor) -> Denoiser:
    """Trains a network by flow matching, with the noise at time 0. Its timestep is 1000 times the time."""
    model = Denoiser(y.shape[1], cond.shape[1])

    def loss(batch: Tensor) -> Tensor:
        noise = torch.randn_like(y[batch])
        t = torch.rand(len(batch), 1)
        between = (1 - t) * noise + t * y[batch]
        return nn.functional.mse_loss(model(between, 1000 * t[:, 0], cond[batch]), y[batch] - noise)

    fit(model, loss, len(y))
    return model
