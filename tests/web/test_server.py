import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from linepatrol.survey.results.contents import read_survey
from linepatrol.web.server import make_app
from linepatrol.web.workspace import Workspace

CONFIRM = {"who": "ann", "ids": [1], "values": {"status": "confirmed"}}


@pytest.fixture
def client(review, survey):
    address = httpx.URL(review(survey))
    base = address.copy_with(query=None)
    with httpx.Client(base_url=base, params=address.params, trust_env=False, timeout=60) as client:
        yield client


def test_nothing_answers_without_the_token_or_to_another_site(client, survey):
    token, port = client.params["token"], client.base_url.port
    paths = make_app(Workspace("ann"), token, port).openapi()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    assert len(routes) > 20
    for method, path in [*routes, ("get", "/static/TOKEN/main.js")]:
        path = path.replace(token, "TOKEN")
        assert client.request(method, path, params={"token": "é"}).status_code == 403, path
    for headers in (
        {"Host": f"other.test:{port}"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert client.post("/api/findings/decide", json=CONFIRM, headers=headers).status_code == 403
    assert read_survey(survey).unreviewed == len(read_survey(survey).findings)
    own = {"Origin": f"http://127.0.0.1:{port}"}
    assert client.post("/api/findings/decide", json=CONFIRM, headers=own).json()["step"] == 1
    assert not client.cookies


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="needs Linux")
def test_it_listens_only_on_loopback(client):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    ours = [
        row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{client.base_url.port:04X}")
    ]
    assert [address[:8] for address in ours] == ["0100007F"]


def test_files_go_out_only_by_id_and_come_in_only_to_the_survey(client, survey):
    assert client.get(f"/static/{client.params['token']}/%2e%2e/server.py").status_code == 404
    assert client.get("/api/spots/999/close.jpg").status_code == 404
    assert client.get(f"/api/spots/{2**70}/close.jpg").status_code == 400
    names = ["../../a.jpg", "..\\..\\a.jpg", "a.jpg", "a.jpg"]
    stored = {
        Path(
            client.put(
                "/api/dropped/b", params={**client.params, "name": name}, content=b"x"
            ).json()
        )
        for name in names
    }
    assert len(stored) == len(names)
    assert all(path.resolve().is_relative_to(survey / "dropped/b") for path in stored)


def test_decisions_sent_at_once_are_all_kept(client, survey):
    def draw(n):
        body = {"who": f"tab {n % 2}", "box": [n, 0, n + 9, 9], "label": "nest"}
        return client.post("/api/photos/2/draw", json=body).json()["result"]

    with ThreadPoolExecutor(8) as pool:
        numbers = set(pool.map(draw, range(40)))
    assert len(numbers) == 40
    assert numbers <= {one.id for one in read_survey(survey).findings}


def test_mistakes_in_the_command_are_named(cli, survey):
    assert "not a survey" in cli("review", "typo", "--no-browser", code=2).stderr
    assert "{z}" in cli("review", survey, "--no-browser", "--tiles", "osm", code=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "Port" in cli("review", survey, "--no-browser", "--port", port, code=2).stderr
