"""Who may call the service, and with how large a body. Checked before any of it is read."""

import hmac
import re

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nsqa.pipelines.serving.messages import LARGEST_FILE, LARGEST_JSON

LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_FOR_FILES = ("/v1/pdf/", "/v1/paper", "/v1/survey/table")
_SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data: blob:; frame-ancestors 'none'",
    "Cache-Control": "no-cache",  # or a browser could mix the scripts of two versions
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Middleware that checks the caller and the size of the body."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse the request, or pass it on."""
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        limit = LARGEST_FILE if scope["path"].startswith(_FOR_FILES) else LARGEST_JSON
        too_large = HTTPException(413, f"The body may have at most {limit:,} bytes.")
        size = 0

        async def receive_counted() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > limit:
                raise too_large
            return message

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFE_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        is_too_large = int(headers.get("content-length", 0)) > limit
        if refusal := self._refusal(scope["path"], headers) or (is_too_large and too_large):
            reply = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await reply(scope, receive, send_safely)
        else:
            await self.app(scope, receive_counted, send_safely)

    def _refusal(self, path: str, headers: Headers) -> HTTPException | None:
        if self.token:
            given = headers.get("authorization", "").encode("latin-1")
            # The page holds no data, and must load so that it can ask for the token.
            is_page = "/v1/" not in path and not path.startswith("/metrics")
            if is_page or hmac.compare_digest(given, f"Bearer {self.token}".encode()):
                return None
            cause = "The token is wrong. " if given else ""
            advice = f"{cause}Send the header `Authorization: Bearer TOKEN`."
            return HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        # Another site's page could reach loopback under its own name, or post to it.
        host = headers.get("host", "")
        if not LOOPBACK.fullmatch(host):
            return HTTPException(400, "Call the service as localhost, or start it with a token.")
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return HTTPException(403, "Pages from other origins may not call the service.")
        return None
