"""What the service says of its requests: Prometheus metrics, and a log without anyone's text."""

import json
import time
from datetime import UTC, datetime
from typing import TextIO

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

GRAPH_HEADER = "X-Nsqa-Graph"
_METHODS = ("GET", "HEAD", "POST")


class Metrics:
    """One service's counts and times."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("nsqa_requests", "Requests", ["route", "status"], registry=registry)
        self.seconds = Histogram(
            "nsqa_request_seconds", "Time to reply", ["route"], registry=registry
        )
        self.bad_items = Counter(
            "nsqa_bad_items", "Items of batches that failed", registry=registry
        )


class Watch:
    """Middleware that counts and logs each request, and names the graph in its reply."""

    def __init__(self, app: ASGIApp, metrics: Metrics, log: TextIO | None) -> None:
        self.app, self.metrics, self.log = app, metrics, log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request on, and note how it went."""
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        began, status, state = time.perf_counter(), 500, scope.setdefault("state", {})

        async def send_named(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                if "graph" in state:  # set by the route, since the graph may change meanwhile
                    MutableHeaders(scope=message)[GRAPH_HEADER] = state["graph"]
            await send(message)

        try:
            await self.app(scope, receive, send_named)
        finally:
            # Only known routes are named: a caller's own path could be anything.
            route = scope["path"] if "route" in scope else "other"
            seconds = time.perf_counter() - began
            self.metrics.requests.labels(route, status).inc()
            self.metrics.seconds.labels(route).observe(seconds)
            if self.log:
                entry = {
                    "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                    "client": (scope.get("client") or [None])[0],
                    "method": scope["method"] if scope["method"] in _METHODS else "other",
                    "route": route,
                    "status": status,
                    "seconds": round(seconds, 4),
                    "graph": state.get("graph"),
                }
                print(json.dumps(entry), file=self.log, flush=True)
