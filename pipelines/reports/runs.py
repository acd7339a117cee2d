"""Reports on runs and their scores."""

from typing import TYPE_CHECKING

from nsqa.pipelines.reports.layout import Lines
from nsqa.pipelines.terminal import counted
from nsqa.pipelines.workspace.runs import RunSummary

if TYPE_CHECKING:
    from nsqa.pipelines.demo import Demo
    from nsqa.pipelines.evaluation.evaluate import Evaluation
    from nsqa.pipelines.evaluation.scores import Scores
    from nsqa.pipelines.features.links import NamedLink
    from nsqa.pipelines.reproduction.results import Results
    from nsqa.pipelines.reproduction.retrain import Retrained

LINKS_SHOWN = 8


def run(result: RunSummary) -> Lines:
    """The run's best epoch, and its folder."""
    best = result["dev_f1"] is not None and (
        f", dev EM {result['dev_exact_match']:.1f}, F1 {result['dev_f1']:.1f} "
        f"at epoch {result['best_epoch']}"
    )
    yield f"{result['run']}: {result['epochs']} epoch{'s' * (result['epochs'] != 1)}{best or ''}"
    yield f"Weights, settings and learning curve: {result['folder']}"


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
    named = [f"{link['context']} -{link['relation']}-> {link['question']}" for link in found]
    more = f", and {len(named) - LINKS_SHOWN} weaker" if len(named) > LINKS_SHOWN else ""
    return ", ".join(named[:LINKS_SHOWN]) + more or "none"


def evaluation(result: "Evaluation") -> Lines:
    """Any errors by kind, then the scores."""
    for error in sorted(result.get("errors", ()), key=lambda error: error["kind"]):
        yield f"[{error['kind']}] {error['id']}: {error['question']}"
        yield f"  given: {error['prediction']} | links: {links(error['links_at_prediction'])}"
        yield f"  right: {' / '.join(error['answers'])} | links: {links(error['links_at_answer'])}"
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
