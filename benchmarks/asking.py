"""`ask` on whole documents, each a SQuAD article joined into one text, in a workspace with a graph.

python benchmarks/asking.py fit SQUAD_TRAIN.json COUNT [READER]   the score's weights and threshold
python benchmarks/asking.py refusals SQUAD_DEV.json COUNT [READER]   right and wrong papers
python benchmarks/asking.py joined QUESTIONS COUNT [READER]   any file, its contexts as one text
python benchmarks/asking.py windows SQUAD_DEV.json COUNT      against reading every window
python benchmarks/asking.py recall REWORDED.json DATASET      what widening the question adds

READER is a run, or a model's name with its publisher.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from measure import timed
from scipy.optimize import minimize

from nsqa import Matcher, Workspace
from nsqa.pipelines.asking.answers import PASSAGES, Answerer, example_of
from nsqa.pipelines.asking.calibration import TINY_ROBERTA, calibration_of
from nsqa.pipelines.asking.search import Search
from nsqa.pipelines.datasets.formats import read_questions
from nsqa.pipelines.documents.library import Document
from nsqa.pipelines.evaluation.scores import score_answer
from nsqa.pipelines.readers.loading import named_reader

REFUSED = 0.75  # of questions put to the wrong paper; more would cost people's own wordings dearly


def sample(file, count):
    """Questions, each with its gold answers, its article and another article."""
    articles = [article["paragraphs"] for article in json.loads(Path(file).read_bytes())["data"]]
    texts = ["\n\n".join(paragraph["context"] for paragraph in article) for article in articles]
    questions = [
        (qa["question"], [answer["text"] for answer in qa["answers"]], texts[n], texts[n - 7])
        for n, article in enumerate(articles)
        for paragraph in article
        for qa in paragraph["qas"]
    ]
    return random.Random(0).sample(questions, int(count))


def tools(reader=TINY_ROBERTA):
    workspace = Workspace()
    run, model = (None, reader) if "/" in reader else (reader, None)
    return workspace.matcher(), named_reader(workspace, run, model)


def answerer(text, matcher, reader):
    return Answerer([Document.of("article", text)], matcher, reader)


def fit(file, count, name=TINY_ROBERTA):
    matcher, reader = tools(name)
    names = calibration_of(reader.name).weights
    clues, f1 = [], []  # [question, right or wrong paper, passage]
    for question, golds, *texts in sample(file, count):
        for text in texts:
            paper, asked = answerer(text, matcher, reader), matcher.analyse(question)
            candidates = paper.candidates(asked, paper.search.scores(asked), PASSAGES)
            for found in (candidates * 2)[: PASSAGES + 1]:  # as many if the opening ranks high
                clues.append([found.clues[name] for name in names])
                f1.append(score_answer(text[slice(*found.offsets)], golds)[1] * (text is texts[0]))
    clues, f1 = np.array(clues), np.array(f1)
    weights = minimize(
        lambda w: (np.logaddexp(0, clues @ w) - (f1 >= 0.5) * (clues @ w)).mean(),
        np.zeros(len(names)),
    ).x
    scores, f1 = (a.reshape(-1, 2, PASSAGES + 1) for a in (1 / (1 + np.exp(-clues @ weights)), f1))
    best_f1 = np.take_along_axis(f1, scores.argmax(2, keepdims=True), 2)[:, 0, 0]
    threshold = np.quantile(scores.max(2)[:, 1], REFUSED)
    print(dict(zip(names, weights.round(2).tolist(), strict=True)), f"threshold {threshold:.3f}")
    print(
        f"F1 {100 * best_f1.mean():.1f}; refused, right and wrong paper:",
        (scores.max(2) < threshold).mean(0),
    )


def refusals(file, count, name=TINY_ROBERTA):
    loaded, results = tools(name), []
    for question, golds, *texts in sample(file, count):
        right, wrong = (answerer(text, *loaded).ask(question) for text in texts)
        results.append(
            (score_answer(right[0]["answer"] if right else "", golds)[1], not right, not wrong)
        )
    print(
        "F1 {:.1f}; refused: right paper {:.1f}%, wrong paper {:.1f}%".format(
            *100 * np.mean(results, 0)
        )
    )


def joined(file, count, name=TINY_ROBERTA):
    questions = list(read_questions(Path(file)))
    paper = answerer("\n\n".join(dict.fromkeys(q.context for q in questions)), *tools(name))
    results = []
    for _, _, question, golds in random.Random(0).sample(questions, int(count)):
        answer = "".join(found["answer"] for found in paper.ask(question))
        results.append((score_answer(answer, [gold.text for gold in golds])[1], not answer))
    print("F1 {:.1f}; refused {:.1f}%".format(*100 * np.mean(results, 0)))


def windows(file, count):
    """Cutting and indexing the article counts in our time, for every question."""
    matcher, reader = tools()

    def ours(question, text):
        return "".join(found["answer"] for found in answerer(text, matcher, reader).ask(question))

    def every_window(question, text):
        whole = example_of(matcher.analyse(text), matcher.analyse(question), [])
        return text[slice(*reader.answers([whole])[0])]

    results = []
    for question, golds, text, _ in sample(file, count):
        tries = (timed(method, question, text) for method in (ours, every_window))
        results.append(
            [(seconds, 100 * score_answer(answer, golds)[1]) for seconds, answer in tries]
        )
    (our_time, our_f1), (time, f1) = np.mean(results, 0)
    print(f"ask {our_time:.2f} s, F1 {our_f1:.1f}; every window {time:.2f} s, F1 {f1:.1f}")
    print(f"{time / our_time:.1f} x")


def recall(file, dataset):
    workspace = Workspace()
    tables = (
        pq.read_table(workspace.split_file(dataset, split)) for split in ("train", "dev", "test")
    )
    texts = sorted({text for table in tables for text in table["context"].to_pylist()})
    documents = [Document.of("", text) for text in texts]
    passages = [(document.text, *span) for document in documents for span in document.passages]
    for name, matcher in {"own words": Matcher(), "widened": workspace.matcher()}.items():
        search, ranks = Search([p for d in documents for p in d.lemmas], matcher), []
        for _, context, question, answers in read_questions(Path(file)):
            holds = np.array([t == context and a <= answers[0].start < b for t, a, b in passages])
            order = np.argsort(-search.scores(matcher.analyse(question)), kind="stable")
            ranks.append(np.append(holds[order], True).argmax())
        shares = (f"top {k}: {np.mean(np.array(ranks) < k):.1%}" for k in (1, PASSAGES, 10))
        print(f"{name}, {len(passages):,} passages of {len(texts)} abstracts:", *shares)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (fit, refusals, joined, windows, recall)}
    tasks[sys.argv[1]](*sys.argv[2:])
