"""Day-to-day operation: the access and audit logs, traces, and secrets that are replaced."""

import json
import re
import socket
import ssl
import subprocess
from urllib.parse import urlsplit

from gateway_client import Gateway
from queue_support import deploy, submit
from waiting import becomes, eventually

TRACE = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


def test_the_access_log_has_a_line_for_each_call(start_up, tmp_path):
    log = tmp_path / "access.log"
    log.write_text('{"kept": true}\n')
    gateway = start_up("--access-log", log).gateway
    gateway.deploy("seen")
    headers = {"X-Call-Id": 'a"b\\', "traceparent": TRACE}
    gateway.request("POST", "/function/seen/x", "", headers, sleep="50ms", token="hush")
    becomes(lambda: log.read_text().count("\n"), 2)
    absent = gateway.call("absent")
    becomes(lambda: log.read_text().count("\n"), 3)

    kept, served, refused = map(json.loads, log.read_text().splitlines())
    assert kept == {"kept": True}
    assert 50_000 <= served.pop("micros") < 30_000_000
    assert re.fullmatch(r"\d{4}-.*Z", served.pop("time"))
    assert served == {
        "callId": 'a"b\\',
        "function": "seen.openfaas-fn",
        "method": "POST",
        "path": "/function/seen/x",
        "status": 200,
        "caller": "127.0.0.1",
        "replica": gateway.ready("seen").pop(),
        "traceparent": TRACE,
    }
    assert (refused["status"], refused["callId"]) == (404, absent.headers["X-Call-Id"])


def test_each_change_is_audited_without_its_content(start_up):
    up = start_up()
    up.gateway.change("POST", "secrets", {"name": "key", "value": "hush"})
    up.gateway.deploy("audited", env={"TOKEN": "hush"})
    up.gateway.scale("audited", 2)
    up.gateway.api("DELETE", "functions", {"functionName": "x\nforged"}, namespace="openfaas-fn")
    up.says("forged")

    lines = [json.loads(line) for line in re.findall(r"audit: (.*)", up.log())]
    assert [(each["method"], each["route"], each["name"], each["status"]) for each in lines] == [
        ("POST", "/system/secrets", "key", 202),
        ("POST", "/system/functions", "audited", 202),
        ("POST", "/system/scale-function/", "audited", 202),
        ("DELETE", "/system/functions", "x\nforged", 404),
    ]
    assert {(each["user"], each["caller"]) for each in lines} == {("admin", "127.0.0.1")}
    assert "hush" not in up.log()


def test_a_trace_goes_on_through_the_queue_to_the_callback(up_on_store, listen):
    gateway, function, callback = up_on_store().gateway, listen(), listen()
    deploy(gateway, "traced", function)
    trace = {"traceparent": TRACE, "tracestate": "own=1"}
    gateway.request("POST", "/function/traced", "", trace)
    submit(gateway, "traced", "", trace | {"X-Callback-Url": callback.url})
    for heard in (function.wait_for(1), function.wait_for(2), callback.wait_for(1)):
        assert {name: heard.headers.get_all(name) for name in trace} == {
            name: [value] for name, value in trace.items()
        }


def test_a_new_password_needs_no_restart(start_up):
    up = start_up()
    old, new = up.gateway, Gateway(up.gateway.url, "sesame", {})
    old.deploy("nosy")
    (up.state / "password").write_text("\n")
    up.says("keeping the last password: .* is empty")
    assert old.api("GET", "info").status == 200

    (up.state / "password").write_text("sesame\r\n")
    becomes(lambda: new.api("GET", "info").status, 200)
    assert old.api("GET", "info").status == 401
    for login in (old.login, new.login):
        seen = old.request("POST", "/function/nosy", "", login).json()
        assert "Authorization" not in seen["headers"]


def make_certificate(folder, name):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=davit"
    files = ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
    subprocess.run(
        ["openssl", *request.split(), *files], cwd=folder, check=True, capture_output=True
    )
    return ssl.PEM_cert_to_DER_cert((folder / f"{name}.crt").read_text())


def test_a_new_certificate_needs_no_restart(start_up, tmp_path):
    first, second = make_certificate(tmp_path, "tls"), make_certificate(tmp_path, "next")
    up = start_up("--tls-cert", "tls.crt", "--tls-key", "tls.key")
    address = ("127.0.0.1", urlsplit(up.gateway.url).port)
    anyone = ssl.create_default_context()
    anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE

    def served():
        return ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(address))

    with anyone.wrap_socket(socket.create_connection(address)) as kept:
        (tmp_path / "next.crt").replace(tmp_path / "tls.crt")
        up.says("keeping the last certificate: cannot use the TLS key with its certificate")
        assert served() == first

        (tmp_path / "next.key").replace(tmp_path / "tls.key")
        eventually(lambda: served() == second)
        kept.sendall(b"GET /healthz HTTP/1.1\r\nHost: davit\r\n\r\n")
        assert kept.recv(12) == b"HTTP/1.1 200"
