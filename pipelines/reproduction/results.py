"""The grid's outcomes as tables and a plot, beside the published figures."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mean, stdev
from typing import Any, TypedDict

from matplotlib.figure import Figure

from nsqa.pipelines.reproduction import grid
from nsqa.pipelines.reproduction.grid import RECIPE, SCHOLARLYREAD, TARGET_F1, Cell
from nsqa.pipelines.reproduction.outcomes import Outcome
from nsqa.pipelines.workspace.storage import replacing, write_json

type Outcomes = dict[Cell, Outcome | None]  # None for a cell that is not finished


class Row(TypedDict):
    """One condition of one table. Scores are by split, with one for each seed."""

    table: str
    condition: str
    published: float | None
    published_exact_match: float | None
    epochs: int
    runs: list[str]
    f1: dict[str, list[float]]
    exact_match: dict[str, list[float]]


class Timing(TypedDict):
    """When a run reached the target F1; if it did not, its whole time and its best F1."""

    reached: bool
    epoch: int
    seconds: float
    f1: float


class Results(TypedDict):
    """What results.json holds."""

    folder: str
    rows: list[Row]
    times: dict[str, Timing]
    examples: list[dict[str, str]]
    examples_preset: str
    unfinished: int


def write_results(outcomes: Outcomes, folder: Path) -> Results:
    """Write the finished cells as JSON, Markdown and a plot."""

    def whole(preset: str, condition: str) -> Outcome | None:
        return outcomes.get(Cell(SCHOLARLYREAD, preset, 1, True, condition, 0))

    preset = "paper" if whole("paper", "R1") else "fast"
    plain, steered = whole(preset, "no rule"), whole(preset, "R1")
    shown = zip(plain.examples, steered.examples, strict=True) if plain and steered else ()
    timed = {RECIPE: whole("fast", RECIPE), "paper preset, R1": whole("paper", "R1")}
    rows = list(_rows({cell: outcome for cell, outcome in outcomes.items() if outcome}))
    result = Results(
        folder=str(folder),
        rows=rows,
        times={name: _time_to_target(run) for name, run in timed.items() if run},
        examples=[
            {
                "question": a["question"],
                "answer": a["answer"],
                "no rule": a["given"],
                "R1": b["given"],
            }
            for a, b in shown
        ],
        examples_preset=preset,
        unfinished=sum(not outcome for outcome in outcomes.values()),
    )
    write_json(folder / "results.json", result)
    with replacing(folder / "results.md") as partial:
        partial.write_text("\n".join(markdown(result)) + "\n", encoding="utf-8")
    _plot(rows, folder / "results.png")
    return result


def _time_to_target(outcome: Outcome) -> Timing:
    reached = next((epoch for epoch in outcome.history if epoch["f1"] >= TARGET_F1), None)
    epoch = reached or outcome.history[-1]
    f1 = reached["f1"] if reached else max(epoch["f1"] for epoch in outcome.history)
    return Timing(reached=bool(reached), epoch=epoch["epoch"], seconds=epoch["seconds"], f1=f1)


def _rows(finished: dict[Cell, Outcome]) -> Iterator[Row]:
    for cell, group in groupby(finished, lambda cell: cell._replace(seed=0)):
        seeds = [finished[member] for member in group]
        first, splits = seeds[0].run, seeds[0].scores
        yield Row(
            table=f"{cell.dataset}, {first['questions']:,} questions, {cell.preset}",
            condition=cell.condition,
            published=cell.published(grid.PUBLISHED_F1),
            published_exact_match=cell.published(grid.PUBLISHED_EXACT_MATCH),
            epochs=first["epochs"],
            runs=[seed.run["folder"] for seed in seeds],
            f1={split: [seed.scores[split]["f1"] for seed in seeds] for split in splits},
            exact_match={s: [seed.scores[s]["exact_match"] for seed in seeds] for s in splits},
        )


def _table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
    yield ""


def _cells(row: Row) -> Iterator[str]:
    yield row["condition"]
    exact = row["published_exact_match"]
    yield f"{row['published'] or ''}{f' ({exact})' if exact else ''}"
    for split, f1 in row["f1"].items():
        spread = f" ± {stdev(f1):.1f}" if len(f1) > 1 else ""
        yield f"{mean(f1):.1f}{spread} ({mean(row['exact_match'][split]):.1f})"


def _timing(time: Timing) -> str:
    taken = f"{time['seconds']:,.0f} s, epoch {time['epoch']}"
    return taken if time["reached"] else f"not reached by {taken} (best {time['f1']:.1f})"


def markdown(result: Results) -> Iterator[str]:
    """The tables, line by line."""
    for title, group in groupby(result["rows"], lambda row: row["table"]):
        rows = list(group)
        size = f"epochs: {rows[0]['epochs']}, seeds: {len(rows[0]['runs'])}"
        yield f"**{title}** ({size}), as F1 (exact match)\n"
        header = ["Condition", "Published", *map(str.capitalize, rows[0]["f1"])]
        yield from _table(header, map(_cells, rows))
    if times := result["times"]:
        yield from _table(
            ["Run", f"Time to {TARGET_F1} dev F1"],
            ([name, _timing(time)] for name, time in times.items()),
        )
    if examples := result["examples"]:
        yield f"**The paper's Table 2, {result['examples_preset']}**\n"
        yield from _table(list(examples[0]), (list(example.values()) for example in examples))
    if count := result["unfinished"]:
        yield f"Runs of the grid that are not finished with these inputs and options: {count}.\n"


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
