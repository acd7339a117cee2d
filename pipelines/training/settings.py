"""Everything that decides a run's weights. Each field is a flag of `nsqa train` and a TOML key."""

import json
import math
import tomllib
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from nsqa.errors import NsqaError
from nsqa.files import read_settings_text
from nsqa.kg.relations import RELATIONS


def _setting(default: Any, about: str, low: float = 0, high: float = math.inf) -> Any:
    return field(default=default, metadata={"help": about, "range": (low, high)})


@dataclass(frozen=True)
class Settings:
    """The defaults are the `fast` preset."""

    preset: str = _setting("fast", "Network and recipe: fast or paper.")
    dataset: tuple[str, ...] = _setting((), "Data set; repeat for more. The first is scored.")
    rule: str = _setting("r1", "none, r1, r2 or a file of rules.")
    rho: float = _setting(1.0, "Strength of rules that state none.", high=1000)
    relations: tuple[str, ...] = _setting(RELATIONS, "Link types to use, joined by commas.")
    binary: bool = _setting(False, "Count every link as 1, whatever its weight.")
    flags: bool = _setting(True, "Give the links to the network as inputs too.")
    variants: bool = _setting(True, "Train on the reworded questions in the shards.")
    link_dropout: float = _setting(0.5, "Share of graph links hidden in training.", high=1)
    encoder: str = _setting("", "Hugging Face model to fine-tune in place of BiDAF.")
    hidden: int = _setting(64, "Size of each LSTM.", 4, 2048)
    dropout: float = _setting(0.15, "Dropout rate.", high=0.9)
    epochs: int = _setting(6, "Passes over the data.", 1)
    own_epochs: int = _setting(0, "Last epochs, on the first data set alone.")
    batch_size: int = _setting(16, "Questions in a step, for each process.", 1)
    learning_rate: float = _setting(0.004, "Adam's highest learning rate.")
    anneal: bool = _setting(True, "Warm the learning rate up, then lower it to zero.")
    weight_decay: float = _setting(0.05, "Decoupled weight decay.")
    averaging: float = _setting(0.995, "Decay of the weights' moving average; 0 for none.", high=1)
    crop: int = _setting(64, "Context tokens around the answer to train on.", 8)
    decoys: float = _setting(0.05, "Share of crops taken away from the answer.", high=1)
    length_shift: bool = _setting(True, "Prefer answers as long as the dev split's.")
    fraction: float = _setting(1.0, "Seeded share of the training questions to use.", 1e-9, 1)
    mixed_precision: bool = _setting(True, "16-bit arithmetic, on CUDA and on CPUs that have it.")
    seed: int = _setting(0, "Seed of all that is random.", high=2**32 - 1)

    @classmethod
    def of(cls, **given: Any) -> Self:
        """A preset with these changes."""
        given = {name: _checked(name, value) for name, value in given.items()}
        if (preset := PRESETS.get(given.get("preset", "fast"))) is None:
            raise NsqaError(f"Unknown preset {given['preset']!r}. Choose {' or '.join(PRESETS)}.")
        for name in set(given.get("relations", ())) - set(RELATIONS):
            raise NsqaError(f"Unknown link type {name!r}. Choose from {', '.join(RELATIONS)}.")
        return cls(**preset | (ENCODER if given.get("encoder") else {}) | given)

    def toml(self) -> str:
        pairs = asdict(self).items()
        return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in pairs)


PRESETS: dict[str, dict[str, Any]] = {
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
}
ENCODER: dict[str, Any] = {
    "rho": 2.0,
    "flags": False,
    "epochs": 3,
    "batch_size": 16,
    "learning_rate": 1e-4,
    "weight_decay": 0.01,
    "averaging": 0.0,
}
FIELDS: dict[str, Any] = {setting.name: setting for setting in fields(Settings)}


def _checked(name: str, value: Any) -> Any:
    if name not in FIELDS:
        raise NsqaError(f"Unknown setting {name!r}. Choose from {', '.join(FIELDS)}.")
    kind, (low, high) = type(FIELDS[name].default), FIELDS[name].metadata["range"]
    if kind is tuple:
        listed = value if isinstance(value, list | tuple) else [value]
        names = (part.strip() for item in listed for part in str(item).split(","))
        return tuple(dict.fromkeys(filter(None, names)))
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind:
        raise NsqaError(f"The setting {name} must be of type {kind.__name__}, not {value!r}.")
    if kind in (int, float) and not (low <= value <= high and math.isfinite(value)):
        limits = f"from {low:g} to {high:g}" if high < math.inf else f"{low:g} or more"
        raise NsqaError(f"The setting {name} must be {limits}, not {value}.")
    return value


def read_config(path: Path) -> dict[str, Any]:
    """Settings from a TOML file. A rule file that it names is looked for beside it first."""
    try:
        given = tomllib.loads(read_settings_text(path))
    except tomllib.TOMLDecodeError as error:
        raise NsqaError(f"{path} is not TOML ({error}). Write lines such as seed = 1.") from None
    given = {key.lower().replace("-", "_"): value for key, value in given.items()}
    if (beside := path.parent / str(given.get("rule"))).is_file():
        given["rule"] = str(beside)
    return given
