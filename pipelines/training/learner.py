"""One optimiser step, and the state that a checkpoint holds."""

import copy
import math

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from nsqa.model.readers.batch import on_device
from nsqa.model.readers.reader import Reader
from nsqa.model.readers.spans import answer_loss
from nsqa.model.weights import load_weights, trained_weights
from nsqa.pipelines.training.loader import Step
from nsqa.pipelines.training.settings import OptimiserSettings

WARM_UP = 0.1
LARGEST_GRADIENT = 5.0


class Learner:
    """Trains a reader. With averaging it trains a copy, and the reader holds the average."""

    def __init__(self, reader: Reader, settings: OptimiserSettings, device: torch.device) -> None:
        self.settings, self.device = settings, device
        self.average = reader.network.to(device)
        self.network = network = (
            copy.deepcopy(self.average).to(device) if settings.averaging else self.average
        )
        self._parameters: list[Tensor] = [p for p in network.parameters() if p.requires_grad]
        self._averages: list[Tensor] = [p for p in self.average.parameters() if p.requires_grad]
        self._forward = (
            DistributedDataParallel(network) if distributed.is_initialized() else network
        )
        self._optimiser = torch.optim.AdamW(
            self._parameters, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
        )
        self._half = reader.half_type(device) if settings.mixed_precision else None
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
        loss = answer_loss(reading, targets).sum() * bool(step.size)
        self._scaler.scale(loss / settings.batch_size).backward()
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self._parameters, LARGEST_GRADIENT, foreach=True)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()
        self.steps += 1
        with torch.no_grad():
            # The scaler skips a step that overflows in float16, so its loss must not count.
            counts = loss.isfinite() | (not self._scaler.is_enabled())
            self.totals[0] += loss.where(counts, 0)
            self.totals[1] += counts * step.size
            if settings.averaging:
                # A short run's average must not be mostly its random start.
                decay = min(settings.averaging, self.steps / (self.steps + 9))
                torch._foreach_lerp_(self._averages, self._parameters, 1 - decay)

    def mean_loss(self) -> float:
        """Over all processes since `totals` was cleared. Not finite if training diverged."""
        totals = self.totals.clone()
        if distributed.is_initialized():
            distributed.all_reduce(totals)
        is_sound = nn.utils.get_total_norm(self._parameters).isfinite()
        is_stuck = self._scaler.get_scale() < 1  # step after step has overflowed
        return (totals[0] / totals[1]).item() if is_sound and not is_stuck else math.nan

    def state(self) -> dict[str, Tensor]:
        """All that a checkpoint holds."""
        state = {"steps": torch.tensor(self.steps), "totals": self.totals}
        state |= {f"network/{k}": value for k, value in trained_weights(self.network).items()}
        if self.settings.averaging:
            state |= {f"average/{k}": value for k, value in trained_weights(self.average).items()}
        for number, moments in self._optimiser.state_dict()["state"].items():
            state |= {f"adam/{number}/{name}": value for name, value in moments.items()}
        scaler = self._scaler.state_dict()
        return state | {f"scaler/{name}": torch.tensor(value) for name, value in scaler.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        """Go on from a `state`."""

        def part(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}

        self.steps = int(state["steps"])
        self.totals.copy_(state["totals"])
        load_weights(self.network, part("network/"))
        load_weights(self.average, part("average/") or part("network/"))
        moments = {number: part(f"adam/{number}/") for number in range(len(self._parameters))}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
        if scaler := part("scaler/"):
            self._scaler.load_state_dict({name: value.item() for name, value in scaler.items()})
