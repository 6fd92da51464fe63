"""Writes what diffusers gives under many settings, for the tests of internal/scheduler.

The network is the exact one for 0.3·N(−0.7 + x/2, 0.35²) + 0.7·N(0.4 + x/2, 0.5²) in each coordinate, at x = 0.8.
"""

import json
import math
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch
from loop import Network, quantiles, sample, variance_error
from torch import Tensor

Settings = dict[str, Any]
X = 0.8
TABLE = Path(__file__).parents[2] / "internal/scheduler/testdata/diffusers.jsonl"

V: Settings = {"prediction_type": "v_prediction"}
SAMPLE: Settings = {"prediction_type": "sample"}
COSINE: Settings = {"beta_schedule": "squaredcos_cap_v2"}
SCALED: Settings = {"beta_schedule": "scaled_linear", "beta_start": 0.00085, "beta_end": 0.012}
OWN_BETAS: Settings = {"num_train_timesteps": 40, "trained_betas": [round(0.002 + 0.0003 * t * t, 4) for t in range(40)]}
LEADING: Settings = {"timestep_spacing": "leading", "steps_offset": 1}
TRAILING: Settings = {"timestep_spacing": "trailing"}
LINSPACE: Settings = {"timestep_spacing": "linspace"}
ZERO_SNR: Settings = {"rescale_betas_zero_snr": True} | V | TRAILING
SIGMA_MIN: Settings = {"final_sigmas_type": "sigma_min"}
KARRAS: Settings = {"use_karras_sigmas": True}
EXPONENTIAL: Settings = {"use_exponential_sigmas": True}
BETA: Settings = {"use_beta_sigmas": True}
FLOW: Settings = {"use_flow_sigmas": True, "prediction_type": "flow_prediction", "flow_shift": 2.0}
NO_CLIP: Settings = {"clip_sample": False}
THRESHOLD: Settings = {"thresholding": True, "sample_max_value": 1.3, "dynamic_thresholding_ratio": 0.7}
SDE: Settings = {"algorithm_type": "sde-dpmsolver++"}
THIRD: Settings = {"solver_order": 3}
FULL_ORDER: Settings = {"lower_order_final": False} | SIGMA_MIN

SHARED = [{}, V | SCALED, SAMPLE | COSINE, COSINE, OWN_BETAS, LEADING, TRAILING, LINSPACE, ZERO_SNR]
SPACED = [KARRAS, KARRAS | COSINE | V, KARRAS | SIGMA_MIN, EXPONENTIAL, EXPONENTIAL | COSINE | V, BETA, SIGMA_MIN]
MULTISTEP = [*SHARED, *SPACED, THRESHOLD, FLOW, FLOW | SIGMA_MIN, THIRD, THIRD | FULL_ORDER, FULL_ORDER, {"solver_order": 1}]
CASES: dict[str, list[Settings]] = {
    "DDPMScheduler": [
        *SHARED,
        THRESHOLD,
        NO_CLIP | {"variance_type": "fixed_large"},
        TRAILING | {"variance_type": "fixed_large"},
        {"variance_type": "fixed_small_log", "beta_schedule": "sigmoid"},
    ],
    "DDIMScheduler": [
        *SHARED,
        *[NO_CLIP | settings for settings in SHARED],
        THRESHOLD,
        THRESHOLD | {"dim": 3},
        {"clip_sample_range": 0.6},
        {"set_alpha_to_one": False},
        {"eta": 0.6},
    ],
    "DPMSolverMultistepScheduler": [
        *MULTISTEP,
        {"solver_type": "heun"},
        {"use_lu_lambdas": True},
        {"use_lu_lambdas": True} | COSINE | V,
        {"lambda_min_clipped": -5.1} | COSINE,
        {"lambda_min_clipped": -3.0} | TRAILING,
        {"euler_at_final": True} | FULL_ORDER,
        *[SDE | settings for settings in [{}, KARRAS, THIRD, FLOW, FULL_ORDER, {"solver_type": "heun"}, {"solver_order": 1}]],
    ],
    "UniPCMultistepScheduler": [
        *MULTISTEP,
        {"solver_type": "bh1"} | SIGMA_MIN,
        {"solver_type": "bh1"} | THIRD | FULL_ORDER,
        {"disable_corrector": [0, 3]},
    ],
    "EulerDiscreteScheduler": [
        *SHARED,
        *SPACED,
        KARRAS | {"sigma_min": 0.1, "sigma_max": 20.0} | LEADING,
        {"interpolation_type": "log_linear"} | V,
        {"timestep_type": "continuous"} | KARRAS | V,
    ],
    "FlowMatchEulerDiscreteScheduler": [
        {},
        {"shift": 0.5, "num_train_timesteps": 100},
        {"shift": 3.0, "shift_terminal": 0.1},
        {"shift": 2.0, "invert_sigmas": True},
        {"stochastic_sampling": True},
        KARRAS,
        EXPONENTIAL,
        BETA,
    ],
}


def level(scheduler: Any, time: float) -> tuple[float, float]:
    """Returns the α and σ with which training gives the network a timestep."""
    config = scheduler.config
    if not hasattr(scheduler, "alphas_cumprod") or config.get("use_flow_sigmas"):
        share = time / config.num_train_timesteps
        return (share, 1 - share) if config.get("invert_sigmas") else (1 - share, share)
    bars = scheduler.alphas_cumprod.double().numpy()
    if config.get("timestep_type") == "continuous":
        bar = 1 / (1 + math.exp(8 * time))
    elif time == int(time):
        bar = bars[int(time)]
    else:
        bar = 1 / (1 + np.interp(time, np.arange(len(bars)), np.sqrt(1 / bars - 1)) ** 2)
    return math.sqrt(bar), math.sqrt(1 - bar)


def exact(scheduler: Any) -> Network:
    def network(given: Tensor, time: Tensor, _: Tensor) -> Tensor:
        alpha, sigma = level(scheduler, float(time[0]))
        weights, means, variances = torch.tensor([[0.3, 0.7], [-0.7 + X / 2, 0.4 + X / 2], [0.35**2, 0.5**2]], dtype=torch.float64)
        spreads = alpha**2 * variances + sigma**2
        offsets = given.double()[..., None] - alpha * means
        first = torch.sigmoid((weights.log() - spreads.log() / 2 - offsets**2 / spreads / 2) @ torch.tensor([1.0, -1.0]).double())
        chances = torch.stack([first, 1 - first], -1)
        data = (chances * (means + alpha * variances * offsets / spreads)).sum(-1)
        noise = (chances * sigma * offsets / spreads).sum(-1)
        heads = {"epsilon": noise, "sample": data, "v_prediction": alpha * noise - sigma * data, "flow_prediction": noise - data}
        output = heads[scheduler.config.get("prediction_type", "flow_prediction")]
        return (-output if scheduler.config.get("invert_sigmas") else output).float()

    return network


def measure(name: str, settings: Settings, steps: int) -> Settings:
    """Runs one case. "eta" is an argument of the step, and "dim" the length of the response."""
    config = {key: value for key, value in settings.items() if key not in ("eta", "dim")}
    options = {"eta": settings["eta"]} if "eta" in settings else {}
    dim = settings.get("dim", 1)
    scheduler = getattr(diffusers, name)(**config)
    is_sde = config.get("algorithm_type") == SDE["algorithm_type"]
    random = name == "DDPMScheduler" or is_sde or "stochastic_sampling" in config or bool(options) or dim > 1
    torch.manual_seed(0)
    noise = torch.randn(200_000, dim) if random else quantiles(20_000)
    noise = noise[..., None]  # thresholding needs a third axis
    y = sample(exact(scheduler), scheduler, steps, noise, torch.empty(0), **options).double()[:, 0]
    error = float(variance_error(y)) if random else 0
    moments = {"mean": round(float(y.mean()), 6), "var": round(float(y.var(correction=0)), 6), "var_se": round(error, 6)}
    return {"config": {"_class_name": name} | config, "steps": steps, "dim": dim} | options | moments


def main() -> None:
    # Neither number of steps divides 1,000, and they lie on either side of the 15 at which DPM-Solver++ changes its last steps.
    rows = [measure(name, settings, steps) for name, cases in CASES.items() for settings in cases for steps in (7, 16)]
    TABLE.write_text("".join(json.dumps(row, allow_nan=False, separators=(",", ":")) + "\n" for row in rows))
    print(f"Wrote {len(rows)} cases.")
