"""Keeping out other users of this computer, and other pages in the browser."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class Guard:
    """Every request needs the token. It is never a cookie, which other local ports would get too.

    `tiles` is the one other origin that the page may load pictures from.
    """

    def __init__(self, app: ASGIApp, token: str, port: int, tiles: str) -> None:
        self.app, self.token = app, token.encode()
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        policy = f"default-src 'self'; img-src 'self' data: {tiles}; frame-ancestors 'none'"
        self.headers = {
            "Content-Security-Policy": f"{policy}; base-uri 'none'; form-action 'none'",
            "Referrer-Policy": "strict-origin",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in self.headers.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            refusal = PlainTextResponse("Open the address that linepatrol review printed.", 403)
            await (self.app if self._admits(Request(scope)) else refusal)(
                scope, receive, with_headers
            )

    def _admits(self, request: Request) -> bool:
        host, origin = (request.headers.get(name) for name in ("host", "origin"))
        if host not in self.hosts or origin not in (None, f"http://{host}"):
            return False
        # Scripts import each other by relative paths, so theirs has the token in it.
        _, first, second, *_ = f"{request.scope['path']}//".split("/")
        given = second if first == "static" else request.query_params.get("token", "")
        return secrets.compare_digest(given.encode(errors="replace"), self.token)
