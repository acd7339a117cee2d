"""One optimiser step, and the state that a checkpoint holds."""

import copy
import math

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from nsqa.model.readers.spans import span_loss
from nsqa.pipelines.reading.reader import has_bfloat16, on_device
from nsqa.pipelines.training.loader import Step
from nsqa.pipelines.training.settings import Settings

WARM_UP = 0.1
LARGEST_GRADIENT = 5.0


def _half_type(device: torch.device) -> torch.dtype | None:
    if device.type == "cuda":
        return torch.float16  # cuDNN's LSTM is fused for this one
    return torch.bfloat16 if has_bfloat16(device) else None


class Learner:
    def __init__(self, network: nn.Module, settings: Settings, device: torch.device) -> None:
        self.settings, self.device = settings, device
        # The average is the network that is scored and saved.
        self.average = (copy.deepcopy(network) if settings.averaging else network).to(device)
        self.network = network.to(device)
        self._parameters: list[Tensor] = list(network.parameters())
        self._averages: list[Tensor] = list(self.average.parameters())
        self._forward = (
            DistributedDataParallel(network) if distributed.is_initialized() else network
        )
        self._optimiser = torch.optim.AdamW(
            self._parameters, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
        )
        self._half = _half_type(device) if settings.mixed_precision else None
        self._scaler = torch.GradScaler(device.type, enabled=self._half == torch.float16)
        self.steps = 0
        # The loss and the questions so far, summed on the device so that no step waits for it.
        self.totals = torch.zeros(2, dtype=torch.float64, device=device)

    def learn(self, step: Step, done: float) -> None:
        """`done` is the share of the run that lies behind, counting half of this step."""
        settings = self.settings
        if settings.anneal:
            rate = min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            self._optimiser.param_groups[0]["lr"] = settings.learning_rate * rate
        if not self.network.training:
            self.network.train()
        batch, targets = on_device((step.batch, step.targets), self.device)
        with torch.autocast(self.device.type, self._half, enabled=bool(self._half)):
            reading = self._forward(batch)
        loss = span_loss(reading, targets).sum() * bool(step.size)
        self._scaler.scale(loss / settings.batch_size).backward()
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self._parameters, LARGEST_GRADIENT, foreach=True)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()
        self.steps += 1
        with torch.no_grad():
            self.totals[0] += loss
            self.totals[1] += step.size
            if settings.averaging:
                # A short run's average must not be mostly its random start.
                decay = min(settings.averaging, self.steps / (self.steps + 9))
                torch._foreach_lerp_(self._averages, self._parameters, 1 - decay)

    def mean_loss(self) -> float:
        """Over all processes since `totals` was cleared. Not finite if any weight is not."""
        totals = self.totals.clone()
        if distributed.is_initialized():
            distributed.all_reduce(totals)
        is_sound = nn.utils.get_total_norm(self._parameters).isfinite()
        return (totals[0] / totals[1]).item() if is_sound else math.nan

    def state(self) -> dict[str, Tensor]:
        state = {"steps": torch.tensor(self.steps), "totals": self.totals}
        state |= self.network.state_dict(prefix="network/")
        if self.settings.averaging:
            state |= self.average.state_dict(prefix="average/")
        for number, moments in self._optimiser.state_dict()["state"].items():
            state |= {f"adam/{number}/{name}": value for name, value in moments.items()}
        return state

    def restore(self, state: dict[str, Tensor]) -> None:
        def part(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}

        self.steps = int(state["steps"])
        self.totals.copy_(state["totals"])
        self.network.load_state_dict(part("network/"))
        self.average.load_state_dict(part("average/") or part("network/"))
        moments = {number: part(f"adam/{number}/") for number in range(len(self._parameters))}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
