import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import NSQA, sample_rows, written

from nsqa import Matcher, Papers
from nsqa.pipelines.asking import survey
from nsqa.pipelines.asking.answers import Job, answer_jobs
from nsqa.pipelines.asking.search import Search

BEES, TRAINS = dict.fromkeys(row["context"] for row in sample_rows("test"))
LOSSES, LAYERS = "What lowers winter losses?", "What do thin layers enhance?"
RUN = ("--run", "run-001")


@pytest.fixture
def folder(tmp_path):
    written(tmp_path / "papers/bees.txt", f"A cover page\n\n\f## Winter\n\n{BEES}")
    return written(tmp_path / "papers/trains.txt", TRAINS).parent


@pytest.fixture
def surveying(tmp_path, folder):
    return "ask", "--questions", written(tmp_path / "q.txt", f"{LOSSES}\n{LAYERS}"), folder, *RUN


def table(result):
    return list(csv.DictReader(result.stdout.splitlines()))


def test_search_scores_as_the_library_bm25s_does():
    bm25s, draw = pytest.importorskip("bm25s"), np.random.default_rng(0)
    words = ["bee", "hive", "wasp", "honey", "comb"]
    passages = [draw.choice(words, size).tolist() for size in draw.integers(1, 12, 40)]
    theirs, matcher = bm25s.BM25(k1=0.9, b=0.4), Matcher()
    theirs.index(passages, show_progress=False)
    scores = Search(passages).hits(matcher.analyse("Bee, honey or ant?"), matcher).scores
    np.testing.assert_allclose(scores, [theirs.get_scores(["bee", "honey"])] * 2, rtol=1e-5)


def test_questions_read_together_get_their_own_answers(trained, folder):
    papers = Papers(folder, home=trained.home, run="run-001")
    first, refused, second = answer_jobs([Job(papers, text) for text in (LOSSES, "?", LAYERS)])
    assert [first, second] == [papers.ask(LOSSES), papers.ask(LAYERS)]
    assert "no words" in str(refused)


def test_piped_questions_each_get_a_line(trained, folder):
    result = trained.run("ask", folder, *RUN, "--json", input=f"{LOSSES}\r\n\n???\n{LAYERS}")
    found = [[one["answer"] for one in json.loads(line)] for line in result.stdout.splitlines()]
    assert found == [["Early treatment"], [], ["sound absorption"]]
    assert result.exit_code == 1 and "1 of 3" in result.stderr
    assert "No question" in trained.fails("ask", folder, *RUN)
    assert "both" in trained.fails("ask", "-", *RUN)


def test_typed_questions_are_asked_of_todays_files(trained, folder):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    command = [*NSQA, "--home", trained.home, "ask", folder, *RUN, "--json"]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as process:

        def sources():
            os.write(keyboard, f"?\n{LOSSES}\n".encode())
            return [answer["source"] for answer in json.loads(process.stdout.readline())]

        try:
            assert sources() == [str(folder / "bees.txt")]
            (folder / "bees.txt").rename(folder / "hives.txt")
            assert sources() == [str(folder / "hives.txt")]
            os.write(keyboard, b"\x04")
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_a_wide_table(trained, folder, surveying, tmp_path):
    written(folder / "void.txt", "")
    result = trained(*surveying, "--wide", "--output", tmp_path / "t.csv")
    assert [[row[LOSSES], row[LAYERS]] for row in table(result)] == [
        ["Early treatment", ""],
        ["", "sound absorption"],
        ["(not read: it is empty.)"] * 2,
    ]
    assert (tmp_path / "t.csv").read_text("utf-8") == f"\ufeff{result.stdout}"
    assert trained.json(*surveying, "--wide") == table(result)


def test_a_survey_with_several_answers_and_their_reasons(trained, surveying):
    options = "--top", 2, "--min-score", 0, "--explain"
    rows = table(trained(*surveying, *options))
    assert [row["question"] for row in rows] == [LOSSES, LOSSES, LAYERS, LAYERS] * 2
    assert "reduces -synonym-> lowers" in rows[0]["links"]
    assert trained.json(*surveying, *options)[0]["explanation"]["rules"]


def test_a_row_without_an_answer_names_the_nearest_page(trained, surveying):
    first, *_ = table(trained(*surveying, "--min-score", 1))
    assert (first["note"], first["page"], first["nearest_page"]) == ("nothing fits", "", "2")


@pytest.fixture
def asked(monkeypatch):
    """The papers that a survey reads for. It is interrupted at the third."""
    sources = []

    def interrupted(jobs):
        sources.extend({Path(job.answerer.papers[0].document.source).name for job in jobs})
        if len(sources) == 3:
            raise KeyboardInterrupt
        return answer_jobs(jobs)

    monkeypatch.setattr(survey, "JOBS_AT_ONCE", 2)
    monkeypatch.setattr(survey, "answer_jobs", interrupted)
    return sources


@pytest.mark.parametrize("change", ["", "paper", "option"])
def test_a_survey_goes_on_after_an_interruption(trained, folder, surveying, asked, change):
    written(folder / "wasps.txt", "Wasps rest.")
    output = written(folder.parent / "t.csv", "An earlier table")
    stopped = trained.run(*surveying, "--output", output)
    assert stopped.exit_code == 1 and table(stopped)[0]["answer"] == "Early treatment"
    assert output.read_text() == "An earlier table"
    assert "Early treatment" in output.with_suffix(".csv.partial").read_text("utf-8")
    if change == "paper":
        written(folder / "bees.txt", BEES)
    command = (*surveying, "--output", output, *(["--top", 2] if change == "option" else []))
    resumed = trained(*command)
    again = {"": [], "paper": ["bees.txt"], "option": ["bees.txt", "trains.txt"]}[change]
    assert asked[3:] == [*again, "wasps.txt"]
    assert output.read_text("utf-8-sig") == resumed.stdout == trained(*command).stdout
    assert not output.with_suffix(".csv.partial").exists()
