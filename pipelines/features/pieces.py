"""The shards and the rules in a user's own transformer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nsqa.kg.relations import RELATIONS
from nsqa.model.logic.layer import RuleLayer
from nsqa.model.readers.example import Example, Links
from nsqa.model.readers.transformer.alignment import WINDOW, Window, align
from nsqa.pipelines.features.schema import LINKS


def steer(model: Any, rules: str = "r1", rho: float = 2.0) -> None:
    """Put rules into a Hugging Face encoder's attention, for the batches of `PieceCollator`."""
    from nsqa.model.readers.transformer.steering import attach_rules

    attach_rules(model, RuleLayer(rules, RELATIONS, rho))


class PieceCollator:
    """Shard rows as a batch for a steered model, with a row for each window of each."""

    def __init__(self, tokenizer: Any, window: int = WINDOW, with_answers: bool = True) -> None:
        self.tokenizer, self.window, self.with_answers = tokenizer, window, with_answers

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Tensor]:
        """The tokeniser's inputs [B, P], the links [B, relations, P, N] and the answers' pieces."""
        examples = list(map(_example, rows))
        aligned = enumerate(align(examples, self.tokenizer, self.window))
        owners, windows = zip(*((n, window) for n, own in aligned for window in own), strict=True)
        batch = {
            name: _padded(
                [w.inputs[name] for w in windows],
                self.tokenizer.pad_token_id * (name == "input_ids"),
            )
            for name in windows[0].inputs
        }
        in_question = _padded([w.tokens.question for w in windows], -1) >= 0
        width = int(in_question.any(0).cumsum(0).argmax()) + 1
        batch["in_context"] = _padded([w.tokens.context for w in windows], -1) >= 0
        batch["in_question"] = in_question[:, :width]
        links = np.zeros((len(windows), len(RELATIONS), in_question.size(1), width), "f")
        for row, (context, question, relation, weight) in enumerate(w.links for w in windows):
            links[row, relation, context, question] = weight
        batch["rows"] = torch.tensor(owners)  # which of the given rows each window is of
        batch["links"] = torch.from_numpy(links)
        if self.with_answers:
            spans = torch.tensor(
                [_answer(examples[n], w) for n, w in zip(owners, windows, strict=True)]
            )
            batch["start_positions"], batch["end_positions"] = spans.unbind(1)
        return batch


def _example(row: Mapping[str, Any]) -> Example:
    starts = [np.asarray(row[f"{side}_starts"]) for side in ("context", "question")]
    links = Links(*(np.asarray(row[name], kind.to_pandas_dtype()) for name, kind in LINKS.items()))
    texts, tokens = (
        (row["context"], row["question"]),
        (row["context_tokens"], row["question_tokens"]),
    )
    return Example(
        row["id"],
        0,
        0,
        *texts,
        tokens[0],
        starts[0],
        tokens[1],
        starts[1],
        row["answers"],
        links,
        row.get("kind", "span"),
    )


def _padded(rows: Sequence[Sequence[int] | np.ndarray], filler: int) -> Tensor:
    matrix = np.full((len(rows), max(map(len, rows))), filler)
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(matrix)


def _answer(example: Example, window: Window) -> tuple[int, int]:
    """Its first and last piece; piece 0 stands for no answer in this window."""
    first, last = example.answer_tokens
    tokens = window.tokens.context
    pieces = np.flatnonzero((first <= tokens) & (tokens <= last))
    if first < 0 or not len(pieces) or tokens[tokens >= 0][0] > first or tokens.max() < last:
        return 0, 0
    return pieces.item(0), pieces.item(-1)
