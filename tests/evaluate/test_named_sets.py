"""Fetching by name, from a server on the loopback address that stands in for the publishers."""

import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from butfor import ButforError
from butfor.evaluate.datasets import load, named

COPA = "/Haoang97/CausalProbe-2024/HEAD/benchmarks/copa.json"
ROW = {"asks-for": "cause", "context": "Fog.", "choice_0": "Cold.", "choice_1": "Tea.", "answer": 0}
BODY = json.dumps([ROW]).encode()


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"") + self.server.withheld))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files, server.asked, server.withheld = {}, [], 0
        monkeypatch.setenv("BUTFOR_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("BUTFOR_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_set_is_fetched_once(server):
    server.files[COPA] = BODY
    first, second = load("copa"), load("COPA")
    assert first == second
    assert (first.name, first.questions[0].context, server.asked) == ("copa", "Fog.", [COPA])


@pytest.mark.parametrize(
    ("body", "withheld", "message"),
    [
        (None, 0, "404"),
        (BODY, 5, "cannot fetch"),
        (b"<html>Sign in</html>", 0, "did not give the questions"),
        (BODY, named.MAX_DOWNLOAD, "too large"),
    ],
)
def test_a_bad_download_is_not_cached(server, tmp_path, body, withheld, message):
    server.files[COPA], server.withheld = body, withheld
    with pytest.raises(ButforError, match=message):
        load("copa")
    assert not list((tmp_path / "cache" / "data").iterdir())
    server.files[COPA], server.withheld = BODY, 0
    assert len(load("copa").questions) == 1


def test_only_the_wanted_files_come_out_of_an_archive(server, tmp_path):
    meta = {"story_id": "tea", "graph_id": "chain", "model_id": 3}
    row = {"desc_id": "x", "given_info": "", "question": "Does it?", "answer": "no", "meta": meta}
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("v1/cladder-v1-q-balanced.json", json.dumps([row]))
        archive.writestr("../cladder-v1-meta-models.json", json.dumps([meta | {"background": "T"}]))
        archive.writestr("other.json", BODY)
    server.files["/causalNLP/cladder/HEAD/data/cladder-v1.zip"] = stream.getvalue()
    assert load("cladder").questions[0].context == "T"
    assert [path.parent.name for path in tmp_path.rglob("*.json")] == ["cladder"] * 2


def test_quite_is_fetched_network_by_network(server):
    folder = "/boschresearch/quite-emnlp24/HEAD/data/quite-corpus"
    pairs = [{"id": 0, "evidences": [], "query": "Chance?", "answer": 0.5}]
    network = json.dumps({"numeric_premises": [{"content": "A"}], "evidence_query_pairs": pairs})
    server.files[f"{folder}/Metadata.csv"] = b"filename,split\na0,test\nb0,train\n../c,test\n"
    server.files |= {f"{folder}/data/{name}.json": network.encode() for name in ("a0", "b0")}
    assert [question.metadata["split"] for question in load("quite").questions] == ["test", "train"]


def test_a_file_comes_before_a_name_and_a_misspelling_fetches_nothing(server, tmp_path):
    (tmp_path / "copa").write_text("text,answer\nDid it?,yes\n")
    assert load("copa").kind == "own"
    with pytest.raises(ButforError, match="did you mean cladder"):
        load("clader")
    with pytest.raises(ButforError, match="no file"):
        load("cladder.csv")
    assert not server.asked
