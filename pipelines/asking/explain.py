"""Why a reader chose an answer: the links, the rules that they fired, and the attention."""

from pathlib import Path
from typing import Any

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS
from nsqa.pipelines.features.shards import Example
from nsqa.pipelines.reading.reader import Reader
from nsqa.pipelines.reading.words import WordBatcher
from nsqa.pipelines.workspace.storage import replacing


def explain(reader: Reader, example: Example, offset: int) -> dict[str, Any]:
    """`offset` is where the passage stands in its paper. Only BiDAF has one attention to show."""
    columns = (column.tolist() for column in example[-4:])
    result: dict[str, Any] = {
        "context_tokens": example.context_tokens.tolist(),
        "context_starts": (example.context_starts + offset).tolist(),
        "question_tokens": example.question_tokens.tolist(),
        "pairs": [
            {"context": c, "question": q, "relation": RELATIONS[code], "weight": weight}
            for c, q, code, weight in zip(*columns, strict=True)
        ],
        "links": example.named_links(),
        "rules": [{"rule": rule.text} for rule in reader.rules.rules if rule.rho is not None],
        "attention": None,
    }
    if isinstance(reader.batcher, WordBatcher):
        plain, steered = (
            scores.cpu() for scores in reader.read([example])[2:] if scores is not None
        )
        links = reader.batcher.links([example]).dense(len(RELATIONS), *plain.shape)
        real = (0, slice(len(example.context_tokens)), slice(len(example.question_tokens)))
        for entry, (_, bias) in zip(
            result["rules"], reader.rules.firings(plain, links), strict=True
        ):
            entry["pairs"] = int(bias[real].count_nonzero())
        result["attention"] = {
            name: scores.softmax(-1)[real].double().round(decimals=3).tolist()
            for name, scores in (("without_rules", plain), ("with_rules", steered))
        }
    return result


def draw_attention(answer: dict[str, Any], path: Path) -> None:
    """A heat map of the answer's sentence against the question, without and with the rules."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    about = answer["explanation"]
    if not about["attention"]:
        raise NsqaError(f"{answer['reader']} has no heat map. Name a trained BiDAF with --run.")
    bounds = answer["sentence_start"], answer["sentence_start"] + len(answer["sentence"])
    rows = slice(*np.searchsorted(about["context_starts"], bounds))
    context, question = about["context_tokens"][rows], about["question_tokens"]
    with rc_context({"text.parse_math": False}):  # a paper's $ is no formula
        figure = Figure((4 + 0.5 * len(question), 2 + 0.2 * len(context)), layout="constrained")
        panels = figure.subplots(1, 2, sharey=True)
        for axes, (title, values) in zip(panels, about["attention"].items(), strict=True):
            image = axes.imshow(values[rows], cmap="Blues", vmin=0, vmax=1, aspect="auto")
            axes.set_title(title.replace("_", " "))
            axes.set_xticks(range(len(question)), question, rotation=90)
            axes.set_yticks(range(len(context)), context)
        figure.colorbar(image, ax=panels, label="attention over the question")
        if (kind := path.suffix[1:].lower()) not in ("png", "svg", "pdf"):
            raise NsqaError(f"Cannot tell a format from {path}. End it in .png, .svg or .pdf.")
        with replacing(path) as partial:
            figure.savefig(partial, format=kind, dpi=110)
