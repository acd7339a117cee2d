"""Everything that decides a run's weights. Each field is a flag of `nsqa train` and a TOML key."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import NamedTuple

from nsqa.errors import NsqaError
from nsqa.files import read_settings_text, too_intricate
from nsqa.pipelines.workspace.settings import NetworkSettings, setting, settings_from


@dataclass(frozen=True)
class DataSettings:
    """Which questions are trained on, and in what form."""

    dataset: tuple[str, ...] = setting((), "Data set; repeat for more. The first is scored.")
    fraction: float = setting(1.0, "Seeded share of the training questions to use.", 1e-9, 1)
    others: int = setting(0, "Most rows to take from each further data set; 0 for all.")
    own_epochs: int = setting(0, "Last epochs, on the first data set alone.")
    variants: bool = setting(True, "Train on the reworded questions in the shards.")
    link_dropout: float = setting(0.5, "Share of graph links hidden in training.", high=1)
    crop: int = setting(64, "Context tokens around the answer; 0 for the reader's windows.")
    decoys: float = setting(0.05, "Share of crops taken away from the answer.", high=1)
    length_shift: bool = setting(True, "Prefer answers as long as the dev split's.")
    seed: int = setting(0, "Seed of all that is random.", high=2**32 - 1)


@dataclass(frozen=True)
class OptimiserSettings:
    """How the weights are updated."""

    epochs: int = setting(6, "Passes over the data.", 1, 100_000)
    batch_size: int = setting(16, "Questions in a step, for each process.", 1)
    learning_rate: float = setting(0.004, "Adam's highest learning rate.")
    anneal: bool = setting(True, "Warm the learning rate up, then lower it to zero.")
    weight_decay: float = setting(0.05, "Decoupled weight decay.")
    averaging: float = setting(0.995, "Decay of the weights' moving average; 0 for none.", high=1)
    mixed_precision: bool = setting(True, "16-bit arithmetic, on CUDA and on CPUs that have it.")
    capture: bool = setting(True, "On one GPU, replay BiDAF's steps as CUDA graphs.")


FIELDS = {
    declared.name: declared
    for kind in (NetworkSettings, DataSettings, OptimiserSettings)
    for declared in fields(kind)
}
# The fields' defaults are the `fast` preset.
PRESETS: dict[str, dict[str, object]] = {
    "fast": {},
    "paper": {
        "rho": 2.0,
        "relations": ("same", "synonym", "is_a", "has_kind", "distinct"),
        "binary": True,
        "flags": False,
        "variants": False,
        "link_dropout": 0.0,
        "hidden": 100,
        "dropout": 0.2,
        "epochs": 35,
        "batch_size": 32,
        "learning_rate": 0.001,
        "anneal": False,
        "weight_decay": 0.0,
        "averaging": 0.0,
        "crop": 400,
        "decoys": 0.0,
        "length_shift": False,
    },
    "ask": {
        "encoder": "deepset/tinyroberta-squad2",
        "adapter": 16,
        "flags": False,
        "others": 600,
        "variants": False,
        "link_dropout": 0.3,
        "crop": 0,
        "decoys": 0.0,
        "length_shift": False,
        "epochs": 1,
        "batch_size": 8,
        "learning_rate": 5e-4,
        "weight_decay": 0.01,
        "averaging": 0.0,
    },
}
ENCODER: dict[str, object] = {
    "rho": 2.0,
    "flags": False,
    "crop": 0,
    "epochs": 3,
    "batch_size": 16,
    "learning_rate": 1e-4,
    "weight_decay": 0.01,
    "averaging": 0.0,
}
# For `fast`, whose words are then learnt from nothing.
WITHOUT_VECTORS: dict[str, object] = {"learning_rate": 0.007, "weight_decay": 0.1}
# Larger steps cost a GPU little more time than small ones.
ON_GPU: dict[str, dict[str, object]] = {
    "fast": {"batch_size": 32, "learning_rate": 0.009},
    "paper": {"batch_size": 64, "learning_rate": 0.0015},
    "ask": {"batch_size": 32, "learning_rate": 1e-3},
}


class Settings(NamedTuple):
    """All of a run's settings."""

    network: NetworkSettings
    data: DataSettings
    optimiser: OptimiserSettings

    @classmethod
    def of(
        cls, given: Mapping[str, object], on_gpu: bool = False, has_vectors: bool = True
    ) -> "Settings":
        """A preset with these changes."""
        for name in given.keys() - FIELDS:
            raise NsqaError(f"Unknown setting {name!r}. Choose from {', '.join(FIELDS)}.")
        network = settings_from(NetworkSettings, given)
        if network.preset not in PRESETS:
            raise NsqaError(f"Unknown preset {network.preset!r}. Choose {', '.join(PRESETS)}.")
        preset = PRESETS[network.preset]
        if not given.keys() & {"batch_size", "learning_rate"}:  # the two go together
            if on_gpu:
                preset = preset | ON_GPU[network.preset]
            elif network.preset == "fast" and not has_vectors:
                preset = preset | WITHOUT_VECTORS
        values = {
            **preset,
            **(ENCODER if network.encoder and "encoder" not in preset else {}),
            **given,
        }
        if network.adapter and not values.get("encoder"):
            raise NsqaError("--adapter needs an --encoder to adapt.")
        return cls(
            settings_from(NetworkSettings, values),
            settings_from(DataSettings, values),
            settings_from(OptimiserSettings, values),
        )

    def flat(self) -> dict[str, object]:
        """Each setting by its name, as flags, TOML files and manifests have them."""
        return asdict(self.network) | asdict(self.data) | asdict(self.optimiser)


def as_toml(values: Mapping[str, object]) -> str:
    """Settings as a file for --config."""
    return "".join(f"{key} = {json.dumps(v, ensure_ascii=False)}\n" for key, v in values.items())


def read_config(path: Path) -> dict[str, object]:
    """Settings from a TOML file. A rule file that it names is looked for beside it first."""
    try:
        parsed = tomllib.loads(read_settings_text(path))
    except tomllib.TOMLDecodeError as error:
        raise NsqaError(f"{path} is not TOML ({error}). Write lines such as seed = 1.") from None
    except (ValueError, RecursionError):
        raise too_intricate(path) from None
    given = {key.lower().replace("-", "_"): value for key, value in parsed.items()}
    if isinstance(rule := given.get("rule"), str) and (path.parent / rule).is_file():
        given["rule"] = str(path.parent / rule)
    return given
