import csv
import json
import os
import shutil
import subprocess
import sys
from itertools import combinations

import pytest
from helpers import pdf_of, sample_rows, written
from hypothesis import given
from hypothesis import strategies as st

from nsqa import Papers
from nsqa.pipelines.asking import papers
from nsqa.pipelines.asking.search import Search
from nsqa.pipelines.documents import pdf
from nsqa.pipelines.documents.library import PASSAGE, Document

BEES, TRAINS = dict.fromkeys(row["context"] for row in sample_rows("test"))
QUESTION, RUN = "What lowers winter losses?", ("--run", "run-001")


@pytest.fixture
def folder(tmp_path):
    written(
        tmp_path / "papers/bees.pdf", pdf_of(["A cover page"], BEES.replace(". ", ".|").split("|"))
    )
    written(tmp_path / "papers/sub/trains.MD", f"# Trains\r\n\r\n{TRAINS}\r\n")
    return tmp_path / "papers"


def test_an_answer_has_its_place(trained, folder):
    result = trained("ask", QUESTION, folder, *RUN)
    assert "[[Early treatment]] reduces winter losses." in result.stdout
    assert "bees.pdf, page 2" in result.stdout and "Reader: run-001" in result.stderr
    (answer,) = Papers(folder, home=trained.home, run="run-001").ask("What do thin layers enhance?")
    text = (folder / "sub/trains.MD").read_bytes().decode()
    assert text[answer["start"] : answer["end"]] == answer["answer"] == "sound absorption"
    assert answer["sentence"] == "Thin layers improve sound absorption."


def test_top_answers_do_not_overlap(trained):
    found = trained.json(
        "ask", QUESTION, "-", *RUN, "--top", 4, "--min-score", 0, input=" " * 2000 + BEES
    )
    assert len(found) == 4 and found == sorted(found, key=lambda answer: -answer["score"])
    assert all(a["end"] <= b["start"] or b["end"] <= a["start"] for a, b in combinations(found, 2))


def test_nothing_fits(trained, folder):
    assert "Nothing" in trained("ask", "Who painted Venetian frescoes?", folder, *RUN).stdout


def test_unreadable_files_are_named_and_the_rest_is_read(trained, folder):
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"
    locked = pdf_of(["Secret"]).replace(b"/Root", f"{lock} /Root".encode())
    bad = {"scanned.pdf": pdf_of([]), "encrypted.pdf": locked, "damaged.pdf": b"%PDF-1.4 x"}
    for name, content in (bad | {"empty.txt": "\n", "UTF-8.txt": b"caf\xe9"}).items():
        written(folder / name, content)
    result = trained("ask", QUESTION, folder, *RUN)
    assert "Early treatment" in result.stdout
    skipped = [line for line in result.stderr.splitlines() if line.startswith("Skipped")]
    assert len(skipped) == 5
    for line in skipped:
        path, cause = line.split(": ", 1)
        assert path.rpartition("/")[2].partition(".")[0] in cause


def test_parsed_text_is_cached_by_content(trained, folder, monkeypatch):
    trained("ask", QUESTION, folder, *RUN)
    monkeypatch.delattr(pdf, "pdf_text")
    moved = (folder / "bees.pdf").rename(folder / "moved.pdf")
    assert trained.json("ask", QUESTION, folder, *RUN)[0]["source"] == str(moved)


def test_explain(trained, folder, tmp_path):
    output = trained("ask", QUESTION, folder, *RUN, "--heatmap", tmp_path / "map.png").stdout
    assert "reduces -synonym-> lowers" in output and "related -> aligned, on 3 pairs" in output
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "questions",
    ["{}\r\n\r\n=Who painted, and why?", 'Id;Question\n1;{}\n2;"=Who painted, and why?"'],
)
def test_a_survey_has_a_row_for_each_paper_and_question(trained, folder, tmp_path, questions):
    written(folder / "damaged.pdf", "?")
    ask = (
        "ask",
        "--questions",
        written(tmp_path / "q.txt", questions.format(QUESTION)),
        folder,
        *RUN,
    )
    rows = list(csv.DictReader(trained(*ask, "--output", tmp_path / "t.jsonl").stdout.splitlines()))
    assert [row["question"] for row in rows] == [QUESTION, "'=Who painted, and why?"] * 3
    assert [row["answer"] for row in rows] == ["Early treatment", *[""] * 5]
    assert "damaged" in rows[2]["note"] and rows[4]["note"] == "nothing fits"
    assert json.loads((tmp_path / "t.jsonl").read_text().splitlines()[0])["page"] == 2


def test_a_newcomer_gets_the_pretrained_reader(nsqa, folder, tiny_bert, monkeypatch):
    monkeypatch.setattr(papers, "PRETRAINED", [str(folder / "no/such/model"), str(tiny_bert)])
    (answer,) = nsqa.json("ask", QUESTION, folder, "--min-score", 0)
    assert answer["reader"] == str(tiny_bert) and answer["answer"] in answer["sentence"]
    assert "Shorten it" in nsqa.fails("ask", "why " * 100, folder)


def test_a_downloaded_model_is_not_looked_up(nsqa, folder, tiny_bert, mirror, tmp_path):
    model, revision = tmp_path / "hub/models--some--reader", "0" * 40
    shutil.copytree(tiny_bert, model / "snapshots" / revision)
    written(model / "refs/main", revision)
    hub = {"HF_HUB_CACHE": str(model.parent), "HF_ENDPOINT": os.environ["NSQA_MIRROR"]}
    command = ("--home", nsqa.home, "ask", QUESTION, folder, "--reader", "some/reader")
    subprocess.run([sys.executable, "-m", "nsqa", *command], env=os.environ | hub, check=True)
    assert not [path for path in mirror.requests if "reader" in path]


@pytest.mark.parametrize(
    ("file", "cause"), [("model.safetensors", "damaged"), ("tokenizer.json", "vocabulary")]
)
def test_half_a_model_is_refused(nsqa, folder, tiny_bert, tmp_path, file, cause):
    model = shutil.copytree(tiny_bert, tmp_path / "model")
    (model / file).unlink()
    if cause == "damaged":
        written(model / file, (tiny_bert / file).read_bytes()[:2000])
    assert cause in nsqa.fails("ask", QUESTION, folder, "--reader", model)


def test_a_survey_goes_on_past_a_question_that_is_too_long(trained, folder, tmp_path):
    questions = written(tmp_path / "q.txt", f"{QUESTION}\n{'why ' * 600}\n")
    rows = trained.json("ask", "--questions", questions, folder, *RUN)
    assert rows[0]["answer"] == "Early treatment" and "Shorten it" in rows[1]["note"]
    assert len(rows) == 4
    written(questions, "why " * 600)
    assert "Shorten it" in trained.fails("ask", "--questions", questions, folder, *RUN)


def test_without_transformers(trained, nsqa, folder):
    code = "import sys; sys.modules['transformers'] = None; from nsqa.cli import main; main()"
    newcomer, owner = (
        subprocess.run(
            [sys.executable, "-c", code, "--home", home, "ask", QUESTION, folder],
            capture_output=True,
            text=True,
        )
        for home in (nsqa.home, trained.home)
    )
    assert newcomer.returncode == 1 and newcomer.stderr.count("\n") == 1
    assert "nsqa[transformers]" in newcomer.stderr
    assert "Early treatment" in owner.stdout


def test_the_graph_widens_the_search(sample):
    matcher = sample.workspace.matcher()
    scores = Search(["slow boat", "fast car", "quick bus"], matcher).scores(
        matcher.analyse("quick?")
    )
    assert 0 == scores[0] < scores[1] < scores[2]


@given(
    st.lists(st.sampled_from(["Word", "x" * 900, "y" * 90, ". ", " ", "\n\n", "\f"]), max_size=60)
)
def test_passages_are_short_and_skip_no_text(parts):
    text = "Start" + "".join(parts)
    passages = Document.of("text", text).passages
    covered = {at for start, end in passages for at in range(start, end)}
    assert all(at in covered for at, character in enumerate(text) if not character.isspace())
    assert all(len(text[start:end].strip()) <= PASSAGE for start, end in passages)


def test_words_broken_across_lines():
    lines = [
        "We give the whole cor-",
        "pus as very machine-",
        "readable text to non-",
        "English users.",
    ]
    assert pdf.pdf_text(pdf_of([*lines, "7"])) == (
        "We give the whole corpus as very machine-readable text to non-English users."
    )


def test_a_real_two_column_paper(shared):
    text = pdf.pdf_text((shared / "papers/s2orc.pdf").read_bytes())
    assert "The corpus consists of rich metadata, paper abstracts, resolved bibliographic" in text
    assert "annotated with automatically-detected inline mentions of citations, figures" in text


@pytest.mark.parametrize("number", [[], ["1"]])
def test_a_word_broken_between_pages_is_whole(number):
    pages = pdf_of(["We built a cor-", *number], ["pus. It is large."])
    assert pdf.pdf_text(pages) == "We built a corpus.\fIt is large."
