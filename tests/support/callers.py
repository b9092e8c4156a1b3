"""Steady load from a few threads, each on a connection that it keeps."""

import http.client
import itertools
import json
import threading
import time
from dataclasses import dataclass
from urllib.parse import urlencode

from waiting import eventually


@dataclass
class Call:
    id: str
    began: float
    ended: float
    status: int  # 0 if there was no reply.
    detail: str  # Who answered, or what went wrong.


def replica_of(echo):
    """Tells replicas apart: pods by their host name, and processes by their id."""
    return f"{echo['host']}/{echo['pid']}"


class Callers:
    """Sends POSTs while in a `with` block. None is ever sent twice."""

    route, success = "/function", 200

    def __init__(self, gateway, function, threads=4, pause=0.0, with_ids=False, **query):
        self.calls = []
        self._gateway = gateway
        self._function = function
        self._pause = pause
        self._with_ids = with_ids
        self._query = query
        self._numbers = itertools.count()
        self._stop = threading.Event()
        self._threads = [threading.Thread(target=self._run) for _ in range(threads)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    @property
    def failures(self):
        return [call for call in self.calls if call.status != self.success]

    def await_more(self, count, timeout=120):
        goal = len(self.calls) + count
        eventually(lambda: len(self.calls) >= goal, timeout)

    def _run(self):
        connection = self._gateway.connect()
        while not self._stop.wait(self._pause):
            self.calls.append(self._call(connection))
        connection.close()

    def _call(self, connection):
        call_id, began = f"{id(self)}-{next(self._numbers)}", time.monotonic()
        query = urlencode(self._query | ({"id": call_id} if self._with_ids else {}))
        try:
            connection.request("POST", f"{self.route}/{self._function}?{query}", b"x")
            reply = connection.getresponse()
            status, text = reply.status, reply.read().decode()
            detail = replica_of(json.loads(text)) if status == 200 else text
        except (OSError, http.client.HTTPException) as error:
            connection.close()
            status, detail = 0, repr(error)
        return Call(call_id, began, time.monotonic(), status, detail)


class Submitters(Callers):
    """The same, through the queue."""

    route, success = "/async-function", 202
