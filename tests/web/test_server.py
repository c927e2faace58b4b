import dataclasses
import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from browsing import Server

from linepatrol.api.review.comparing import ChangeView, SideView
from linepatrol.api.review.handing import DetailView, RepairedOrder
from linepatrol.api.review.places import Listing, Recent
from linepatrol.api.surveys.carry_over import CarriedOver
from linepatrol.api.surveys.deliver import Delivered
from linepatrol.survey.exports.own_report import WITHDRAWN
from linepatrol.survey.store import overview, sheets, tower_views, versions, views
from linepatrol.web.server import STATIC, make_app
from linepatrol.web.workspace import Workspace


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture
def api(server, survey):
    return f"/api/surveys/{server.open(survey)}"


def decision(reader, **values):
    return {"who": "ann", "seen": {1: reader.finding(1).version}, **values}


def test_the_pages_types_have_the_fields_that_the_server_sends():
    text = (STATIC / "answers.d.ts").read_text("utf-8")
    bodies = dict(re.findall(r"^interface (\w+) \{$(.*?)^\}", text, re.M | re.S))
    known = vars(overview) | vars(tower_views) | vars(versions) | vars(views) | vars(sheets)
    others = (
        DetailView,
        RepairedOrder,
        Listing,
        Recent,
        CarriedOver,
        Delivered,
        ChangeView,
        SideView,
    )
    known |= {kind.__name__: kind for kind in others}
    mirrored = [name for name in bodies if dataclasses.is_dataclass(known.get(name))]
    assert len(mirrored) > 20
    for name in mirrored:
        sent = {field.name for field in dataclasses.fields(known[name])}
        sent |= {"job", "report_error"} if name == "Overview" else set()
        assert set(re.findall(r"^  (\w+):", bodies[name], re.M)) == sent, name


def test_nothing_answers_without_the_token_or_to_another_site(client, api, reader):
    token, port = client.params["token"], client.base_url.port
    paths = make_app(Workspace("ann"), token, port).openapi()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods]
    assert len(routes) > 20
    for method, path in [*routes, ("get", "/static/TOKEN/main.js")]:
        path = path.replace(token, "TOKEN")
        assert client.request(method, path, params={"token": "é"}).status_code == 403, path
    decide, confirm = f"{api}/decisions/decide", decision(reader, status="confirmed")
    for headers in (
        {"Host": f"other.test:{port}"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert client.post(decide, json=confirm, headers=headers).status_code == 403
    assert reader.overview().last_step == 0
    own = {"Origin": f"http://127.0.0.1:{port}"}
    assert client.post(decide, json=confirm, headers=own).json()["step"] == 1
    assert not client.cookies


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="needs Linux")
def test_it_listens_only_on_loopback(client):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    ours = [
        row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{client.base_url.port:04X}")
    ]
    assert [address[:8] for address in ours] == ["0100007F"]


def test_files_go_out_only_by_id_and_come_in_only_to_the_survey(client, api, survey):
    assert client.get(f"/static/{client.params['token']}/%2e%2e/server.py").status_code == 404
    for spot in (999, 2**70):
        assert client.get(f"{api}/spots/{spot}/close.jpg").status_code == 400
    names = ["../../a.jpg", "..\\..\\a.jpg", "/a.jpg", "C:\\a.jpg", "a.jpg", "a.jpg"]
    drop = client.post(f"{api}/drops", json={"files": [[name, 1, 0] for name in names]}).json()
    for number in drop["numbers"]:
        assert client.put(f"{api}/drops/{number}", content=b"too long").status_code == 400
        assert client.put(f"{api}/drops/{number}", content=b"x").status_code == 200
    (folder,) = map(Path, drop["folders"])
    assert (folder.parent, len(list(folder.rglob("*.jpg")))) == (survey / "dropped", len(names))


def test_no_decision_is_taken_without_a_version(client, api, reader):
    paths = make_app(Workspace("ann"), "", 0).openapi()["paths"]
    verbs = [path.rpartition("/")[2] for path in paths if "/decisions/" in path]
    assert len(verbs) > 10
    for verb in verbs:
        refusal = client.post(f"{api}/decisions/{verb}", json={"who": "ann"}).json()
        assert {"seen", "versions"} & set(refusal["fields"]), verb
    step = client.post(f"{api}/decisions/decide", json=decision(reader, note="a")).json()["step"]
    blind = {"who": "ann", "step": step, "summary": "", "versions": {}}
    assert client.post(f"{api}/decisions/undo", json=blind).status_code == 409


def test_of_decisions_sent_at_once_on_one_version_just_one_is_kept(client, api, reader):
    def write(body):
        return client.post(f"{api}/decisions/decide", json=body).status_code

    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(write, [decision(reader, note=str(n)) for n in range(16)]))
    assert sorted(codes) == [200, *[409] * 15]
    assert reader.finding(1).note == str(codes.index(200))


def test_the_report_follows_a_decision_by_itself(client, api, reader, survey):
    client.post(f"{api}/decisions/decide", json=decision(reader, note="a new note"))
    deadline = time.monotonic() + 60
    while (report := (survey / "report.html").read_bytes()) == WITHDRAWN:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert b"a new note" in report


@pytest.mark.parametrize("end", ["SIGHUP", "SIGKILL"])
def test_the_report_is_not_stale_once_the_terminal_is_closed(survey, reader, tmp_path, end):
    own = Server(tmp_path, survey)
    decide = f"/api/surveys/{own.open(survey)}/decisions/decide"
    assert own.client.post(decide, json=decision(reader, note="a new note")).status_code == 200
    own.stop(signal.Signals[end])
    report = (survey / "report.html").read_bytes()
    assert b"a new note" in report or (end, report) == ("SIGKILL", WITHDRAWN)


def test_mistakes_in_the_command_are_named(cli, survey, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert "not a survey" in cli("review", "typo", "--no-browser", code=2).stderr
    assert "--tiles" in cli("review", survey, "--no-browser", "--tiles", "osm", code=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "Port" in cli("review", survey, "--no-browser", "--port", port, code=2).stderr
