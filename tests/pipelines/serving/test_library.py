"""A library and uploaded papers over HTTP."""

import csv
import io
import json
import random

import numpy as np
import pytest
from fastapi.testclient import TestClient
from helpers import pdf_of, written
from PIL import Image
from served import ANSWER, BEES, OTHER, OTHER_PDF, PDF, QUESTION, lines_of

from nsqa.errors import NsqaError
from nsqa.pipelines.serving import uploads
from nsqa.pipelines.serving.app import make_app
from nsqa.pipelines.serving.service import Service


@pytest.fixture
def client(trained, folder):
    service = Service(trained.workspace, "run-001", paths=[folder])
    return TestClient(make_app(service), "http://localhost")


def ids(client):
    files = client.get("/v1/library").json()
    return {file["source"].rpartition("/")[2]: file["id"] for file in files}


def ask(client, question=QUESTION, **options):
    return client.post("/v1/ask", json={"question": question, **options}).json()


def send(client, content, name="a.pdf"):
    return client.post("/v1/paper", params={"name": name}, content=content).json()


def test_the_library_answers_as_the_command_does(client, trained, folder):
    known = ids(client)
    assert known["torn.pdf"] is None
    for question, name in ((QUESTION, "bees.pdf"), (OTHER["question"], "other.txt")):
        (answer,) = ask(client, question)["answers"]
        assert answer.pop("paper") == known[name]
        assert [answer] == trained.json("ask", question, folder, "--run", "run-001")
    elsewhere = ask(client, paper=known["other.txt"], min_score=0)["answers"]
    assert elsewhere[0]["source"].endswith("other.txt")
    refused = ask(client, min_score=1)
    assert not refused["answers"] and ANSWER in refused["nearest"][0]["text"]


def test_it_follows_its_folder_and_its_graph(client, trained, folder, tmp_path):
    old = ids(client)["bees.pdf"]
    written(folder / "bees.pdf", OTHER_PDF)
    assert client.get("/v1/paper/page", params={"id": old, "number": 1}).status_code == 404
    written(folder / "new.txt", BEES)
    assert ask(client)["answers"][0]["source"].endswith("new.txt")
    assert "changed or is gone" in ask(client, paper=old)["detail"]

    trained("kg", "add", written(tmp_path / "words.csv", "zorble,synonym,winter\n"))
    (answer,) = ask(client, "What lowers zorble losses?", explain=True, min_score=0)["answers"]
    assert "zorble" in [pair["why"]["question_term"] for pair in answer["explanation"]["pairs"]]

    for file in list(folder.iterdir()):
        file.unlink()
    assert "no readable paper" in ask(client)["detail"]
    written(folder / "back.txt", BEES)
    assert ask(client)["answers"][0]["answer"] == ANSWER


def test_a_request_cannot_name_a_file(client, folder):
    outside = written(folder.parent / "secret.txt", "The password is swordfish.")
    for name in ("../secret.txt", str(outside)[-64:], str(folder / "bees.pdf")[-64:], "bees.pdf"):
        assert client.get("/v1/paper", params={"id": name}).status_code == 404
        assert client.post("/v1/ask", json={"question": "What?", "paper": name}).status_code == 404
    label = send(client, BEES, str(outside))
    assert client.get("/v1/paper", params=label).json()["text"] == BEES
    assert client.get("/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_boxes_hold_the_ink_of_their_words(client, turn):
    def turned(*lines):
        return pdf_of(lines).replace(b"/MediaBox", b"/Rotate %d /MediaBox" % turn)

    def ink(key):
        png = client.get("/v1/paper/page", params=key | {"number": 1, "width": 900}).content
        return np.array(Image.open(io.BytesIO(png)).convert("L")) < 128

    lines = lines_of(BEES)
    key = send(client, turned(*lines))
    text, inked = client.get("/v1/paper", params=key).json()["text"], ink(key)
    for number in random.Random(turn).sample(range(len(lines)), 3):
        rest, word = lines[number].rsplit(" ", 1)
        end = text.index(lines[number]) + len(lines[number])
        ((box,),) = client.post(
            "/v1/paper/boxes", json=key | {"spans": [[end - len(word), end]]}
        ).json()
        without = send(client, turned(*lines[:number], rest, *lines[number + 1 :]))
        ys, xs = np.nonzero(inked & ~ink(without))
        xs, ys = xs / inked.shape[1], ys / inked.shape[0]
        sides = [box[side] for side in ("left", "top", "right", "bottom")]
        assert sides == pytest.approx([xs.min(), ys.min(), xs.max(), ys.max()], abs=0.008)


def test_uploads_are_held_for_a_time(client, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_HELD", 2)
    first, second = send(client, PDF), send(client, BEES, "a.txt")
    assert ask(client, paper=first["id"])["answers"][0]["page"] == 2
    assert "no page 3" in client.get("/v1/paper/page", params=first | {"number": 3}).text
    send(client, OTHER_PDF)
    assert client.get("/v1/paper", params=first).json()["pages"] == [[612, 792]] * 2
    assert client.get("/v1/paper", params=second).status_code == 404
    assert send(client, b"?")["detail"].startswith("a.pdf cannot be read: it is damaged")


def test_a_survey_as_lines_and_as_tables(client, trained, folder, tmp_path):
    body = {"questions": [QUESTION, "=cmd|what?", QUESTION]}
    rows = [json.loads(line) for line in client.post("/v1/survey", json=body).iter_lines()]
    assert len(rows) == 6 and rows[0]["answer"] == ANSWER and "not read" in rows[-1]["note"]
    assert rows[0]["paper"] == ids(client)["bees.pdf"]

    def table(reply):
        return list(csv.reader(io.StringIO(reply.content.decode("utf-8-sig"))))

    wide = table(client.post("/v1/survey?table=wide", json=body))
    assert wide[0] == ["source", QUESTION, "'=cmd|what?"] and wide[1][1] == ANSWER
    long = table(client.post("/v1/survey?table=long", json=body))
    assert len(long) == 7 and table(client.post("/v1/survey/table", json={"rows": rows})) == long
    assert client.post("/v1/survey", json={"questions": ["?"]}).status_code == 422


def test_a_library_needs_no_graph_and_a_graph_no_library(nsqa, trained, folder, tiny_bert):
    service = Service(nsqa.workspace, model=str(tiny_bert), paths=[folder])
    client = TestClient(make_app(service), "http://localhost")
    assert client.get("/v1/health").json()["edges"] == 0 and ask(client, min_score=0)["answers"]
    client = TestClient(make_app(Service(trained.workspace)), "http://localhost")
    assert ids(client) == {} and "nsqa serve papers/" in ask(client)["detail"]


def test_the_id_of_a_changed_paper_is_refused_at_once(client, folder):
    old = ids(client)["other.txt"]
    written(folder / "other.txt", BEES)
    assert "changed or is gone" in ask(client, paper=old)["detail"]
    removed = ids(client)["other.txt"]
    (folder / "other.txt").unlink()
    assert client.get("/v1/paper", params={"id": removed}).status_code == 404


def test_a_library_is_read_on_all_cores(nsqa, folder, monkeypatch):
    def refuse(paths, cache, workers):
        raise NsqaError(f"{workers} workers")

    monkeypatch.setattr("os.process_cpu_count", lambda: 7)
    monkeypatch.setattr("nsqa.pipelines.serving.service.read_library", refuse)
    assert "7 workers" in nsqa.fails("serve", folder)
