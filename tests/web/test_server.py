import json
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from butfor.cli import main

MODEL = """ill -> treated -> well
ill -> well
P(ill) = 0.3
P(treated | ill) = 0.9
P(treated | not ill) = 0.1
P(well | ill, treated) = 0.5
P(well | not ill, treated) = 0.95"""
SOLVE = {"notation": MODEL, "query": "P(well | do(treated))"}


def request(address, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=120)
    data = json.dumps(body) if isinstance(body, dict) else body
    headers = {"Content-Type": "application/json", **headers}
    connection.request("GET" if body is None else "POST", path, data, headers)
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    is_json = response.headers["Content-Type"] == "application/json"
    return response, json.loads(text) if is_json else text


def rows(address, notation, *picks):
    names = ("how", "variable", "state", "relation")
    scene = {"picks": [dict(zip(names, pick, strict=False)) for pick in picks]}
    _, reply = request(address, "/api/explore", {"notation": notation, "scene": scene})
    return {row["label"]: row for row in reply["rows"]}


def test_seeing_and_doing_match_arithmetic_by_hand(address):
    for how in ("see", "do"):
        found = rows(address, MODEL, (how, "treated", True))
        assert found["well"]["doing"]["value"] == pytest.approx(0.3 * 0.5 + 0.7 * 0.95)
        assert found["well"]["seeing"]["value"] == pytest.approx((0.27 * 0.5 + 0.07 * 0.95) / 0.34)
        assert found["well"]["before"]["status"] == "bounded"
        assert found["ill"]["doing"]["value"] == found["ill"]["before"]["value"] == 0.3


def test_what_is_observed_stays_observed_beside_what_is_set(address):
    row = rows(address, MODEL, ("do", "treated", True), ("see", "well", True))["ill"]
    assert row["doing"]["query"] == "P(ill | do(treated), well)"
    assert row["doing"]["value"] == pytest.approx(0.15 / 0.815)


def test_states_that_look_like_numbers_or_truths_stay_states(address):
    model = 'dose in {1, 2, "true"}\ndose -> y\nP(y | dose=1) = 0.2\nP(y | dose="true") = 0.7'
    assert rows(address, model, ("do", "dose", "1"))["y"]["doing"]["value"] == 0.2
    assert rows(address, model, ("do", "dose", "true"))["y"]["doing"]["value"] == 0.7


def test_continuous_picks(address):
    model = "x = normal(0, 1)\ny = 2*x + normal(0, 1)"
    row = rows(address, model, ("see", "y", 1))["mean x"]
    assert (row["seeing"]["value"], row["doing"]["value"]) == pytest.approx((2 / 5, 0))
    assert "doing" not in rows(address, model, ("see", "y", 0, ">"))["mean x"]


def test_a_faulty_query_still_leaves_a_graph(address):
    _, reply = request(address, "/api/solve", {**SOLVE, "query": "P(wel)"})
    assert "did you mean 'well'" in reply["query_error"]["problem"]
    assert {box["name"] for box in reply["graph"]["boxes"]} == {"ill", "treated", "well"}


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/api/solve", {**SOLVE, "notation": "a -> b\nb -> a"}, 422, "line 2"),
        ("/api/solve", {**SOLVE, "notation": 'a -> "\ud800'}, 422, "line 1"),
        ("/api/solve", {"notation": 3}, 400, "notation"),
        ("/api/solve", "{", 400, "JSON"),
        ("/api/ask", {"story": " "}, 422, "empty"),
        ("/api/open", {"name": "a.bif", "text": "variable {"}, 422, "a.bif, line 1"),
        ("/api/ask", {"story": "a" * 1_000_001}, 413, "1,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:20].encode("ascii", "replace").decode(),
)
def test_bad_input_is_explained(address, path, body, status, words):
    response, reply = request(address, path, body)
    assert response.status == status
    assert words in reply["message"]


def test_size_is_limited_without_a_declared_length(address):
    assert request(address, "/api/ask", iter([b" " * 1_000_000, b"{}"]))[0].status == 413


def test_only_the_page_itself_may_ask(address):
    def status(**headers):
        return request(address, "/api/solve", SOLVE, **headers)[0].status

    assert status(Origin=address.rstrip("/")) == 200
    assert status(Host="localhost:9000", Origin="http://localhost:9000") == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1@other.example"):
        assert status(Host=host) == request(address, "/", Host=host)[0].status == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        assert status(Origin=origin) == 403
    assert status(**{"Content-Type": "text/plain"}) == 415


def test_only_the_pages_own_files_are_served(address):
    assert address.startswith("http://127.0.0.1:")
    response, _ = request(address, "/")
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    for path in ("/../app.py", "/%2e%2e/app.py", "/docs", "/openapi.json"):
        assert request(address, path)[0].status == 404


def test_work_past_the_limit_is_stopped(impatient_address):
    response, reply = request(impatient_address, "/api/solve", SOLVE)
    assert response.status == 422
    assert "--time-limit" in reply["message"]


def test_a_request_that_never_arrives_is_refused(monkeypatch):
    guard, anyio = pytest.importorskip("butfor.web.guard"), pytest.importorskip("anyio")
    monkeypatch.setattr(guard, "UPLOAD_SECONDS", 0.01)
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "GET", "headers": [(b"host", b"localhost")]}
    anyio.run(guard.Guard(app=None), scope, anyio.sleep_forever, send)
    assert sent[0]["status"] == 408


def test_work_is_dropped_when_the_browser_stops_waiting():
    app, anyio = pytest.importorskip("butfor.web.app"), pytest.importorskip("anyio")

    class Gone:
        async def receive(self):
            return {"type": "http.disconnect"}

    assert anyio.run(app._respond, Gone(), anyio.sleep_forever).status_code == 499


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit, match="2"):
        main(["serve", *arguments])
    return capsys.readouterr().err


def test_a_taken_or_impossible_port_is_explained(address, capsys):
    assert "in use" in refusal(capsys, "--port", str(urlsplit(address).port))
    assert "65535" in refusal(capsys, "--port", "70000")
    assert "above 0" in refusal(capsys, "--time-limit", "nan")


def test_a_missing_extra_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    monkeypatch.delitem(sys.modules, "butfor.web.server", raising=False)
    assert "butfor[web]" in refusal(capsys)
