"""Settings as checked dataclass fields, and those that loading a run's network needs."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS

MOST = 10**9
UNSTORED: dict[str, object] = {"endings": False}  # what a run that lacks a setting was made with


def setting[Value](default: Value, about: str, low: float = 0, high: float = MOST) -> Value:
    """A dataclass field with its line of help and, for a number, its range."""
    return field(default=default, metadata={"help": about, "range": (low, high)})


@dataclass(frozen=True)
class NetworkSettings:
    """The network's shape, and how the links reach it."""

    preset: str = setting("fast", "Network and recipe: fast, paper or ask.")
    rule: str = setting("r1", "none, r1, r2 or a file of rules.")
    rho: float = setting(1.0, "Strength of rules that state none.", high=1000)
    relations: tuple[str, ...] = setting(RELATIONS, "Link types to use, joined by commas.")
    binary: bool = setting(False, "Count every link as 1, whatever its weight.")
    flags: bool = setting(True, "Give the links to the network as inputs too.")
    endings: bool = setting(True, "Without word vectors, know words by endings of several lengths.")
    encoder: str = setting("", "Hugging Face model to fine-tune in place of BiDAF.")
    adapter: int = setting(
        0, "Rank of an adapter to train in place of the whole encoder.", high=256
    )
    hidden: int = setting(64, "Size of each LSTM.", 4, 2048)
    dropout: float = setting(0.15, "Dropout rate.", high=0.9)

    def __post_init__(self) -> None:
        for name in set(self.relations) - set(RELATIONS):
            raise NsqaError(f"Unknown link type {name!r}. Choose from {', '.join(RELATIONS)}.")


def settings_from[Part](kind: type[Part], values: Mapping[str, object]) -> Part:
    """The settings of one kind, checked, from values that may hold other kinds too."""
    declared: tuple[Field[Any], ...] = fields(kind)  # type: ignore[arg-type]
    return kind(**{f.name: _checked(f, values[f.name]) for f in declared if f.name in values})


def _checked(declared: Field[Any], value: Any) -> Any:
    kind: type[Any] = type(declared.default)
    name, (low, high) = declared.name, declared.metadata["range"]
    if kind is tuple:
        listed = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(item, str) for item in listed):
            raise NsqaError(f"The setting {name} must be a name or a list of names.")
        names = (part.strip() for item in listed for part in item.split(","))
        return tuple(dict.fromkeys(filter(None, names)))
    if type(value) is not kind and (kind, type(value)) != (float, int):
        found = type(value).__name__
        raise NsqaError(f"The setting {name} must be of type {kind.__name__}, not {found}.")
    if kind in (int, float) and not low <= value <= high:
        raise NsqaError(f"The setting {name} must be from {low:g} to {high:,}.")
    return kind(value)
