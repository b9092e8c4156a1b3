"""Half an hour of calls, deploys and looks at the dashboard leaves the gateways no larger."""

import itertools
import os
import statistics
import time

import install
import pytest
from callers import Callers, Submitters
from camel_manifests import integration, ticking
from cluster import apply, kubectl
from gateway_client import Gateway, scale_labels
from mesh_manifests import component
from mesh_objects import add_pulsar_config
from objects import name_of
from processes import descriptors, resident_mib
from queue_support import depths
from waiting import becomes

pytestmark = [pytest.mark.slow, pytest.mark.testcluster]

MINUTES = float(os.environ.get("DAVIT_SOAK_MINUTES", "30"))
ROUND_SECONDS = 20


def churn(gateway, number):
    """Names are new each time, so that whatever is kept by name would grow."""
    name = f"brief-{number}"
    apply(integration(name + "-route", flows=[ticking()]), component(name + "-stream"))
    gateway.deploy(name, labels=scale_labels(min=0))
    for _ in range(50):
        assert gateway.call(name, log="a line").status == 200
    assert gateway.logs(name, tail=5)
    assert gateway.api("GET", "explain", name=name).status == 200
    gateway.change("DELETE", "functions", {"functionName": name})
    kubectl("delete", "it,pulsarfn", "--all", "--wait=false")
    gateway.update("steady", env={"round": str(number)}, labels=scale_labels(max=2))


def look_at_dashboard(pod, login):
    dashboard = Gateway(f"http://{pod['status']['podIP']}:8081", "", {})
    subject = {"kind": "function", "namespace": "openfaas-fn", "name": "steady"}
    for route in ("workloads", "workload", "traffic", "logs", "sizing", "queue"):
        headers = login | {"X-Davit-Dashboard": "1"}
        dashboard.request("GET", f"/api/{route}", None, headers, **subject).json()


def test_memory_and_descriptors_stay_flat(charts_nats, gateway):
    add_pulsar_config()
    gateway.deploy("steady", labels=scale_labels(max=2))
    pods = install.leader_and_follower()
    pids = list(map(install.process_of, pods))
    samples, began = [], time.monotonic()
    with (
        Callers(gateway, "steady", threads=4, pause=0.05) as callers,
        Submitters(gateway, "steady", threads=2, pause=0.1) as queued,
    ):
        for number in itertools.takewhile(
            lambda _: time.monotonic() < began + 60 * MINUTES, itertools.count(1)
        ):
            churn(gateway, number)
            for pod in pods:
                look_at_dashboard(pod, gateway.login)
            time.sleep(max(0, began + number * ROUND_SECONDS - time.monotonic()))
            samples.append([(resident_mib(pid), descriptors(pid)) for pid in pids])
    assert (callers.failures, queued.failures) == ([], [])
    becomes(lambda: depths(gateway), {})
    print(f"{len(samples)} rounds, {len(callers.calls)} calls and {len(queued.calls)} queued")

    third, growth = len(samples) // 3, []
    for pod, series in zip(pods, zip(*samples, strict=True), strict=True):
        parts = [series[:third], series[third:-third], series[-third:]]
        mib, fds = ([statistics.median(each[i] for each in part) for part in parts] for i in (0, 1))
        print(
            f"{name_of(pod)}: by thirds {[round(each, 1) for each in mib]} MiB, {fds} descriptors"
        )
        growth.append((mib[2] - mib[1], fds[2] - fds[1]))
    assert all(mib < 1 and fds < 5 for mib, fds in growth), growth
