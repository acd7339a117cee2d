import io
import json
import tarfile

import pyarrow.parquet as pq
import pytest
from helpers import written

from nsqa.pipelines.datasets.placeholders import as_printed, trimmed

COMPARED = "We compare with LDA BIBREF1 and with a tuned SVM BIBREF2 , as Table TABREF7 shows."
LIMITS = "We thank the bees. No other language than English is tested in this work."
SIZE = "The corpus holds $3{,}000$ reviews of hives, all gathered during one long summer."


def asked(number, question, evidence, **answer):
    blank = {"unanswerable": False, "extractive_spans": [], "yes_no": None, "free_form_answer": ""}
    answers = [{"answer": blank | answer | {"evidence": evidence}}]
    return {"question_id": f"q{number}", "question": question, "answers": answers}


PAPER = {
    "title": "On Bees",
    "abstract": "We study bees, and how people write about them.",
    "full_text": [
        {"section_name": name, "paragraphs": [text]}
        for name, text in (("Data", SIZE), ("Tests ::: Baselines", COMPARED), (None, LIMITS * 2))
    ],
    "qas": [
        asked(1, "Which baselines?", [COMPARED], extractive_spans=["LDA BIBREF1", "tuned SVM"]),
        asked(2, "Is another language tested?", [LIMITS], yes_no=False),
        asked(3, "How big is the corpus?", [SIZE], free_form_answer="It has 3,000 reviews"),
        asked(4, "Who paid?", [], unanswerable=True),
        asked(5, "Why?", [SIZE], free_form_answer="For want of anything better"),
    ],
}


def test_the_official_layout_gives_each_kind_of_row(sample, tmp_path):
    file = written(tmp_path / "qasper-dev.json", json.dumps({"1.2": PAPER}))
    about = sample.json("data", "add", "papers", file, "--negatives", 1)["dev"]
    assert list(about["left_out"].values()) == [["q5"]]
    sample("features", "make", "--dataset", "papers", "--split", "dev")
    rows = {
        r["id"]: r for r in pq.read_table(sample.workspace.features("papers", "dev")).to_pylist()
    }
    assert {name: (r["kind"], [a["text"] for a in r["answers"]]) for name, r in rows.items()} == {
        "q1": ("list", ["LDA", "tuned SVM"]),
        "q2": ("no", [LIMITS[19:]]),
        "q3": ("span", ["3,000 reviews"]),
    } | {f"q{n}/not-1": ("span", []) for n in range(1, 5)}
    assert "REF" not in rows["q1"]["context"] and "LDA" not in rows["q1/not-1"]["context"]

    answers = written(tmp_path / "p.json", json.dumps({"q1": "LDA, tuned SVM", "q2": "no"}))
    scores = sample.json("score", sample.workspace.split_file("papers", "dev"), answers)
    assert scores["exact_match"] == pytest.approx(100 * 2 / 7)


def test_the_archive_has_its_own_splits(nsqa, tmp_path):
    content = json.dumps({"1.2": PAPER}).encode()
    with tarfile.open(tmp_path / "both.tgz", "w:gz") as archive:
        for name in ("README.md", "qasper-train-v0.3.json", "qasper-dev-v0.3.json"):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    assert list(nsqa.json("data", "add", "papers", tmp_path / "both.tgz")) == ["train", "dev"]
    half = written(tmp_path / "half.json", json.dumps({"1.2": {"title": "On Bees"}}))
    assert "looks like QASPER" in nsqa.fails("data", "add", "other", half)


def test_negatives_for_any_data_set(nsqa, tmp_path):
    rows = (
        "context,question,answer\nA red fox,Who?,fox\nAnother fox,Which?,Another\nA hen,What?,hen"
    )
    nsqa("data", "add", "own", written(tmp_path / "q.csv", rows), "--negatives", 1)
    stored = pq.read_table(nsqa.workspace.split_file("own", "train")).to_pylist()
    assert [(r["id"], r["context"], r["answers"]) for r in stored][1] == ("1/not-1", "A hen", [])
    assert len(stored) == 6


def test_placeholders():
    assert trimmed(" BIBREF3 , LDA BIBREF1 .") == "LDA"
    assert as_printed("Up by $5\\%$ , as Table TABREF7 shows", "x") == "Up by 5%, as Table 1 shows"


def test_the_real_files(nsqa, shared):
    about = nsqa.json("data", "add", "real", shared / "qasper/official-layout.json")["train"]
    assert about["questions"] > 3 * 35 and sum(map(len, about["left_out"].values())) < 8
