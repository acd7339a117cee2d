"""The grid's outcomes as tables and a plot, beside the published figures."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from matplotlib.figure import Figure

from nsqa.pipelines.reproduction.grid import RECIPE, SCHOLARLYREAD, TARGET_F1, Cell
from nsqa.pipelines.storage import replacing, write_json

Outcomes = dict[Cell, dict[str, Any]]
Row = dict[str, Any]


def write_results(outcomes: Outcomes, folder: Path) -> dict[str, Any]:
    def whole(preset: str, condition: str) -> dict[str, Any]:
        return outcomes.get(Cell(SCHOLARLYREAD, preset, 1, True, condition, 0), {})

    preset = "paper" if whole("paper", "R1") else "fast"
    plain, steered = (whole(preset, name).get("examples", []) for name in ("no rule", "R1"))
    timed = {RECIPE: whole("fast", RECIPE), "paper preset, R1": whole("paper", "R1")}
    rows = list(_rows(outcomes))
    result = {
        "folder": str(folder),
        "rows": rows,
        "seconds_to_target": {
            name: next((e["seconds"] for e in run["history"] if e["f1"] >= TARGET_F1), None)
            for name, run in timed.items()
            if run
        },
        "examples": [
            {
                "question": a["question"],
                "answer": a["answer"],
                "no rule": a["given"],
                "R1": b["given"],
            }
            for a, b in zip(plain, steered, strict=False)
        ],
        "examples_preset": preset,
    }
    write_json(folder / "results.json", result)
    with replacing(folder / "results.md") as partial:
        partial.write_text("\n".join(markdown(result)) + "\n", encoding="utf-8")
    _plot(rows, folder / "results.png")
    return result


def _rows(outcomes: Outcomes) -> Iterator[Row]:
    for cell, group in groupby(outcomes, lambda cell: cell._replace(seed=0)):
        runs = [outcomes[member] for member in group]
        yield {
            "table": f"{cell.dataset}, {runs[0]['questions']:,} questions, {cell.preset}",
            "condition": cell.condition,
            "published": cell.published,
            "epochs": runs[0]["epochs"],
            "f1": {split: [run["f1"][split] for run in runs] for split in runs[0]["f1"]},
        }


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
    yield ""


def _spread(values: list[float]) -> str:
    return f"{mean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def markdown(result: dict[str, Any]) -> Iterator[str]:
    for title, group in groupby(result["rows"], lambda row: row["table"]):
        rows = list(group)
        yield f"**{title}, {rows[0]['epochs']} epochs**\n"
        yield from _table(
            ["Condition", "Published F1", *(f"{split} F1" for split in rows[0]["f1"])],
            (
                [r["condition"], str(r["published"] or ""), *map(_spread, r["f1"].values())]
                for r in rows
            ),
        )
    if times := result["seconds_to_target"]:
        yield from _table(
            ["Run", f"Time to {TARGET_F1} dev F1"],
            ([name, "not reached" if s is None else f"{s:.0f} s"] for name, s in times.items()),
        )
    if examples := result["examples"]:
        yield f"**The paper's Table 2, {result['examples_preset']}**\n"
        yield from _table(list(examples[0]), (list(example.values()) for example in examples))


def _plot(rows: list[Row], path: Path) -> None:
    tables = {title: list(group) for title, group in groupby(rows, lambda row: row["table"])}
    figure = Figure((8, 0.6 + 2.1 * len(tables)), layout="constrained")
    panels = figure.subplots(len(tables), squeeze=False)[:, 0]
    for axes, (title, listed) in zip(panels, tables.items(), strict=True):
        marks = {
            split: [(f1, at) for at, row in enumerate(listed) for f1 in row["f1"][split]]
            for split in listed[0]["f1"]
        }
        marks["published"] = [(r["published"], at) for at, r in enumerate(listed) if r["published"]]
        for name, points in marks.items():
            style: Any = {"marker": "|", "c": "black", "s": 200} if name == "published" else {}
            axes.scatter([x for x, _ in points], [y for _, y in points], label=name, **style)
        axes.set_yticks(range(len(listed)), [row["condition"] for row in listed])
        axes.set(title=title, xlim=(0, 100), ylim=(len(listed) - 0.5, -0.5))
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    figure.supxlabel("F1; a dot for each seed")
    with replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=100)
