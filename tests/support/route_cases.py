"""The cases in tests/routes: NAME.yaml is routes, and NAME.json is what Camel did with them.

In NAME.json, `given` is written by the case's author: `properties`, `files` to put in the folder,
and `requests` to send. The rest is recorded: `log`, `replies` and `files`, or `starts: false`.
A case ends when its requests are answered and, if it has the step `log: done`, that has run.
"""

import http.client
import json
from contextlib import closing

from route_engines import ROUTES, StartFailed
from waiting import eventually

FRAMING_HEADERS = {"connection", "content-length", "date", "transfer-encoding"}


class Case:
    def __init__(self, route):
        self.name = route.stem
        self.route = route
        self.fixture = route.with_suffix(".json")
        self.recorded = json.loads(self.fixture.read_text()) if self.fixture.exists() else {}
        self.given = self.recorded.pop("given", {})

    def record(self, answer):
        self.recorded = answer
        whole = ({"given": self.given} if self.given else {}) | answer
        self.fixture.write_text(json.dumps(whole, indent=2, ensure_ascii=False) + "\n")

    def answer_of(self, engine, folder):
        for name, text in self.given.get("files", {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        try:
            with engine.run(self.route, folder, self.given.get("properties")) as run:
                replies = [_send(run.port, **each) for each in self.given.get("requests", [])]
                if "log: done" in self.route.read_text():
                    eventually(lambda: "done" in run.messages(), timeout=15, interval=0.005)
        except StartFailed:
            return {"starts": False}
        log = ["{level} [{logger}] {message}".format(**entry) for entry in run.log()]
        parts = {"log": log, "replies": replies, "files": _files_in(folder)}
        text = json.dumps({key: part for key, part in parts.items() if part})
        text = text.replace(str(folder), "{{folder}}")
        return json.loads(text.replace(f"127.0.0.1:{run.port}", "127.0.0.1:{{port}}"))


def all_cases():
    return [Case(route) for route in sorted(ROUTES.glob("*.yaml"))]


def _files_in(folder):
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): file.read_text() for file in files}


def _send(port, line, headers=None, body=None, status_only=False):
    """`line` is like "GET /path". `status_only` is for replies that the web server words."""
    headers = dict(headers or {})
    content = None if body is None else body.encode()
    if content is not None:
        headers["Content-Length"] = len(content)
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=15)) as connection:
        connection.putrequest(*line.split(), skip_accept_encoding=True)
        for name, value in headers.items():
            connection.putheader(name, value)
        connection.endheaders(content)
        reply = connection.getresponse()
        text = reply.read().decode()
    if status_only:
        return {"to": line, "status": reply.status}
    names = sorted({name.lower() for name in reply.headers} - FRAMING_HEADERS)
    kept = {name: ", ".join(reply.headers.get_all(name)) for name in names}
    return {"to": line, "status": reply.status, "headers": kept, "body": text}
