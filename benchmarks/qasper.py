"""`ask` on QASPER's PDFs, with and without the graph and the rules, in a workspace with a graph.

python benchmarks/qasper.py evidence FOLDER      how often the evidence is read, and words link
python benchmarks/qasper.py answers FOLDER WAY OUT.jsonl [PAPERS]   WAY: full, no-rules, no-graph
python benchmarks/qasper.py compare FOLDER FIRST.jsonl OTHER.jsonl...   F1 and paired intervals
python benchmarks/qasper.py speed FOLDER PAPERS   a further question, against reading every window

FOLDER holds pdf/NAME.pdf and papers-questions.jsonl, whose lines have an id, a paper, a question,
its answers as texts and its evidence paragraphs.
"""

import json
import sys
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import torch
from measure import timed

from nsqa import Matcher, Workspace
from nsqa.kg.links import SAME
from nsqa.model.devices import has_bfloat16
from nsqa.model.readers.lengths import answer_words
from nsqa.model.readers.transformer.hub import load_encoder
from nsqa.pipelines.asking.answers import PASSAGES, Answerer
from nsqa.pipelines.asking.paper_index import PaperIndex
from nsqa.pipelines.asking.ranker import ranker_of
from nsqa.pipelines.datasets.placeholders import without_placeholders
from nsqa.pipelines.documents.library import read_library
from nsqa.pipelines.evaluation.scores import score_answer, with_intervals
from nsqa.pipelines.readers.choice import TINY_ROBERTA, choose_reader
from nsqa.pipelines.readers.folders import OWN


def rows(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").split("\n") if line]


def papers(folder, count=None):
    """Each paper with its questions."""
    questions = sorted(rows(Path(folder, "papers-questions.jsonl")), key=lambda q: q["paper"])
    groups = [(name, list(asked)) for name, asked in groupby(questions, lambda q: q["paper"])]
    for name, asked in groups[: count and int(count)]:
        yield read_library([Path(folder, f"pdf/{name}.pdf")], Workspace().cache).papers[0], asked


def index_of(paper, matcher, learns):
    index = PaperIndex(paper, matcher)
    if not learns:
        index.matcher = matcher
    return index


def word_pairs(text):
    return set(pairwise(answer_words(without_placeholders(text))))


def evidence(folder):
    graph, ranker = Workspace().matcher(), ranker_of(OWN)
    ways = {"no graph": (Matcher(), False), "graph": (graph, False), "and learnt": (graph, True)}
    ranks, linked = {}, {name: [] for name in ways}
    for paper, asked in papers(folder):
        texts = [paper.document.text[p.start : p.end] for p in paper.passages]
        pairs = list(map(word_pairs, texts))
        for name, way in ways.items():
            index = index_of(paper, *way)
            for question in (question for question in asked if question["evidence"]):
                golds = list(map(word_pairs, question["evidence"]))
                holds = np.array(
                    [any(2 * len(p & g) > min(len(p), len(g)) for g in golds) for p in pairs]
                )
                ranking = index.rank(question["question"], ranker)
                for by, scores in (("BM25", ranking.search), ("ranker", ranking.odds)):
                    order = holds[np.argsort(-scores, stable=True)]
                    ranks.setdefault((name, by), []).append(
                        order.argmax() if order.any() else np.inf
                    )
                answers = [a for a in question["answers"] if a not in ("Yes", "No", "Unanswerable")]
                if answers:
                    gold = index.matcher.analyse(without_placeholders(". ".join(answers)))
                    codes = {link.code for link in index.matcher.link(gold, [ranking.question])[0]}
                    linked[name].append((bool(codes), bool(codes - {SAME})))
    for (name, by), found in ranks.items():
        shares = (f"top {k}: {np.mean(np.array(found) < k):.1%}" for k in (1, 4, PASSAGES))
        print(f"{name}, {by}, {len(found)} questions:", *shares)
    for name, found in linked.items():
        print(
            "{}, {} answers: {:.1%} linked, {:.1%} by another word".format(
                name, len(found), *np.mean(found, 0)
            )
        )


def answers(folder, way, out, count=None):
    reader = choose_reader(Workspace())
    matcher = Matcher() if way == "no-graph" else Workspace().matcher()
    if way == "no-rules":
        reader.rules.rules = [rule._replace(rho=0) for rule in reader.rules.rules]
    with Path(out).open("w") as file:
        for paper, asked in papers(folder, count):
            answerer = Answerer([paper], matcher, reader)
            answerer.papers = [index_of(paper, matcher, way != "no-graph")]
            for question in asked:
                best = next(iter(answerer.ask(question["question"])), {})
                print(json.dumps({"id": question["id"], **best}), file=file, flush=True)


def compare(folder, *files):
    """On the questions that all the files have. Papers are resampled whole."""
    given = [{row["id"]: row.get("answer", "Unanswerable") for row in rows(f)} for f in files]
    questions = rows(Path(folder, "papers-questions.jsonl"))
    questions = [q for q in questions if all(q["id"] in answers for answers in given)]
    golds = [list(map(without_placeholders, q["answers"])) for q in questions]
    scores = [
        np.array([score_answer(answers[q["id"]], g) for q, g in zip(questions, golds, strict=True)])
        for answers in given
    ]
    for file, own in zip(files, scores, strict=True):
        alone, gain = (
            with_intervals(s, [q["paper"] for q in questions]) for s in (own, own - scores[0])
        )
        figures = (alone["f1"], *alone["f1_interval"], gain["f1"], *gain["f1_interval"])
        print(
            file,
            len(own),
            "F1 {:.1f} ({:.1f} to {:.1f}), {:+.1f} ({:+.1f} to {:+.1f})".format(*figures),
        )


@torch.inference_mode()
def every_window(encoder, question, text):
    """The model's logits for all of a text, in the windows of Hugging Face's pipeline."""
    cut = {"truncation": "only_second", "max_length": 384, "stride": 128, "padding": True}
    pieces = encoder.tokenizer(question, text, return_overflowing_tokens=True, **cut)
    inputs = (torch.tensor(pieces[name]).split(4) for name in ("input_ids", "attention_mask"))
    return [encoder.model(*batch) for batch in zip(*inputs, strict=True)]


def speed(folder, count):
    reader, matcher, seconds = choose_reader(Workspace(), device="cpu"), Workspace().matcher(), []
    base = load_encoder(TINY_ROBERTA, None)
    base.model.to(torch.bfloat16 if has_bfloat16(torch.device("cpu")) else None)
    for paper, asked in papers(folder, count):
        answerer, question = Answerer([paper], matcher, reader), asked[0]["question"]
        answerer.ask("What is the task?")
        ours = timed(answerer.ask, question)[0]
        seconds.append((ours, timed(every_window, base, question, paper.document.text)[0]))
    ours, theirs = np.mean(seconds, 0)
    print(f"nsqa {ours:.2f} s, every window {theirs:.2f} s: {theirs / ours:.1f} x")


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (evidence, answers, compare, speed)}
    tasks[sys.argv[1]](*sys.argv[2:])
