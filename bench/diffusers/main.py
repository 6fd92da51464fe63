"""Trains small models in PyTorch, takes them through the recipes of docs/your-own-model.md, and compares the results.

The arguments are some of: moments, card, speed, reference. Files go to runs/diffusers.
"""

import csv
import io
import json
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import reference
import torch
from diffusers import (
    DDIMScheduler,
    DDPMScheduler,
    DPMSolverMultistepScheduler,
    UniPCMultistepScheduler,
)
from loop import sample, variance_error
from models import Denoiser, draw, fit, train_diffusion, train_flow
from torch import Tensor, nn

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "runs/diffusers"


def varpath(*arguments: object) -> str:
    command = [str(ROOT / "bin/varpath"), *map(str, arguments)]
    return subprocess.run(command, cwd=FOLDER, check=True, stdout=subprocess.PIPE, text=True).stdout


def save(name: str, header: str, *columns: Tensor) -> None:
    np.savetxt(FOLDER / name, torch.cat(columns, 1).numpy(), fmt="%.7g", delimiter=",", header=header, comments="")


@dataclass
class Scale:
    mean: Tensor
    sd: Tensor

    def standardize(self, values: Tensor) -> Tensor:
        return (values - self.mean) / self.sd

    def restore(self, values: Tensor) -> Tensor:
        return self.mean + self.sd * values

    def flags(self, name: str) -> list[str]:
        return [f"--{name}-{part}=" + ",".join(f"{v:.7g}" for v in values) for part, values in (("mean", self.mean), ("sd", self.sd))]


class Task:
    """Standardized training rows with one or both responses, and held-out rows in the data's units."""

    def __init__(self, responses: int) -> None:
        torch.manual_seed(1)
        x, y = draw(20_000)
        y = y[:, :responses]
        self.x_scale, self.y_scale = Scale(x.mean(0), x.std(0)), Scale(y.mean(0), y.std(0))
        self.x, self.y = self.x_scale.standardize(x), self.y_scale.standardize(y)
        self.held_x, held_y = draw(1000)
        self.held_y = held_y[:, :responses]
        self.flags = self.x_scale.flags("x") + self.y_scale.flags("y")

    def cond(self, rows: slice, samples: int) -> Tensor:
        """Returns some held-out inputs as the network takes them, each once for every sample."""
        return self.x_scale.standardize(self.held_x[rows]).repeat_interleave(samples, 0)


def export(model: Denoiser, name: str, task: Task, timestep: Tensor) -> None:
    rows = torch.export.Dim("rows")
    example = (task.y[:4], timestep, task.x[:4])
    torch.onnx.export(model, example, FOLDER / name, dynamic_shapes=({0: rows}, {0: rows}, {0: rows}), verbose=False)


def inspected(*arguments: object) -> Tensor:
    """Returns the means and the variances that inspect writes, as two columns."""
    lines = csv.DictReader(io.StringIO(varpath("inspect", *arguments)))
    return torch.tensor([[float(line["mean"]), float(line["var"])] for line in lines], dtype=torch.float64)


def compare(label: str, ours: Tensor, task: Task, draw_at: Callable[[Tensor, Tensor], Tensor]) -> bool:
    """Allows 1% of the variance and of the standard deviation, plus three of PyTorch's standard errors."""
    samples = 2**15
    # Evenly spread starts make the results of a sampler without noise far more accurate than that.
    starts = torch.distributions.Normal(0.0, 1.0).icdf(torch.quasirandom.SobolEngine(2, scramble=True, seed=0).draw(samples))
    worst_mean, worst_variance, matches = 0.0, 0.0, True
    for row, moments in enumerate(ours.reshape(-1, 2, 2)):
        y = task.y_scale.restore(draw_at(starts, task.cond(slice(row, row + 1), samples))).double()
        mean_miss = (moments[:, 0] - y.mean(0)).abs() / y.std(0)
        variance_miss = (moments[:, 1] / y.var(0) - 1).abs()
        matches &= bool((mean_miss < 0.01 + 3 / samples**0.5).all() and (variance_miss < 0.01 + 3 * variance_error(y) / y.var(0)).all())
        worst_mean, worst_variance = max(worst_mean, float(mean_miss.max())), max(worst_variance, float(variance_miss.max()))
    print(f"{label}: means within {worst_mean:.3f} sd, variances within {worst_variance:.1%}: {'ok' if matches else 'MISMATCH'}")
    return matches


def verdict(report: str) -> str:
    return f"{json.loads((FOLDER / report / 'verdict.json').read_text())['verdict']} ({FOLDER.relative_to(ROOT) / report}/report.html)"


def moments() -> None:
    """Takes a diffusers model and a flow, both with two responses, from their files to moments and to a report."""
    task = Task(2)
    save("x.csv", "x1,x2", task.held_x[:3])
    save("held-out.csv", "x1,x2,y1,y2", task.held_x[:400], task.held_y[:400])
    training = DDPMScheduler()
    model = train_diffusion(task.y, task.x, training)
    export(model, "model.onnx", task, torch.tensor([1, 20, 300, 999]))
    matches = []
    for kind, steps in ((DDPMScheduler, 20), (DDIMScheduler, 10), (DPMSolverMultistepScheduler, 10), (UniPCMultistepScheduler, 10)):
        scheduler = kind.from_config(training.config)
        scheduler.save_pretrained(FOLDER / kind.__name__)
        ours = inspected("model.onnx", "--scheduler", kind.__name__, "--steps", steps, "--inputs", "x.csv", *task.flags)

        def by_scheduler(noise: Tensor, cond: Tensor, scheduler: Any = scheduler, steps: int = steps) -> Tensor:
            return sample(model, scheduler, steps, noise, cond)

        matches.append(compare(f"{kind.__name__}, {steps} steps", ours, task, by_scheduler))

    flow = train_flow(task.y, task.x)
    export(flow, "flow.onnx", task, torch.rand(4))

    @torch.no_grad()
    def by_euler(y: Tensor, cond: Tensor) -> Tensor:
        for step in range(10):
            y = y + flow(y, torch.full((len(y),), 100.0 * step), cond) / 10
        return y

    described = ["--process", "cfm", "--time-scale", "1000", "--from", "0", "--to", "1", "--solver", "euler", "--steps", "10"]
    matches.append(compare("Flow matching, 10 steps", inspected("flow.onnx", *described, "--inputs", "x.csv", *task.flags), task, by_euler))

    rows = ["--held-out", "held-out.csv", "--target", "y1,y2", "--out", "report"]
    varpath("inspect", "model.onnx", "--scheduler", "DDIMScheduler", "--steps", 10, *rows, *task.flags)
    print("DDIM with its defaults, at 10 steps:", verdict("report"))
    if not all(matches):
        sys.exit("The moments differ from PyTorch's.")


def card() -> None:
    """Judges a model in the style of CARD (Han, Zheng and Zhou 2022, arXiv:2206.07275) by its samples."""
    task = Task(1)
    mean = nn.Sequential(nn.Linear(2, 64), nn.Mish(), nn.Linear(64, 64), nn.Mish(), nn.Linear(64, 1))
    fit(mean, lambda batch: nn.functional.mse_loss(mean(task.x[batch]), task.y[batch]), len(task.y))
    scheduler = DDPMScheduler(num_train_timesteps=100, beta_start=1e-3, beta_end=0.2, clip_sample=False)
    centre = mean(task.x).detach()
    model = train_diffusion(task.y, torch.cat([task.x, centre], 1), scheduler, centre)

    samples = 100
    x = task.cond(slice(None), samples)
    centre = mean(x).detach()
    # CARD's steps are DDPM's on the distance from the centre.
    distances = sample(lambda y, t, cond: model(centre + y, t, cond), scheduler, 100, torch.randn_like(centre), torch.cat([x, centre], 1))
    drawn = task.y_scale.restore(centre + distances).reshape(-1, samples, 1)
    np.savez(FOLDER / "card.npz", y=task.held_y.numpy(), x=task.held_x.numpy(), samples=drawn.numpy())
    varpath("check", "card.npz", "--out", "card-report")
    print("CARD, at 100 steps:", verdict("card-report"))


def speed() -> None:
    """Times a scalar response's variances at 1,000 inputs. PyTorch is timed on some rows, and its time is scaled to all."""
    goal, steps, checked = 0.0025, 20, 8
    task = Task(1)
    rows = len(task.held_x)
    save("many.csv", "x1,x2", task.held_x)
    training = DDPMScheduler(clip_sample=False)
    model = train_diffusion(task.y, task.x, training)
    export(model, "scalar.onnx", task, torch.tensor([1, 20, 300, 999]))

    def variances(scheduler: Any, noise: Tensor, weights: Tensor, some: int) -> tuple[Tensor, float]:
        """Returns PyTorch's variances at the first rows, and the seconds that all rows would take. Small batches are its quickest."""
        starts, conds = noise.repeat(some, 1).split(4096), task.cond(slice(some), len(noise)).split(4096)
        began = time.perf_counter()
        ends = torch.cat([sample(model, scheduler, steps, start, cond) for start, cond in zip(starts, conds, strict=True)])
        seconds = time.perf_counter() - began
        y = task.y_scale.restore(ends).double().reshape(some, -1)
        shares = weights.double() / weights.sum()
        return (y - (y @ shares)[:, None]) ** 2 @ shares, seconds * rows / some

    def trapezoid(nodes: int) -> tuple[Tensor, Tensor]:
        z = torch.linspace(-6.4, 6.4, nodes)
        return z[:, None], torch.exp(-z * z / 2)

    def error(found: Tensor, truth: Tensor) -> float:
        return float((found[: len(truth)] / truth - 1).square().mean().sqrt())

    def timed(scheduler: Any, *options: object) -> tuple[Tensor, float]:
        scheduler.save_pretrained(FOLDER / "speed")
        began = time.perf_counter()
        found = inspected("scalar.onnx", "--scheduler", "speed", "--steps", steps, "--inputs", "many.csv", *task.flags, *options)
        return found[:, 1], time.perf_counter() - began

    def say(method: str, seconds: float, ours: float) -> None:
        print(f"  PyTorch with {method}: {seconds:.1f} s, which is {seconds / ours:.1f} times as long.")

    def say_random(scheduler: Any, accuracy: float, ours: float) -> None:
        count, timed_count = round(2 / accuracy**2), 2**15  # the variance of n Gaussian samples has the relative error √(2/n)
        _, seconds = variances(scheduler, torch.randn(timed_count, 1), torch.ones(timed_count), 1)
        say(f"{count} random samples", seconds * count / timed_count, ours)

    print(f"{torch.get_num_threads()} threads. Errors are root mean squares over rows, and the goal is {goal:.2%}.")
    ddim = DDIMScheduler.from_config(training.config)
    found, ours = timed(ddim)
    truth, _ = variances(ddim, *trapezoid(2049), checked)
    print(f"DDIM: inspect takes {ours:.1f} s, with an error of {error(found, truth):.3%}.")
    say_random(ddim, goal, ours)
    nodes = 17
    while error(variances(ddim, *trapezoid(nodes), checked)[0], truth) > goal:
        nodes = 2 * nodes - 1
    say(f"inspect's own trapezoid rule, at {nodes} nodes", variances(ddim, *trapezoid(nodes), rows)[1], ours)

    found, ours = timed(training)
    accuracy = error(found, timed(training, "--seed", 1)[0]) / 2**0.5
    print(f"DDPM: inspect takes {ours:.1f} s, with an error of {accuracy:.3%} between seeds.")
    say_random(training, max(goal, accuracy), ours)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FOLDER.mkdir(parents=True, exist_ok=True)
    jobs: dict[str, Callable[[], None]] = {"moments": moments, "card": card, "speed": speed, "reference": reference.main}
    for argument in sys.argv[1:]:
        jobs[argument]()
