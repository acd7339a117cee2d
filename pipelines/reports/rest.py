"""What each command prints without --json."""

from typing import Any

from nsqa.pipelines.reports.graph import graph
from nsqa.pipelines.reports.layout import Lines, table
from nsqa.pipelines.terminal import counted

IDS_SHOWN = 3
LINKS_SHOWN = 8

Result = dict[str, Any]


def splits(result: Result) -> Lines:
    for split, about in result.items():
        yield f"{split}: {about['questions']:,} questions"
        for title, reasons in (("left out", about["left_out"]), ("kept", about["remarks"])):
            for reason, ids in reasons.items():
                more = ", ...; --json lists all" if len(ids) > IDS_SHOWN else ""
                yield f"  {title}, {reason}: {len(ids):,} ({', '.join(ids[:IDS_SHOWN])}{more})"


def vectors(result: Result) -> Lines:
    yield f"{result['words']:,} word vectors of size {result['size']}, from {result['source']}"


def fetched(result: Result) -> Lines:
    return (graph if "edges" in result else vectors if "words" in result else splits)(result)


def contents(result: Result) -> Lines:
    yield f"Workspace: {result['home']}"
    yield f"Graph: {next(graph(result['graph'])) if result['graph'] else 'none'}"
    yield f"Vectors: {next(vectors(result['vectors'])) if result['vectors'] else 'none'}"
    yield "Data:" if result["splits"] else "Data: none"
    yield from table(
        ("", s["dataset"], s["split"], f"{s['questions']:,} questions", f"shards: {s['shards']}")
        for s in result["splits"]
    )
    yield "Runs:" if result["runs"] else "Runs: none"
    for entry in result["runs"]:
        marks = ", default" * entry["default"] + ", unfinished" * (not entry["finished"])
        yield f"  {next(run(entry))}{marks}"


def shards(result: Result) -> Lines:
    variants = f", each in {result['variants']} variants too" if result["variants"] else ""
    yield f"{result['dataset']}/{result['split']}: {result['questions']:,} questions{variants}"
    if result["left_out"]:
        yield f"Left out: {counted(result['left_out'])}"
    links = result["links_per_question"].items()
    yield "Links per question: " + ", ".join(f"{name} {count:.2f}" for name, count in links)
    yield f"Commonest question words with no link: {counted(result['unlinked_words']) or 'none'}"


def run(result: Result) -> Lines:
    best = result["dev_f1"] is not None and (
        f", dev EM {result['dev_exact_match']:.1f}, F1 {result['dev_f1']:.1f} "
        f"at epoch {result['best_epoch']}"
    )
    yield f"{result['run']}: {result['epochs']} epoch{'s' * (result['epochs'] != 1)}{best or ''}"
    yield f"Weights, settings and learning curve: {result['folder']}"


def _scores(result: Result, sign: str = "") -> str:
    def one(title: str, key: str) -> str:
        low, high = result.get(f"{key}_interval", (None, None))
        interval = "" if low is None else f" (95%: {low:{sign}.1f} to {high:{sign}.1f})"
        return f"{title} {result[key]:{sign}.2f}{interval}"

    return f"{one('EM', 'exact_match')}, {one('F1', 'f1')}"


def score(result: Result) -> Lines:
    yield f"{_scores(result)} on {result['questions']:,} questions"


def links(found: list[Result]) -> str:
    named = [f"{link['context']} -{link['relation']}-> {link['question']}" for link in found]
    more = f", and {len(named) - LINKS_SHOWN} weaker" if len(named) > LINKS_SHOWN else ""
    return ", ".join(named[:LINKS_SHOWN]) + more or "none"


def evaluation(result: Result) -> Lines:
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


def reproduction(result: Result) -> Lines:
    from nsqa.pipelines.reproduction.results import markdown

    yield from markdown(result)
    yield f"results.md, results.json and results.png are in {result['folder']}"


def demo(result: Result) -> Lines:
    yield f"Held-out abstracts: {next(score(result))}"
    for answer in result["answers"]:
        yield f"\nQ: {answer['question']}\nA: {answer['answer']}   (expected: {answer['expected']})"
        yield f"   Links: {links(answer['links'])}"


def answers(result: list[Result]) -> Lines:
    if not result:
        yield "Nothing in the text fits the question. --min-score 0 shows the best guess."
    elif "note" in result[0]:
        from nsqa.pipelines.asking.survey import as_csv

        yield as_csv(result).rstrip("\n")
    else:
        for number, answer in enumerate(result, 1):
            yield from _answer(number, answer)


def _answer(number: int, answer: Result) -> Lines:
    start, end = (answer[key] - answer["sentence_start"] for key in ("start", "end"))
    sentence, text = answer["sentence"], answer["answer"]
    yield f"{number}. {' '.join(text.split())}  (score {answer['score']:.2f})"
    yield "   {source}, page {page}, characters {start}-{end}".format_map(answer)
    yield "   " + " ".join(f"{sentence[:start]}[[{text}]]{sentence[end:]}".split())
    if about := answer.get("explanation"):
        yield f"   Links: {links(about['links'])}"
        for rule in about["rules"]:
            yield f"   Rule: {rule['rule']}" + (
                f", on {rule['pairs']} pairs" if "pairs" in rule else ""
            )
        if not about["rules"]:
            yield "   This reader has no rules: the links chose the passage and count in the score."
