import csv
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from itertools import combinations

import pytest
from helpers import pdf_of, run_process, sample_rows, written

from nsqa import NsqaError, Papers
from nsqa.model.readers.transformer import hub
from nsqa.pipelines.asking.candidates import is_echo
from nsqa.pipelines.asking.search import Search
from nsqa.pipelines.readers import choice
from nsqa.pipelines.readers.folders import SHIPPED

BEES, TRAINS = dict.fromkeys(row["context"] for row in sample_rows("test"))
QUESTION, RUN = "What lowers winter losses?", ("--run", "run-001")
REAL_DEFAULTS = choice.DEFAULTS  # before any test replaces them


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


def test_a_score_does_not_depend_on_the_other_papers(trained, folder):
    (alone,) = trained.json("ask", QUESTION, folder / "bees.pdf", *RUN)
    written(folder / "more.txt", "Winter losses are losses in winter. " * 40)
    assert alone in trained.json("ask", QUESTION, folder, *RUN, "--top", 9)


def test_a_heading_and_a_papers_own_abbreviation_lead_to_the_passage(trained, tmp_path):
    filler = "".join(f"## Part {n}\n\nNothing else was seen on day {n}.\n\n" for n in range(30))
    text = f"We use a hive scale (HS).\n\n{filler}## Funding\n\nA trust paid.\n\n"
    text += "## End\n\nThe HS broke."
    papers = Papers(written(tmp_path / "a.md", text), home=trained.home, run="run-001")
    assert papers.nearest("Who funded it?")[0]["section"] == "Funding"
    assert "End" in [near["section"] for near in papers.nearest("What of the hive scale?")]


def test_without_an_answer_the_nearest_passages_are_offered_as_such(trained, folder):
    result = trained("ask", QUESTION, folder, *RUN, "--min-score", 1, "--json")
    assert json.loads(result.stdout) == []
    assert "Near, but no answer" in result.stderr and "Early treatment" in result.stderr


def test_nothing_fits(trained, folder):
    assert "Nothing" in trained("ask", "Who painted Venetian frescoes?", folder, *RUN).stdout


def test_unreadable_files_are_named_and_the_rest_is_read(trained, folder):
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"
    locked = pdf_of(["Secret"]).replace(b"/Root", f"{lock} /Root".encode())
    bad = {"scanned.pdf": pdf_of([]), "encrypted.pdf": locked, "damaged.pdf": b"%PDF-1.4 x"}
    for name, content in (bad | {"empty.txt": "\n", "text.txt": b"\0\1\2"}).items():
        written(folder / name, content)
    result = trained("ask", QUESTION, folder, *RUN)
    assert "Early treatment" in result.stdout
    skipped = [line for line in result.stderr.splitlines() if line.startswith("Skipped")]
    assert len(skipped) == 5
    for line in skipped:
        path, cause = line.split(": ", 1)
        assert path.rpartition("/")[2].partition(".")[0] in cause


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
    assert "overwrite" in trained.fails(
        "ask", "--questions", tmp_path / "t.jsonl", folder, "--output", tmp_path / "t.jsonl"
    )
    assert "damaged" in rows[2]["note"] and rows[4]["note"] == "nothing fits"
    assert json.loads((tmp_path / "t.jsonl").read_text().splitlines()[0])["page"] == 2


def test_a_newcomer_gets_the_pretrained_reader(nsqa, folder, tiny_bert, monkeypatch):
    monkeypatch.setattr(choice, "DEFAULTS", [str(folder / "no/such/model"), str(tiny_bert)])
    (answer,) = nsqa.json("ask", QUESTION, folder, "--min-score", 0)
    assert answer["reader"] == str(tiny_bert) and answer["answer"] in answer["sentence"]
    assert "Shorten it" in nsqa.fails("ask", "why " * 100, folder)


@pytest.mark.parametrize("vocabulary", ["tokenizer.json", "vocab.txt"])
def test_a_downloaded_model_is_not_looked_up(nsqa, folder, tiny_bert, mirror, tmp_path, vocabulary):
    model, revision = tmp_path / "hub/models--some--reader", "0" * 40
    files = shutil.copytree(tiny_bert, model / "snapshots" / revision)
    if vocabulary == "vocab.txt":
        pieces = json.loads((files / "tokenizer.json").read_text())["model"]["vocab"]
        written(files / vocabulary, "\n".join(pieces))
        (files / "tokenizer.json").unlink()
    written(model / "refs/main", revision)
    hub = {"HF_HUB_CACHE": str(model.parent), "HF_ENDPOINT": os.environ["NSQA_MIRROR"]}
    command = ("--home", tmp_path, "ask", QUESTION, folder, "--reader", "some/reader")
    result = run_process(*command, **hub)
    assert (result.returncode, result.stderr) == (0, b"Reader: some/reader\n")
    assert not [path for path in mirror.requests if "reader" in path]


def test_a_model_without_safetensors_is_refused_and_not_converted(
    nsqa, folder, tiny_bert, tmp_path, monkeypatch
):
    files = shutil.copytree(tiny_bert, tmp_path / "snapshot")
    (files / "model.safetensors").rename(files / "pytorch_model.bin")
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: files)
    assert "no safetensors" in nsqa.fails("ask", QUESTION, folder, "--reader", "some/reader")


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
    code = "import sys; sys.modules.update(transformers=None, tokenizers=None); import nsqa.cli"
    code += "; nsqa.cli.main()"
    newcomer, owner = (
        subprocess.run(
            [sys.executable, "-c", code, "--home", home, "ask", QUESTION, folder],
            capture_output=True,
            text=True,
        )
        for home in (folder.parent, trained.home)
    )
    assert newcomer.returncode == 1 and newcomer.stderr.count("\n") == 1
    assert "nsqa[transformers]" in newcomer.stderr
    assert "Early treatment" in owner.stdout


def test_the_graph_widens_the_search(sample):
    matcher = sample.workspace.matcher()
    search = Search([["slow", "boat"], ["fast", "car"], ["quick", "bus"]])
    own, scores = search.hits(matcher.analyse("quick?"), matcher).scores
    assert own.nonzero()[0].tolist() == [2]
    assert 0 == scores[0] < scores[1] < scores[2]


def test_without_a_workspace_nothing_is_written_where_it_runs(folder, tiny_bert, tmp_path):
    (here := tmp_path / "here/data").mkdir(parents=True)
    with chdir(here.parent):
        Papers(folder, reader=str(tiny_bert))
    assert not list(here.iterdir())
    assert len(list(tmp_path.glob("user-cache/papers/*.json.gz"))) == 2


def test_file_names_cannot_drive_the_terminal(trained, folder):
    written(folder / "\x1b]0;x\x07bad.pdf", "?")
    result = trained("ask", QUESTION, folder, *RUN)
    assert "bad.pdf" in result.stderr and "\x1b" not in result.output
    assert "\x1b" not in trained.fails("data", "add", "own", folder / "\x1b]0;x\x07bad.pdf")


@pytest.fixture
def real_defaults(monkeypatch):
    try:
        hub.load_tokenizer(choice.TINY_ROBERTA)
    except NsqaError as error:
        pytest.skip(f"needs the model from the hub: {error}")
    monkeypatch.setattr(choice, "DEFAULTS", REAL_DEFAULTS)


def test_the_real_default_reader(real_defaults, tmp_path):
    baselines = (
        "We compare our method with three baselines: LDA (Ba, 2010), SVM (No, 2012) and CRF."
    )
    papers = Papers(written(tmp_path / "bees.txt", f"{BEES}\n\n{baselines}"), home=tmp_path)
    (span,), (listed,) = papers.ask(QUESTION), papers.ask("Which baselines are used?")
    assert (span["answer"], span["kind"], span["reader"]) == ("Early treatment", "span", "nsqa")
    assert [item["text"] for item in listed["items"]] == ["LDA", "SVM", "CRF"]
    (verdict,) = papers.ask("Does the method use thermal cameras?")
    assert verdict["answer"] == "yes" and "thermal cameras" in verdict["sentence"]
    assert papers.ask("Who painted Venetian frescoes?") == papers.ask("Is Venice sinking?") == []


def test_a_heading_is_no_answer_and_what_is_never_mentioned_is_denied(real_defaults, tmp_path):
    text = f"# Bees\n\n## Early treatment lowers winter losses\n\n{BEES}"
    papers = Papers(written(tmp_path / "bees.md", text), home=tmp_path)
    found = papers.ask(QUESTION, top=5, min_score=0)
    body = text.index(BEES)
    assert found[0]["answer"] == "Early treatment"
    assert not any(text.index("Early") <= answer["start"] < body for answer in found)
    assert papers.ask("Does the method use lasers?", min_score=0)[0]["answer"] == "no"


@pytest.mark.parametrize(
    ("answer", "question", "says_nothing"),
    [
        ("the", "Who funded the work?", True),
        (").", "Is it cats or dogs?", True),
        ("The baseline models", "Which baseline models are used?", True),
        ("two baseline models", "Which baseline models are used?", False),
        ("by hand", "Were they labelled by hand or by a model?", False),
        ("no", "Is there no baseline?", False),
        ("vitamin A", "Which vitamin was given?", False),
        ("BERT", "Which of BERT and ELMo does better?", False),
        ("ELMo", "Between BERT and ELMo, which is smaller?", False),
    ],
)
def test_an_echo_of_the_question_is_no_answer(answer, question, says_nothing):
    assert is_echo(answer, question) == says_nothing


def test_the_shipped_reader_is_small():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 5_000_000
