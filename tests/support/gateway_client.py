"""A plain HTTP client for the gateway and its management API."""

import base64
import http.client
import json
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

from waiting import eventually


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self):
        assert self.status == 200, (self.status, self.text)
        return json.loads(self.text)


def scale_labels(**settings):
    """scale_labels(zero_duration="1s") is {"com.openfaas.scale.zero-duration": "1s"}."""
    return {
        "com.openfaas.scale." + key.replace("down_", "down.").replace("_", "-"): str(value)
        for key, value in settings.items()
    }


class Gateway:
    def __init__(self, url, password, template):
        """`template` holds the fields that make the probe run on this platform."""
        self.url = url
        self.password = password
        self.template = template

    @property
    def login(self):
        token = base64.b64encode(f"admin:{self.password}".encode()).decode()
        return {"Authorization": f"Basic {token}"}

    def connect(self, timeout=60):
        return http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=timeout)

    def request(self, method, path, body=None, headers=None, **query):
        connection = self.connect()
        try:
            target = f"{path}?{urlencode(query)}" if query else path
            connection.request(method, target, body, headers or {})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())
        finally:
            connection.close()

    def api(self, method, route, body=None, **query):
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        return self.request(method, f"/system/{route}", text, self.login, **query)

    def change(self, method, route, body=None, **query):
        reply = self.api(method, route, body, **query)
        assert reply.status == 202, reply.text
        return reply

    def call(self, name, body="", **query):
        return self.request("POST", f"/function/{name}", body, **query)

    def spec(self, name, env=None, **fields):
        variables = self.template["envVars"] | (env or {})
        return self.template | {"service": name, "envVars": variables} | fields

    def deploy(self, name, **fields):
        self.change("POST", "functions", self.spec(name, **fields))
        return self.settled(name, fields.get("namespace", ""))

    def update(self, name, **fields):
        self.change("PUT", "functions", self.spec(name, **fields))
        return self.settled(name)

    def scale(self, name, replicas):
        self.change("POST", f"scale-function/{name}", {"replicas": replicas})

    def status(self, name, namespace=""):
        return self.api("GET", f"function/{name}", namespace=namespace).json()

    def replicas(self, name):
        return self.status(name)["replicas"]

    def ready(self, name):
        """The names of the replicas that take calls."""
        instances = self.status(name).get("instances", [])
        return {each["name"] for each in instances if each["phase"] == "Ready"}

    def settled(self, name, namespace="", timeout=90):
        def check():
            status = self.status(name, namespace)
            assert not status.get("rollingOut"), status
            assert status["availableReplicas"] == status["replicas"], status
            return status

        return eventually(check, timeout, interval=0.1)

    def logs(self, name, **query):
        reply = self.api("GET", "logs", name=name, **query)
        assert reply.status == 200, reply.text
        return [json.loads(line) for line in reply.text.splitlines()]

    def remove_all(self):
        for function in self.api("GET", "functions").json():
            self.api("DELETE", "functions", {"functionName": function["name"]})
