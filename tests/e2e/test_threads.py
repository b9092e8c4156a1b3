"""Everything that the gateway's threads share, changed while they serve. `./dev test threads` runs
this under ThreadSanitizer."""

from callers import Callers, Submitters
from gateway_client import Gateway, scale_labels
from queue_support import depths, metrics
from waiting import becomes


def test_four_workers_serve_through_changes_of_every_kind(start_up, tmp_path):
    flags = ["--threads=4", "--metrics-listen=127.0.0.1:0", "--access-log", tmp_path / "access.log"]
    server = start_up(*flags)
    gateway = server.gateway
    dashboard = Gateway(gateway.request("GET", "/ui/").headers["Location"], "", {})
    labels = scale_labels(max=3, target=100000)
    gateway.deploy("free", labels=labels)
    gateway.deploy("limited", labels=labels, env={"max_inflight": "2"})

    with (
        Callers(gateway, "free", threads=6) as free,
        Callers(gateway, "limited", threads=4) as limited,
        Submitters(gateway, "free", threads=2, pause=0.01) as queued,
    ):
        for number, replicas in enumerate([3, 0, 2, 1]):
            gateway.scale("free", replicas)
            gateway.update("limited", labels=labels, env={"max_inflight": str(number + 1)})
            gateway.password = f"password-{number}"
            (server.state / "password").write_text(gateway.password)
            becomes(
                lambda: (
                    gateway.request("GET", "/function/free", None, gateway.login).status
                    == gateway.api("GET", "info").status
                ),
                True,
            )
            page = gateway.login | {"X-Davit-Dashboard": "1"}
            assert dashboard.request("GET", "/api/traffic", None, page, name="free").json()
            assert metrics(server)
            free.await_more(200)
    assert free.failures + limited.failures + queued.failures == []
    becomes(lambda: depths(gateway), {})
