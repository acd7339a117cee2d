"""Answering under load: questions that wait are read in batches, on several threads."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import NamedTuple

import torch

from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.answers import Job, answer_jobs
from nsqa.pipelines.asking.records import Answer

MOST_LANES = 4  # more would only wait for each other's Python
LARGEST_BATCH = 8  # questions


class _Ticket(NamedTuple):
    job: Job
    answers: Future[list[Answer]]


class Lanes:
    """Threads that share a reader. A lone question gets all cores, and busy lanes divide them.

    Tokenisers and indexes are not thread-safe, so whoever uses the reader takes a turn. That
    pauses while the network computes, and another lane prepares its batch meanwhile.
    """

    def __init__(self, reader: Reader) -> None:
        self.reader, self._turn, self._cores = reader, Lock(), torch.get_num_threads()
        self._count, self._busy = min(self._cores, MOST_LANES), 0
        self._waiting: deque[_Ticket] = deque()
        self._threads = ThreadPoolExecutor(self._count, "lane")
        reader.network.register_forward_pre_hook(lambda *_: self._begin_computing())
        reader.network.register_forward_hook(lambda *_: self._end_computing(), always_call=True)

    def submit(self, job: Job) -> Future[list[Answer]]:
        """A job's answers. It is left out if they are cancelled in time."""
        self._waiting.append(ticket := _Ticket(job, Future()))
        self._threads.submit(self._take_batch)
        return ticket.answers

    def in_turn[T](self, work: Callable[[], T]) -> Callable[[], T]:
        """Other work with the reader or its answerers, made safe for any thread."""

        def safely() -> T:
            with self._turn:
                return work()

        return safely

    def _take_batch(self) -> None:
        with self._turn:
            size = min(math.ceil(len(self._waiting) / (self._count - self._busy)), LARGEST_BATCH)
            taken = [self._waiting.popleft() for _ in range(size)]
            self._busy += 1
            _answer([one for one in taken if one.answers.set_running_or_notify_cancel()])
            self._busy -= 1

    def _begin_computing(self) -> None:
        sharers = self._count if self._waiting else max(self._busy, 1)
        if (share := self._cores // sharers) != torch.get_num_threads():
            torch.set_num_threads(share)  # of this thread
        self._turn.release()

    def _end_computing(self) -> None:
        self._turn.acquire()


def _answer(tickets: list[_Ticket]) -> None:
    results: Sequence[list[Answer] | Exception]
    try:
        results = answer_jobs([ticket.job for ticket in tickets])
    except Exception as error:  # or their callers would wait for ever
        results = [error] * len(tickets)
    for ticket, result in zip(tickets, results, strict=True):
        if isinstance(result, Exception):
            ticket.answers.set_exception(result)
        else:
            ticket.answers.set_result(result)
