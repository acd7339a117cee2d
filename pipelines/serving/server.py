"""Starting the service."""

import os
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from nsqa.errors import NsqaError
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace

try:
    import uvicorn

    from nsqa.pipelines.serving.guard import LOOPBACK
except ImportError:
    raise NsqaError("`serve` needs FastAPI: install nsqa with its extra, `nsqa[serve]`.") from None

SHORTEST_TOKEN = 16
STOPPING_SECONDS = 3  # for requests under way; a stalled client gets no longer


def serve(
    workspace: Workspace,
    paths: Sequence[Path] = (),
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    run: str | None = None,
    reader: str | None = None,
    device: str = "auto",
    tokenizer: str | None = None,
    log: TextIO | None = None,
) -> None:
    """Serve until the process is stopped, with any `paths` as a library."""
    name, family = (f"[{host}]", socket.AF_INET6) if ":" in host else (host, socket.AF_INET)
    if not (token or LOOPBACK.fullmatch(name)):
        raise NsqaError(f"Other machines can reach {host}, so it needs a token. Set NSQA_TOKEN.")
    if token and (len(token) < SHORTEST_TOKEN or not token.isascii()):
        raise NsqaError(f"The token must have {SHORTEST_TOKEN} or more ASCII characters.")
    from nsqa.pipelines.serving.app import make_app
    from nsqa.pipelines.serving.service import Service

    workers = os.process_cpu_count() or 1
    app = make_app(Service(workspace, run, reader, device, tokenizer, paths, workers), token, log)
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise NsqaError(f"Cannot listen on {name}:{port} ({error}). Try another --port.") from None
    # Without this, each reply on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    notice(f"Serving on http://{name}:{listener.getsockname()[1]} (Ctrl-C stops it)")
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=STOPPING_SECONDS)
    with suppress(KeyboardInterrupt):  # the usual way to stop it, and no failure
        uvicorn.Server(config).run([listener])
