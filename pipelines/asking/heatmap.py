"""A picture of a reader's attention."""

from pathlib import Path

import numpy as np

from nsqa.errors import NsqaError
from nsqa.pipelines.asking.records import Answer
from nsqa.pipelines.workspace.storage import replacing


def draw_attention(answer: Answer, path: Path) -> None:
    """A heat map of the answer's sentence against the question, without and with the rules."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    about = answer["explanation"]
    if not (maps := about["attention"]):
        raise NsqaError(f"{answer['reader']} has no heat map. Name a trained BiDAF with --run.")
    bounds = answer["sentence_start"], answer["sentence_start"] + len(answer["sentence"])
    rows = slice(*np.searchsorted(about["context_starts"], bounds))
    context, question = about["context_tokens"][rows], about["question_tokens"]
    with rc_context({"text.parse_math": False}):  # a paper's $ is no formula
        figure = Figure((4 + 0.5 * len(question), 2 + 0.2 * len(context)), layout="constrained")
        panels = figure.subplots(1, 2, sharey=True)
        titled = {"without rules": maps["without_rules"], "with rules": maps["with_rules"]}
        for axes, (title, values) in zip(panels, titled.items(), strict=True):
            image = axes.imshow(values[rows], cmap="Blues", vmin=0, vmax=1, aspect="auto")
            axes.set_title(title)
            axes.set_xticks(range(len(question)), question, rotation=90)
            axes.set_yticks(range(len(context)), context)
        figure.colorbar(image, ax=panels, label="attention over the question")
        if (kind := path.suffix[1:].lower()) not in ("png", "svg", "pdf"):
            raise NsqaError(f"Cannot tell a format from {path}. End it in .png, .svg or .pdf.")
        with replacing(path) as partial:
            figure.savefig(partial, format=kind, dpi=110)
