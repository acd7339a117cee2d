"""Which runs make up the paper's tables, and what the paper reports for them."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import torch

from nsqa.pipelines.training.settings import PRESETS, Settings

SCHOLARLYREAD, SQUAD = "scholarlyread", "squad"
SQUAD_TENTH, SQUAD_WHOLE = 8760, 87_000
TABLES = ("scholarlyread", "squad", "paper")
RECIPE, SHUFFLED = "default recipe", "shuffled"
PAPER_EPOCHS_ON_CPU = 12
# Six epochs on a tenth of ScholarlyRead are 210 steps, too few for any rule to show.
TENTH_EPOCHS = 20
TARGET_F1 = 74.9
# The rows of the test split that the paper's Table 2 shows.
TABLE_2 = ("test-344", "test-345", "test-343", "test-346", "test-268")

# The paper's matrix and strength, with the rule as the graph's only way in.
_AS_IN_PAPER = ("rho", "relations", "binary", "flags", "variants", "link_dropout")
_RULE_ONLY = {name: PRESETS["paper"][name] for name in _AS_IN_PAPER}
# Each condition's graph and settings.
CONDITIONS: dict[str, tuple[str, dict[str, object]]] = {
    "no rule": ("conceptnet", _RULE_ONLY | {"rule": "none"}),
    "R1": ("conceptnet", _RULE_ONLY | {"rule": "r1"}),
    "R2": ("conceptnet", _RULE_ONLY | {"rule": "r2"}),
    "R1, same lemma only": ("conceptnet", _RULE_ONLY | {"rule": "r1", "relations": ("same",)}),
    "R1, shuffled edges": (SHUFFLED, _RULE_ONLY | {"rule": "r1"}),
    RECIPE: ("recipe", {}),
}
# By data set, and whether all of it was trained on.
PUBLISHED_F1 = {
    (SCHOLARLYREAD, True): {"no rule": 37.3, "R1": 74.9, "R2": 74.6},
    (SCHOLARLYREAD, False): {"R1": 52.6, "R2": 47.5},
    (SQUAD, True): {"no rule": 75.7, "R1": 77.4, "R2": 77.0},
    (SQUAD, False): {"no rule": 57.5, "R1": 61.5, "R2": 60.7},
}
PUBLISHED_EXACT_MATCH = {(SCHOLARLYREAD, True): {"no rule": 20.6, "R1": 61.0, "R2": 60.8}}


class Cell(NamedTuple):
    """One run of the grid."""

    dataset: str
    preset: str
    fraction: float
    is_whole: bool
    condition: str
    seed: int

    @property
    def graph(self) -> str:
        """The name of its graph. A shuffled one is sized for its data set."""
        name = CONDITIONS[self.condition][0]
        return f"{name}-{self.dataset}" if name == SHUFFLED else name

    def published(self, figures: dict[tuple[str, bool], dict[str, float]]) -> float | None:
        """The paper's figure for it, if any."""
        return figures.get((self.dataset, self.is_whole), {}).get(self.condition)

    def settings(self, epochs: int | None) -> dict[str, object]:
        """The changes to its preset."""
        if self.preset == "paper" and not torch.cuda.is_available():
            epochs = epochs or PAPER_EPOCHS_ON_CPU
        elif self.dataset == SCHOLARLYREAD and not self.is_whole:
            epochs = epochs or TENTH_EPOCHS
        own = {key: getattr(self, key) for key in ("dataset", "preset", "fraction", "seed")}
        # A GPU's larger batches would leave a quarter of the steps, too few for a rule to show.
        own["batch_size"] = Settings.of(own).optimiser.batch_size
        return CONDITIONS[self.condition][1] | own | ({"epochs": epochs} if epochs else {})


def cells(table: str, seeds: int, questions: int) -> Iterator[Cell]:
    """`questions` is the size of the table's training split."""
    if table == "paper":
        yield from (Cell(SCHOLARLYREAD, "paper", 1, True, c, 0) for c in ("no rule", "R1", "R2"))
    elif table == SQUAD:
        sizes = [(min(SQUAD_TENTH / questions, 1), False)] + [(1, True)] * (questions > SQUAD_WHOLE)
        for (share, is_whole), condition in product(sizes, CONDITIONS):
            yield Cell(SQUAD, "fast", share, is_whole, condition, 0)
    else:
        for share, condition, seed in product((0.1, 1), CONDITIONS, range(seeds)):
            yield Cell(SCHOLARLYREAD, "fast", share, share == 1, condition, seed)
