"""`batch:NAME`: requests go to a file in OpenAI's Batch format, and replies come from one."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from butfor.errors import InputError
from butfor.files import read_lines, write_file
from butfor.llm.backend import Halt, Llm, TryAgain
from butfor.llm.completions import LIMIT_FIELDS, Dialect, find_complaint, read_completion
from butfor.llm.messages import Reply, Request
from butfor.llm.settings import LlmSettings

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000


class BatchLlm(Llm):
    """It answers only from output files. What they lack is gathered for the next batch."""

    def __init__(self, settings: LlmSettings) -> None:
        super().__init__(settings)
        # A batch cannot adapt midway, so it starts with the field that all OpenAI's llms take.
        self._dialect = Dialect(LIMIT_FIELDS[::-1])
        self._folder = Path()
        self._delivered: dict[str, list[tuple[int, Any]]] = {}
        self._wanted: dict[str, Request] = {}

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        raise Halt("a batch is answered through files")

    def read_deliveries(self, folder: Path | None) -> None:
        """Take in the output and error files in `folder`/batch, and those in the settings."""
        if folder is None:
            raise InputError(f"{self.name} needs a folder for its files: give --out")
        if self._folder == folder / "batch":
            return
        self._folder, self._delivered, self._wanted = folder / "batch", {}, {}
        dropped = [each for each in sorted(self._folder.glob("*.json*")) if each.is_file()]
        given = [Path(each) for each in self.settings.replies]
        for path in dict.fromkeys(dropped + given):
            rows = list(self._rows(path))
            if not rows and path in given:
                raise InputError(f"{path} holds no replies in OpenAI's Batch output format")
            for key, status, body in rows:
                self._delivered.setdefault(key, []).append((status, body))

    def delivered(self, key: str, request: Request) -> Reply | None:
        """The reply in the files, or else `None`, and the request joins the next batch."""
        responses = self._delivered.get(key, ())
        settled = None
        for status, body in responses:
            sent = self._body(request)
            if not (complaint := find_complaint(status, body)):
                return read_completion(body, sent)
            if self._dialect.has_learnt(complaint):
                continue
            if field := self._dialect.learn(complaint, sent):
                self.warn(f"the service rejects `{field}`, so the next batch goes without it")
            else:
                try:
                    settled = complaint.settle()
                except (TryAgain, Halt):
                    self.warn(f"some requests failed, and are in the next batch: {complaint}")
        if settled is None:
            self._wanted[key] = request
        return settled

    def write_requests(self) -> str | None:
        """Write all the requests that are still wanted, and say what to do with them."""
        stem = re.sub(r"[^\w.-]+", "-", self.settings.parts()[1])[:80].strip("-.")
        if self.settings.name or stem != self.settings.parts()[1]:
            stem += "-" + hashlib.sha256(self.name.encode()).hexdigest()[:6]
        paths = []
        for number, lines in enumerate(self._files(), 1):
            self._folder.mkdir(parents=True, exist_ok=True)
            part = f"-{number}" if number > 1 else ""
            paths.append(self._folder / f"{stem}-requests{part}.jsonl")
            write_file(paths[-1], "".join(lines))
        for old in set(self._folder.glob(f"{stem}-requests*.jsonl")) - set(paths):
            if not any(self._rows(old)):
                old.unlink()
        if not paths:
            return None
        return (
            f"{len(self._wanted):,} requests are in {', '.join(map(str, paths))}. Put the batch's "
            f"output in {self._folder} or give it as --replies FILE, and run the same command"
        )

    def _body(self, request: Request) -> Mapping[str, Any]:
        return self._dialect.body(self.settings.parts()[1], self.fields(request))

    def _files(self) -> Iterator[list[str]]:
        lines: list[str] = []
        size = 0
        for key, request in self._wanted.items():
            row = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions"}
            line = json.dumps(row | {"body": self._body(request)}) + "\n"
            if lines and (len(lines) == MOST_REQUESTS or size + len(line) > MOST_BYTES):
                yield lines
                lines, size = [], 0
            lines.append(line)
            size += len(line)
        if lines:
            yield lines

    def _rows(self, path: Path) -> Iterator[tuple[str, int, Any]]:
        """The key, status and body of each line of an output or error file."""
        for number, line in enumerate(read_lines(path), 1):
            try:
                if not line.strip() or "url" in (row := json.loads(line)):  # A request has a url.
                    continue
                response = row.get("response") or {}
                body = {"error": row["error"]} if row.get("error") else response["body"]
                yield str(row["custom_id"]), int(response.get("status_code") or 200), body
            except (ValueError, RecursionError, TypeError, KeyError, AttributeError):
                if not any(str(path) in warning for warning in self.warnings):
                    self.warn(f"{path}, line {number}: this is not a batch reply, and is left out")
