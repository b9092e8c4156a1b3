"""Scaling on a Pulsar backlog: on a real broker, and with TLS and tokens on a scripted one."""

import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import install
import pytest
from cluster import FUNCTIONS, apply, get, kubectl, run
from mesh_manifests import component
from mesh_objects import add_pulsar_config, await_ready, conditions, count, told
from pulsar_client import EXCLAIM_PACKAGE, Pulsar
from pulsar_images import EXCLAIM_CLASS, PULSAR_IMAGE
from waiting import becomes, eventually, stays

pytestmark = pytest.mark.testcluster
TOPICS = "/admin/v2/persistent/public/default"
TEST_HOST = "10.77.0.1"  # Where pods of tools/testcluster reach this process.
FOLLOWS = {"davit.dev/backlog-target": "10"}


@pytest.fixture(scope="module", autouse=True)
def short_window(installed):
    install.helm_install("scaling.downWindow=5s")
    yield
    install.helm_install()


@pytest.fixture
def admin_api(gateway, tmp_path):
    """Gives the replies, by path, for the test to change. A path with none is 404."""
    replies = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = urlsplit(self.path).path
            status, reply = (200, replies[path]) if path in replies else (404, {})
            if self.headers["Authorization"] != "Bearer s3cret":
                status = 401
            elif isinstance(reply, int):
                status = reply
            elif "authoritative" not in self.path:  # As a broker that does not own the topic.
                status = 307
            self.send_response(status)
            self.send_header("Location", f"{url}{path}?authoritative=true")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=broker"]
    run("openssl", *request, "-keyout", key, "-out", certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer((TEST_HOST, 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        url = f"https://{TEST_HOST}:{server.server_port}"
        add_pulsar_config(web_url=url)
        kubectl("create", "secret", "generic", "ca", f"--from-file={certificate}")
        plugin = "clientAuthenticationPlugin=org.apache.pulsar.client.impl.auth.AuthenticationToken"
        login = [
            f"--from-literal={plugin}",
            "--from-literal=clientAuthenticationParameters=token:s3cret",
        ]
        kubectl("create", "secret", "generic", "login", *login)
        threading.Thread(target=server.serve_forever).start()
        yield replies
        server.shutdown()


def test_replicas_follow_a_patterns_backlog_and_hold_while_pulsar_is_away(admin_api):
    def backlog(messages):
        return {"subscriptions": {"public/default/reader": {"msgBacklog": messages}}}

    names = ["a", "b-partition-0", "b-partition-1", "priced"]
    admin_api[TOPICS] = [f"persistent://public/default/{name}" for name in names]
    admin_api[f"{TOPICS}/priced/stats"] = backlog(1000)
    tls = {"enabled": True, "certSecretName": "ca", "certSecretKey": "ca.pem"}
    fields = {
        "annotations": FOLLOWS,
        "minReplicas": 0,
        "maxReplicas": 5,
        "input": {"topicPattern": "persistent://public/default/(?!priced)[a-z]+"},
        "pulsar": {"pulsarConfig": "pulsar", "authSecret": "login", "tlsConfig": tls},
    }
    apply(component("reader", **fields))
    await_ready("reader")
    stays(lambda: count("reader-function"), 0, seconds=3)
    assert not get("hpa")

    admin_api[f"{TOPICS}/a/stats"] = {"storageSize": 90, "subscriptions": {}}
    becomes(lambda: count("reader-function"), 1)
    admin_api[f"{TOPICS}/a/stats"] = backlog(9)
    admin_api[f"{TOPICS}/b/partitioned-stats"] = backlog(20)
    becomes(lambda: count("reader-function"), 3)

    admin_api[f"{TOPICS}/a/stats"] = 503
    admin_api[f"{TOPICS}/b/partitioned-stats"] = backlog(0)
    eventually(lambda: "count is held" in told("reader", "Backlog"))
    stays(lambda: count("reader-function"), 3, seconds=8)
    listing = admin_api.pop(TOPICS)
    del admin_api[f"{TOPICS}/a/stats"]
    fields["input"] = {"topics": ["a"]}
    apply(component("reader", **fields))
    eventually(lambda: "404" in told("reader", "Backlog"))
    admin_api[TOPICS] = listing
    becomes(lambda: count("reader-function"), 0)

    tls["hostnameVerification"] = True  # The certificate is not for this address.
    apply(component("reader", **fields))
    eventually(lambda: "certificate" in told("reader", "Backlog"))


@pytest.fixture
def pulsar(gateway):
    own_ip = {
        "name": "ADVERTISED_ADDRESS",
        "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}},
    }
    container = {
        "name": "broker",
        "image": PULSAR_IMAGE,
        "command": ["/pulsar/bin/standalone"],
        "env": [own_ip],
    }
    metadata = {"name": "broker", "namespace": FUNCTIONS}
    apply(
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": metadata,
            "spec": {"containers": [container]},
        }
    )
    host = eventually(lambda: get("pod", "broker")["status"].get("podIP"), timeout=120)
    broker = Pulsar(host)
    broker.wait_until_ready()
    add_pulsar_config(host)
    return broker


@pytest.mark.slow
def test_a_real_java_function_wakes_on_a_backlog_sleeps_and_loses_nothing(pulsar):
    pulsar.upload_exclaim()
    pulsar.create_topic("words", partitions=2)
    pulsar.create_topic("shouts")
    pulsar.create_subscription("shouts", "test")
    text = {"typeClassName": "java.lang.String"}
    apply(
        component(
            "exclaim",
            annotations=FOLLOWS,
            image=PULSAR_IMAGE,
            className=EXCLAIM_CLASS,
            java={
                "jar": "exclaim.jar",
                "jarLocation": EXCLAIM_PACKAGE,
                "log": {"rotatePolicy": "TimedPolicyWithDaily"},
            },
            input=text | {"topics": ["persistent://public/default/words"]},
            output=text | {"topic": "persistent://public/default/shouts"},
            funcConfig={"note": "it's $HOME", "ratio": 0.5},
            minReplicas=0,
            maxReplicas=1,
            cleanupSubscription=True,
            resources={"requests": {"cpu": "50m", "memory": "256Mi"}, "limits": {"memory": "1Gi"}},
        )
    )
    await_ready("exclaim")
    sent = []
    for batch in ("before it has ever subscribed", "while it sleeps"):
        assert count("exclaim-function") == 0
        sent += [f"{batch} {i}" for i in range(50)]
        pulsar.produce("words", sent[-50:])
        becomes(lambda: sorted(pulsar.read("shouts")), sorted(f"{each}!" for each in sent), 240)
        assert "ERROR" not in kubectl("logs", "exclaim-function-0").stdout
        eventually(lambda: not get("pod", "exclaim-function-0"), timeout=90)
    assert conditions("exclaim")["Backlog"]["status"] == "True"

    assert pulsar.subscriptions("words") == ["public/default/exclaim"]
    kubectl("delete", "pulsarfn", "exclaim", "--timeout=120s")
    assert pulsar.subscriptions("words") == []
