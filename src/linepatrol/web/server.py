"""Putting the app together, and serving it on loopback."""

import mimetypes
import re
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import sqlalchemy as sa
import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.pages.tables import encodable
from linepatrol.survey.review.log import Conflict
from linepatrol.survey.review.queues import FindingFilter
from linepatrol.survey.store.schema import UNREVIEWED
from linepatrol.web import deciding, pictures, reading, transfers
from linepatrol.web.guard import Guard
from linepatrol.web.workspace import Workspace

STATIC = Path(__file__).with_name("static")


def make_app(work: Workspace, token: str, port: int) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.workspace = work
    for module in (reading, deciding, pictures, transfers):
        app.include_router(module.routes)

    @app.get("/")
    def page() -> HTMLResponse:
        return HTMLResponse((STATIC / "index.html").read_text("utf-8").replace("TOKEN", token))

    @app.get(f"/static/{token}/clouds.js")
    def clouds() -> Response:
        shared = files("linepatrol.pages") / "templates/clouds.js"
        return Response(shared.read_bytes(), media_type="text/javascript")

    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    app.mount(f"/static/{token}", StaticFiles(directory=STATIC))
    for kind in (
        LinepatrolError,
        RequestValidationError,
        OSError,
        OverflowError,
        sa.exc.DBAPIError,
    ):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(Guard, token=token, port=port, tiles=_origin(work.tiles))
    return app


def serve(work: Workspace, port: int, ready: Callable[[str], None]) -> None:
    """Until Ctrl-C. `ready` gets the address."""
    token = secrets.token_urlsafe(24)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Port {port} can't be used: {error.strerror}. Choose another.") from None
    # asyncio sets this only on sockets that it made, and each answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        settings = uvicorn.Config(
            make_app(work, token, port),
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        _warm_up(work)
        ready(f"http://127.0.0.1:{port}/?token={token}")
        uvicorn.Server(settings).run([listener])


def _warm_up(work: Workspace) -> None:
    """Decode the first screen's photo, so that the page doesn't open empty."""
    with suppress(LinepatrolError):
        first = reading.queue_of_findings(work, FindingFilter(status=UNREVIEWED))[:1]
        for one in reading.findings(work, first):
            pictures.view(work, one["sightings"][0]["photo"]["id"], 0, 0, 8, 8, 8)


def _refusal(_: Request, error: Exception) -> JSONResponse:
    text, code = str(error), 409 if isinstance(error, Conflict) else 400
    if isinstance(error, RequestValidationError):
        text = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()[:3])
    elif isinstance(error, sa.exc.DBAPIError):
        text, code = f"The survey could not be read or saved: {error.orig}.", 503
    return JSONResponse({"detail": encodable(text)}, code)


def _origin(tiles: str) -> str:
    """
    >>> _origin("https://{s}.tiles.example:8443/{z}/{x}/{y}.png")
    'https://*.tiles.example:8443'
    """
    match = re.match(r"https?://(\{s\}\.)?[\w.-]+(:\d+)?(?=/)", tiles)
    if tiles and not (match and all(f"{{{axis}}}" in tiles for axis in "zxy")):
        raise InputError("--tiles takes an address such as https://HOST/{z}/{x}/{y}.png.")
    return match[0].replace("{s}", "*") if match else ""
