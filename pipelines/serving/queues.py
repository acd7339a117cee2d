"""Waiting for slow work, without using up the threads of the quick routes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from fastapi import HTTPException, Request

MOST_WAITING = 64


class Queue:
    """Lets a limited number of requests wait, and drops the work of a caller who has left."""

    def __init__(self) -> None:
        self._waiting, self._thread = 0, ThreadPoolExecutor(1)

    async def run[T](self, request: Request, work: Callable[[], T]) -> T:
        """The result of some work on this queue's own thread."""
        return await self.wait(request, lambda: self._thread.submit(work))

    async def resume[T](self, work: Callable[[], T]) -> T:
        """The same for a request that is under way, and so is not refused."""
        return await asyncio.wrap_future(self._thread.submit(work))

    async def wait[T](self, request: Request, begin: Callable[[], Future[T]]) -> T:
        """The result of some work elsewhere."""
        if self._waiting > MOST_WAITING:
            raise HTTPException(429, "Too many requests are waiting. Try again shortly.")
        self._waiting += 1
        result, gone = asyncio.wrap_future(begin()), asyncio.create_task(_until_gone(request))
        try:
            await asyncio.wait((result, gone), return_when=asyncio.FIRST_COMPLETED)
            if not result.done():
                raise HTTPException(499, "The caller left.")
            return result.result()
        finally:
            self._waiting -= 1
            result.cancel()
            gone.cancel()


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
