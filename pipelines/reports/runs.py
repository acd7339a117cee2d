"""Reports on runs and their scores."""

from typing import TYPE_CHECKING, Any

from nsqa.pipelines.reports.layout import Lines, table
from nsqa.pipelines.terminal import counted
from nsqa.pipelines.training.settings import FIELDS
from nsqa.pipelines.workspace.runs import RunSummary

if TYPE_CHECKING:
    from nsqa.pipelines.contents import ListedRun
    from nsqa.pipelines.demo import Demo
    from nsqa.pipelines.evaluation.evaluate import Evaluation
    from nsqa.pipelines.evaluation.scores import Scores
    from nsqa.pipelines.features.links import NamedLink
    from nsqa.pipelines.readers.folders import Exported
    from nsqa.pipelines.reproduction.results import Results
    from nsqa.pipelines.reproduction.retrain import Retrained
    from nsqa.pipelines.training.seeds import SeededRuns


def run(result: RunSummary) -> Lines:
    """The run's best epoch, and its folder."""
    best = result["dev_f1"] is not None and (
        f", dev EM {result['dev_exact_match']:.1f}, F1 {result['dev_f1']:.1f} "
        f"at epoch {result['best_epoch']}"
    )
    yield f"{result['run']}: {result['epochs']} epoch{'s' * (result['epochs'] != 1)}{best or ''}"
    yield f"Weights, settings and learning curve: {result['folder']}"


def trained(result: Any) -> Lines:
    """One run, or a run for each seed with their mean."""
    return _seeded(result) if "runs" in result else run(result)


def _seeded(result: "SeededRuns") -> Lines:
    yield from (next(run(one)) for one in result["runs"])
    if (exact := result["dev_exact_match"]) and (f1 := result["dev_f1"]):
        spreads = (f"{spread['mean']:.1f} ± {spread['deviation']:.1f}" for spread in (exact, f1))
        yield "Mean and standard deviation: dev EM {}, F1 {}".format(*spreads)


def runs(result: "list[ListedRun]") -> Lines:
    """A row for each run, with a column for each setting in which they differ."""
    defaults: dict[str, object] = {name: declared.default for name, declared in FIELDS.items()}
    values = [{key: _shown(v) for key, v in (defaults | one["settings"]).items()} for one in result]
    keys = dict.fromkeys(key for own in values for key in own)
    differing = [key for key in keys if len({own.get(key) for own in values}) > 1]
    rows = (
        (
            one["run"] + " (default)" * one["default"] + " (unfinished)" * (not one["finished"]),
            *("-" if score is None else score for score in (one["dev_exact_match"], one["dev_f1"])),
            f"{one['seconds']:.0f}",
            (one["graph"] or "-")[:8],
            *(own[key] for key in differing),
        )
        for one, own in zip(result, values, strict=True)
    )
    header = ("run", "dev EM", "dev F1", "seconds", "graph", *differing)
    return table([header, *rows]) if result else iter(["No runs. Start one with `nsqa train`."])


def _shown(value: object) -> str:
    return ",".join(value) if isinstance(value, list | tuple) else str(value)


def exported(result: "Exported") -> Lines:
    """How to use the folder."""
    yield f"Wrote {result['run']}{' and the graph' * result['has_graph']} to {result['folder']}"
    yield f"To ask with it, add --reader {result['folder']}"


def _scores(result: "Scores", sign: str = "") -> str:
    def one(mean: float, interval: list[float] | None) -> str:
        ends = " to ".join(f"{end:{sign}.1f}" for end in interval or ())
        return f"{mean:{sign}.2f}" + (ends and f" (95%: {ends})")

    exact = one(result["exact_match"], result.get("exact_match_interval"))
    return f"EM {exact}, F1 {one(result['f1'], result.get('f1_interval'))}"


def score(result: "Scores") -> Lines:
    """Exact match and F1."""
    yield f"{_scores(result)} on {result['questions']:,} questions"


def links(found: "list[NamedLink]") -> str:
    """The strongest links, on one line."""
    from nsqa.pipelines.features.links import links_in_words

    return links_in_words(found)


def evaluation(result: "Evaluation") -> Lines:
    """Any errors by kind, then the scores."""
    for error in sorted(result.get("errors", ()), key=lambda error: error["kind"]):
        yield f"[{error['kind']}] {error['id']}: {error['question']}"
        yield f"  given: {error['prediction']} | links: {links(error['links_at_prediction'])}"
        yield f"  right: {' / '.join(error['answers'])} | links: {links(error['links_at_answer'])}"
    for change in (*result.get("fixed", ()), *result.get("broke", ())):
        title = "fixed" if change["is_fixed"] else "broke"
        yield f"[{title}] {change['id']}: {change['question']}"
        yield f"  given: {change['prediction']} | before: {change['compared_prediction']}"
        yield f"  right: {' / '.join(change['answers'])}"
    if "fixed" in result:
        yield f"Fixed: {len(result['fixed']):,}; broke: {len(result['broke']):,}"
    yield from (
        f"{name or '(none)'}: {next(score(own))}" for name, own in result.get("groups", {}).items()
    )
    if "errors" in result:
        yield f"Errors: {counted(result['error_kinds']) or 'none'}"
    yield f"{result['run']} on {result['dataset']}/{result['split']}: {next(score(result))}"
    if other := result.get("compared"):
        yield f"{other['run']}: {_scores(other)}"
        yield f"{result['run']} minus {other['run']}: {_scores(result['difference'], '+')}"


def reproduction(result: "Results") -> Lines:
    """The grid's tables."""
    from nsqa.pipelines.reproduction.results import markdown

    yield from markdown(result)
    yield f"results.md, results.json and results.png are in {result['folder']}"


def retrained(result: "Retrained") -> Lines:
    """The run, and how to use the reader that was made from it."""
    yield from run(result["run"])
    yield f"To ask with it, add --reader {result['folder']}"


def demo(result: "Demo") -> Lines:
    """The demo's score, and each of its answers."""
    yield f"Held-out abstracts: {next(score(result))}"
    for answer in result["answers"]:
        yield f"\nQ: {answer['question']}\nA: {answer['answer']}   (expected: {answer['expected']})"
        yield f"   Links: {links(answer['links'])}"
