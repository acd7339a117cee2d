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
from nsqa.pipelines.training.capture import Captured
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
        is_cuda = device.type == "cuda"
        self._optimiser = torch.optim.AdamW(
            self._parameters,
            torch.tensor(settings.learning_rate, device=device),  # which a captured step can read
            weight_decay=settings.weight_decay,
            fused=True,
            capturable=is_cuda,
        )
        self._half = reader.half_type(device) if settings.mixed_precision else None
        self._scaler = torch.GradScaler(device.type, enabled=self._half == torch.float16)
        self.steps = 0
        # The loss and the questions so far, summed on the device so that no step waits for it.
        self.totals = torch.zeros(2, dtype=torch.float64, device=device)
        self._captured: Captured | None = None
        if settings.capture and is_cuda and reader.is_paddable and not distributed.is_initialized():
            self._captured = Captured(self._update, device)

    def learn(self, step: Step, done: float) -> None:
        """`done` is the share of the run that lies behind, counting half of this step."""
        settings = self.settings
        if settings.anneal:
            rate = min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            self._optimiser.param_groups[0]["lr"].fill_(settings.learning_rate * rate)
        if not self.network.training:
            self.network.train()
        if self._captured:
            self._captured(step)
        else:
            self._update(on_device(step, self.device))
        self.steps += 1
        if settings.averaging:
            # A short run's average must not be mostly its random start.
            decay = min(settings.averaging, self.steps / (self.steps + 9))
            with torch.no_grad():
                torch._foreach_lerp_(self._averages, self._parameters, 1 - decay)

    def _update(self, step: Step) -> None:
        """All of a step that the device does alone."""
        with torch.autocast(self.device.type, self._half, enabled=bool(self._half)):
            reading = self._forward(step.batch)
        loss = answer_loss(reading, step.targets) @ step.targets.counts
        self._scaler.scale(loss / self.settings.batch_size).backward()
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self._parameters, LARGEST_GRADIENT, foreach=True)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()
        added = torch.stack((loss.detach(), step.targets.counts.sum()))
        # The scaler skips a step that overflows in float16, so its loss must not count.
        self.totals += added.where(loss.isfinite(), 0) if self._scaler.is_enabled() else added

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
