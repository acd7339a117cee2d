"""Reports on answers and surveys."""

from typing import TYPE_CHECKING, Any

from nsqa.pipelines.reports.graph import reason
from nsqa.pipelines.reports.layout import Lines
from nsqa.pipelines.reports.runs import links

if TYPE_CHECKING:
    from nsqa.pipelines.asking.records import Answer

REASONS_SHOWN = 4


def answers(result: list[Any]) -> Lines:
    """Each answer in its sentence."""
    if not result:
        yield "Nothing in the text fits the question. --min-score 0 shows the best guess."
    else:
        for number, answer in enumerate(result, 1):
            yield from _answer(number, answer)


def _answer(number: int, answer: "Answer") -> Lines:
    section = answer["section"] and f", {answer['section']}"
    yield f"{number}. {' '.join(answer['answer'].split())}  (score {answer['score']:.2f})"
    yield "   {source}, page {page}, characters {start}-{end}".format_map(answer) + section
    yield f"   {_marked(answer)}"
    if about := answer.get("explanation"):
        yield f"   Links: {links(about['links'])}"
        edges = sorted((p for p in about["pairs"] if p["why"]["steps"]), key=lambda p: -p["weight"])
        yield from (
            f"   Why: {why}" for why in [*dict.fromkeys(map(reason, edges))][:REASONS_SHOWN]
        )
        for rule in about["rules"]:
            pairs = f", on {rule['pairs']} pairs" if "pairs" in rule else ""
            yield f"   Rule: {rule['rule']}{pairs}"
        if not about["rules"]:
            yield "   This reader has no rules: the links chose the passage and count in the score."


def _marked(answer: "Answer") -> str:
    """The sentence, with the answer or each of its items in double brackets."""
    sentence, offset = answer["sentence"], answer["sentence_start"]
    items = [(item["start"], item["end"]) for item in answer.get("items", ())]
    for first, last in reversed(items or [(answer["start"], answer["end"])]):
        start, end = first - offset, last - offset
        sentence = f"{sentence[:start]}[[{sentence[start:end]}]]{sentence[end:]}"
    return " ".join(sentence.split())
