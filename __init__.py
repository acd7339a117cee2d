"""Question answering on scholarly text, with attention steered by a knowledge graph."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the trainer needs no spaCy and the graph no torch.
_HOMES = {
    "NsqaError": "nsqa.errors",
    "abbreviations": "nsqa.kg.text.abbreviations",
    "Graph": "nsqa.kg.graph",
    "Matcher": "nsqa.kg.matcher",
    "Papers": "nsqa.pipelines.asking.papers",
    "PieceCollator": "nsqa.pipelines.features.pieces",
    "piece_links": "nsqa.pipelines.features.live",
    "steer": "nsqa.pipelines.features.pieces",
    "collate": "nsqa.pipelines.features.dataset",
    "RuleLayer": "nsqa.model.logic.layer",
    "ShardDataset": "nsqa.pipelines.features.dataset",
    "Workspace": "nsqa.pipelines.workspace.paths",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nsqa' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
