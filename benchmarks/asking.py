"""`ask` on other fields' texts, each a SQuAD article joined into one, in a workspace with a graph.

python benchmarks/asking.py refusals SQUAD_DEV.json COUNT [READER]   right and wrong papers
python benchmarks/asking.py joined QUESTIONS COUNT [READER]   any file, its contexts as one text
python benchmarks/asking.py recall REWORDED.json DATASET      what widening the question adds
python benchmarks/asking.py fit SQUAD_TRAIN.json COUNT READER   the score of another reader

READER is a run, or a model's name with its publisher.
"""

import json
import random
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy.optimize import minimize

from nsqa import Workspace
from nsqa.pipelines.asking.answers import Answerer
from nsqa.pipelines.asking.calibration import calibration_of
from nsqa.pipelines.asking.candidates import read_passages
from nsqa.pipelines.asking.search import Search
from nsqa.pipelines.datasets.formats import read_questions
from nsqa.pipelines.documents.library import Paper, text_paper
from nsqa.pipelines.documents.passages import cut_passages
from nsqa.pipelines.evaluation.scores import score_answer
from nsqa.pipelines.readers.choice import choose_reader

READ = 5  # passages, when fitting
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


@cache
def tools(reader):
    run, model = (None, reader) if "/" in (reader or "") else (reader, None)
    return Workspace().matcher(), choose_reader(Workspace(), run, model)


@cache
def answerer(text, reader):
    document = text_paper(text, "article.txt")
    return Answerer([Paper(document, cut_passages(document))], *tools(reader))


def answer(text, question, reader):
    return "".join(found["answer"] for found in answerer(text, reader).ask(question))


def refusals(file, count, reader=None):
    results = []
    for question, golds, *texts in sample(file, count):
        right, wrong = (answer(text, question, reader) for text in texts)
        results.append((score_answer(right, golds)[1], not right, not wrong))
    f1, right, wrong = 100 * np.mean(results, 0)
    print(f"F1 {f1:.1f}; refused: right paper {right:.1f}%, wrong paper {wrong:.1f}%")


def joined(file, count, reader=None):
    questions, results = list(read_questions(Path(file))), []
    text = "\n\n".join(dict.fromkeys(asked.context for asked in questions))
    for asked in random.Random(0).sample(questions, int(count)):
        given = answer(text, asked.question, reader)
        results.append((score_answer(given, [gold.text for gold in asked.answers])[1], not given))
    print("F1 {:.1f}; refused {:.1f}%".format(*100 * np.mean(results, 0)))


def recall(file, dataset):
    workspace, splits = Workspace(), ("train", "dev", "test")
    tables = (pq.read_table(workspace.split_file(dataset, split)) for split in splits)
    texts = sorted({text for table in tables for text in table["context"].to_pylist()})
    passages = [(text, p) for text in texts for p in cut_passages(text_paper(text, "a.txt"))]
    search, matcher = Search([p.lemmas.split() for _, p in passages]), workspace.matcher()
    ranks = []
    for asked in read_questions(Path(file)):
        start = asked.answers[0].start
        holds = np.array([t == asked.context and p.start <= start < p.end for t, p in passages])
        orders = np.argsort(
            -search.hits(matcher.analyse(asked.question), matcher).scores, stable=True
        )
        ranks.append([np.append(holds[order], True).argmax() for order in orders])
    for name, column in zip(("own words", "widened"), np.transpose(ranks), strict=True):
        shares = (f"top {k}: {np.mean(column < k):.1%}" for k in (1, 4, 10))
        print(f"{name}, {len(passages):,} passages of {len(texts)} abstracts:", *shares)


def fit(file, count, reader):
    names = calibration_of(tools(reader)[1].name)["weights"]
    signals, f1 = [], []  # [question, right or wrong paper, passage]
    for question, golds, *texts in sample(file, count):
        for text in texts:
            paper = answerer(text, reader)
            for found in read_passages(paper.reader, paper.pick(question, READ)):
                signals.append([getattr(found.signals, name) for name in names])
                f1.append(score_answer(text[slice(*found.extent)], golds)[1] * (text is texts[0]))
    signals, is_right = np.array(signals), np.array(f1) >= 0.5
    weights = minimize(
        lambda w: (np.logaddexp(0, signals @ w) - is_right * (signals @ w)).mean(),
        np.zeros(len(names)),
    ).x
    best = (1 / (1 + np.exp(-signals @ weights))).reshape(-1, 2, READ).max(2)
    threshold = np.quantile(best[:, 1], REFUSED)
    print(dict(zip(names, weights.round(2).tolist(), strict=True)), f"threshold {threshold:.3f}")


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (refusals, joined, recall, fit)}
    tasks[sys.argv[1]](*sys.argv[2:])
