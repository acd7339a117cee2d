"""Answers that wait: batched, limited, and dropped when their caller has left."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from helpers import sample_rows
from served import BEES, QUESTION

from nsqa.pipelines.serving import lanes, queues

ASKED = {"text": BEES, "question": QUESTION}


class Gate:
    """Notes the questions that arrive and the batches that are read, and can hold those up."""

    def __init__(self, monkeypatch):
        self.open, self.tickets, self.batches = threading.Event(), [], []
        submit, answer_jobs = lanes.Lanes.submit, lanes.answer_jobs

        def noted(own, job):
            self.tickets.append(answers := submit(own, job))
            return answers

        def held(jobs):
            self.batches.append([job.question for job in jobs])
            assert self.open.wait(60)
            return answer_jobs(jobs)

        monkeypatch.setattr(lanes.Lanes, "submit", noted)
        monkeypatch.setattr(lanes, "answer_jobs", held)


@pytest.fixture
def gate(monkeypatch):
    return Gate(monkeypatch)


@pytest.fixture
def client(start):
    with httpx.Client(base_url=f"{start().address}/v1", trust_env=False, timeout=60) as client:
        yield client


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it did not happen")


def test_waiting_answers_are_batched_and_are_those_of_a_lone_client(client, gate):
    bodies = [{"text": row["context"], "question": row["question"]} for row in sample_rows("train")]
    bodies = [*bodies[:44], ASKED | {"question": "?"}, ASKED | {"top": 3, "explain": True}]
    with ThreadPoolExecutor(len(bodies)) as pool:
        waiting = [pool.submit(client.post, "/answers", json=body) for body in bodies]
        until(lambda: len(gate.tickets) == len(bodies))
        assert client.post("/relations", json={"context": "A", "question": "B"}).is_success
        gate.open.set()
    assert max(map(len, gate.batches)) == lanes.LARGEST_BATCH
    assert [reply.result().status_code for reply in waiting] == [200] * 44 + [422, 200]

    for body, reply in list(zip(bodies, waiting, strict=True))[::3]:
        alone = client.post("/answers", json=body).json()
        for one, other in zip(alone, reply.result().json(), strict=True):
            assert (one["start"], one["end"]) == (other["start"], other["end"])
            assert one["score"] == pytest.approx(other["score"], abs=1e-3)


def test_the_queue_is_limited_and_forgets_who_has_left(client, gate, monkeypatch):
    with ThreadPoolExecutor() as pool:
        first = pool.submit(client.post, "/answers", json=ASKED)
        until(lambda: gate.batches)
        with pytest.raises(httpx.ReadTimeout):
            client.post("/answers", json=ASKED | {"question": "Who left?"}, timeout=1)
        until(lambda: all(ticket.cancelled() for ticket in gate.tickets[1:]))
        monkeypatch.setattr(queues, "MOST_WAITING", 0)
        assert client.post("/answers", json=ASKED).status_code == 429
        gate.open.set()
    assert first.result().is_success and client.post("/answers", json=ASKED).is_success
    assert not any("Who left?" in batch for batch in gate.batches)
