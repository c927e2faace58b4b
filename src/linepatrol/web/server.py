"""Putting the app together, and serving it on loopback."""

import gc
import mimetypes
import re
import secrets
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response
from fastapi.staticfiles import StaticFiles

from linepatrol.api.review import FindingFilter, OpenSurvey
from linepatrol.api.review.pictures import photo_part
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.web.answers import refusal
from linepatrol.web.guard import Guard
from linepatrol.web.routes import (
    comparing,
    deciding,
    exporting,
    inspecting,
    pictures,
    reading,
    removing,
    searching,
    start,
)
from linepatrol.web.workspace import Workspace

STATIC = Path(__file__).with_name("static")


def make_app(work: Workspace, token: str, port: int) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.workspace = work
    reviewing = deciding, removing, searching, reading, pictures
    for module in (*reviewing, inspecting, exporting, comparing, start):
        app.include_router(module.routes)

    @app.get("/")
    def page() -> HTMLResponse:
        # The browser would otherwise find the scripts one import at a time.
        scripts = (path.relative_to(STATIC).as_posix() for path in sorted(STATIC.rglob("*.js")))
        links = (f'<link rel="modulepreload" href="/static/TOKEN/{name}">' for name in scripts)
        html = (
            (STATIC / "index.html").read_text("utf-8").replace("<!-- scripts -->", "".join(links))
        )
        return HTMLResponse(html.replace("TOKEN", token))

    @app.get(f"/static/{token}/clouds.js")
    def clouds() -> Response:
        shared = files("linepatrol") / "pages/templates/clouds.js"
        return Response(shared.read_bytes(), media_type="text/javascript")

    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    app.mount(f"/static/{token}", StaticFiles(directory=STATIC))
    for kind in (LinepatrolError, RequestValidationError, OSError):
        app.add_exception_handler(kind, refusal)
    app.add_middleware(Guard, token=token, port=port, tiles=_origin(work.tiles))
    return app


def serve(work: Workspace, port: int, ready: Callable[[str], None]) -> None:
    """Until Ctrl-C, or until the terminal is closed. `ready` gets the address."""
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
        server = uvicorn.Server(settings)
        for name in ("SIGHUP", "SIGTERM"):
            if hasattr(signal, name) and signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
                signal.signal(signal.Signals[name], lambda *_: setattr(server, "should_exit", True))
        if work.first:
            _warm_up(work.desks[work.first].survey)
        gc.freeze()  # or each long list would have every library's objects searched again
        ready(f"http://127.0.0.1:{port}/?token={token}")
        server.run([listener])


def _warm_up(survey: OpenSurvey) -> None:
    """Decode the first screen's photo, so that the page doesn't open empty."""
    with suppress(LinepatrolError):
        first = survey.finding_queue(FindingFilter(status="unreviewed")).ids[:1]
        for finding in survey.findings_by_id(first):
            photo_part(survey, finding.sightings[0].photo.id, (0, 0, 8, 8), 8)


def _origin(tiles: str) -> str:
    """
    >>> _origin("https://{s}.tiles.example:8443/{z}/{x}/{y}.png")
    'https://*.tiles.example:8443'
    """
    match = re.match(r"https?://(\{s\}\.)?[\w.-]+(:\d+)?(?=/)", tiles)
    if tiles and not (match and all(f"{{{axis}}}" in tiles for axis in "zxy")):
        raise InputError("`tiles=` takes an address such as https://HOST/{z}/{x}/{y}.png.")
    return match[0].replace("{s}", "*") if match else ""
