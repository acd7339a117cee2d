import io
import socket
import subprocess

import httpx
import pyarrow.parquet as pq
import pytest
from fastapi.testclient import TestClient
from helpers import NSQA, written
from served import BEES, PDF, QUESTION, TOKEN

from nsqa.kg.relations import RELATIONS
from nsqa.pipelines.readers import choice
from nsqa.pipelines.serving import messages
from nsqa.pipelines.serving.app import make_app
from nsqa.pipelines.serving.service import Service

PAIR, ASKED = {"context": BEES, "question": QUESTION}, {"text": BEES, "question": QUESTION}


def client_of(commands, token=None):
    return TestClient(make_app(Service(commands.workspace, None, None), token), "http://localhost")


def assert_served_as_written(commands, dataset, split):
    rows = pq.read_table(commands.workspace.features(dataset, split)).to_pylist()[::7]
    pairs = [{key: row[key] for key in PAIR} for row in rows]
    client = client_of(commands)
    replies = client.post("/v1/relations", json={"batch": pairs}).json()["batch"]
    assert client.post("/v1/relations", json=pairs[0]).json() == replies[0]
    for row, reply in zip(rows, replies, strict=True):
        for side in PAIR:
            assert reply[f"{side}_tokens"] == row[f"{side}_tokens"]
            assert [start for start, _ in reply[f"{side}_offsets"]] == row[f"{side}_starts"]
        row["link_relation"] = [RELATIONS[code] for code in row["link_relation"]]
        for name in ("context", "question", "relation", "weight"):
            assert [pair[name] for pair in reply["pairs"]] == row[f"link_{name}"]


def test_relations_are_those_of_the_shards(sample):
    assert_served_as_written(sample, "sample", "train")


def test_also_on_real_examples(nsqa, shared):
    nsqa("data", "add", "real", shared / "scholarlyread/Data.zip")
    nsqa("kg", "build", "--dump", shared / "conceptnet/subset.csv.gz")
    nsqa("features", "make", "--split", "dev")
    assert_served_as_written(nsqa, "real", "dev")


def test_with_a_graph_alone(sample):
    client = client_of(sample)
    assert client.get("/v1/lookup?term=cars").json() == sample.json("kg", "lookup", "cars")
    assert len(client.get("/v1/path?start=car&end=bus").json()) == 2
    assert "not in the graph" in client.get("/v1/path?start=car&end=zebra").json()["detail"]
    reply = client.post("/v1/answers", json=ASKED)
    assert reply.status_code == 503 and "nsqa train" in reply.text
    assert "OnWords" in client.get("/openapi.json").json()["components"]["schemas"]


def test_answers_from_text_and_pdf(trained):
    client, pdf = client_of(trained), {"Content-Type": "application/pdf"}
    assert client.post("/v1/answers", json=ASKED).json()[0]["answer"] == "Early treatment"
    reply = client.post("/v1/pdf/answers", params={"question": QUESTION}, content=PDF, headers=pdf)
    assert reply.json()[0]["answer"] == "Early treatment"
    assert "damaged" in client.post("/v1/pdf/text", content=b"text", headers=pdf).text


def test_the_service_and_ask_choose_the_same_reader(trained, tiny_bert, monkeypatch, tmp_path):
    monkeypatch.setattr(choice, "DEFAULTS", [str(tiny_bert)])
    (answer,) = trained.json("ask", QUESTION, written(tmp_path / "a.txt", BEES), "--min-score", 0)
    assert client_of(trained).get("/v1/health").json()["reader"] == answer["reader"] != "run-001"


def test_unknown_paths_and_methods(sample):
    client = client_of(sample)
    calls = {"GET /v1/relations": 405, "POST /v1/nothing": 404, "POST /": 405, "GET /page.js": 200}
    assert {call: client.request(*call.split()).status_code for call in calls} == calls


def test_a_bad_item_fails_alone_and_all_is_counted_and_logged(sample, tiny_bert):
    log, service = io.StringIO(), Service(sample.workspace, tokenizer=str(tiny_bert))
    client = TestClient(make_app(service, TOKEN, log), "http://localhost")
    assert client.get("/metrics").status_code == 401
    client.headers["Authorization"] = f"Bearer {TOKEN}"
    batch = [PAIR | {"id": 7}, {"id": "b", "question": QUESTION}, None]
    reply = client.post("/v1/relations", json={"batch": batch})
    good, bad, worse = reply.json()["batch"]
    assert (good["id"], bad["id"], worse["id"]) == (7, "b", None) and "context" in bad["error"]
    assert (
        good["graph"] == reply.headers["X-Nsqa-Graph"] == sample.json("kg", "stats")["fingerprint"]
    )

    windows = client.post("/v1/relations?pieces=true&window=64", json=PAIR).json()["windows"]
    assert len(windows) > 1 and any("synonym" in own["link_relation"] for own in windows)
    metrics = client.get("/metrics").text
    assert 'nsqa_requests_total{route="/v1/relations",status="200"} 2.0' in metrics
    assert "nsqa_bad_items_total 2.0" in metrics
    assert log.getvalue().count('"/v1/relations"') == 2 and "winter" not in log.getvalue()


def test_limits(sample):
    client = client_of(sample)
    long = PAIR | {"context": "x" * messages.LONGEST_CONTEXT}
    too_many = {"batch": [PAIR] * (messages.MOST_PAIRS + 1)}
    for body in (
        long | {"context": long["context"] + "x"},
        too_many,
        {"batch": [long] * 11},
        PAIR | {"path": "x"},
        [],
    ):
        reply = client.post("/v1/relations", json=body)
        assert reply.status_code == 422 and len(reply.text) < 300
    json = {"Content-Type": "application/json"}
    for body in (b" " * (messages.LARGEST_JSON + 1), iter([b" " * messages.LARGEST_JSON, b" "])):
        assert client.post("/v1/relations", content=body, headers=json).status_code == 413
    half_a_letter = b'{"context": "\\ud800", "question": "a"}'
    assert client.post("/v1/relations", content=half_a_letter, headers=json).status_code == 422


def test_who_may_call(sample):
    client = client_of(sample)
    assert client.get("/v1/health", headers={"Host": "localhost.example"}).status_code == 400
    assert client.get("/v1/health", headers={"Origin": "http://other.example"}).status_code == 403
    guarded = client_of(sample, TOKEN)
    for token, status in (("", 401), (TOKEN[:-1], 401), (TOKEN, 200)):
        headers = {"Authorization": f"Bearer {token}", "Host": "lab.example"}
        assert guarded.get("/v1/health", headers=headers).status_code == status
    assert "NSQA_TOKEN" in sample.fails("serve", "--host", "lab.example")


def test_it_takes_up_a_new_graph(sample, tmp_path):
    client = client_of(sample)
    new = sample.json("kg", "build", "--glossary", written(tmp_path / "g.csv", "x,is_a,y"))
    assert client.get("/v1/health").json()["fingerprint"] == new["fingerprint"]
    written(tmp_path / "junk", "junk").replace(sample.workspace.graph_file)
    assert client.get("/v1/lookup?term=x").json()[0]["term"] == "y"


@pytest.fixture
def address(trained):
    command = (*NSQA, "--home", trained.home, "serve", "--port", "0", "--run", "run-001")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        yield next(line.split()[2] for line in process.stderr if line.startswith("Serving on"))
        process.terminate()
        process.wait(30)


def test_the_command_serves_on_loopback(address):
    assert address.startswith("http://127.0.0.1:")
    assert httpx.get(f"{address}/v1/health", trust_env=False).json()["reader"] == "run-001"


@pytest.fixture
def stalled():
    with socket.socket() as connection:
        yield connection


def test_a_stalled_client_does_not_keep_it_from_stopping(stalled, address):
    stalled.connect(("127.0.0.1", int(address.rpartition(":")[2])))
    head = "POST /v1/relations HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{"
    stalled.sendall(head.encode())
    assert httpx.get(f"{address}/v1/health", trust_env=False).is_success  # `address` then stops it
