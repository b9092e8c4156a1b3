"""How quickly Davit reacts, on the test cluster. `./dev bench cluster` runs this and prints it."""

import json
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from callers import Callers
from cluster import FUNCTIONS, get, kubectl
from gateway_client import scale_labels
from waiting import becomes, eventually

ROUNDS = 9


@pytest.fixture
def report(capsys):
    def show(what, seconds):
        with capsys.disabled():
            print(
                f"\n{what}: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s"
            )

    return show


@contextmanager
def watching_pods(name):
    """Gives a list that grows with (time, pod), as Kubernetes publishes changes."""
    path = f"/api/v1/namespaces/{FUNCTIONS}/pods?watch=1&labelSelector=faas_function%3D{name}"
    seen = []
    command = ["kubectl", "get", "--raw", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watch, ThreadPoolExecutor() as pool:
        pool.submit(
            seen.extend, ((time.monotonic(), json.loads(x)["object"]) for x in watch.stdout)
        )
        try:
            yield seen
        finally:
            watch.terminate()


def address_published(seen, host):
    times = (at for at, pod in seen if pod["metadata"]["name"] == host and "podIP" in pod["status"])
    return eventually(lambda: next(times, None))


def test_waking(gateway, report):
    gateway.deploy("sleeper")
    whole, after_address = [], []
    with watching_pods("sleeper") as seen:
        for _ in range(ROUNDS):
            gateway.scale("sleeper", 0)
            eventually(lambda: not get("pods"))
            began = time.monotonic()
            host = gateway.call("sleeper").json()["host"]
            ended = time.monotonic()
            gateway.settled("sleeper")
            whole.append(ended - began)
            after_address.append(ended - address_published(seen, host))
    report("call to first reply, from zero", whole)
    report("pod's address published to first reply", after_address)


def test_updating(gateway, report):
    gateway.deploy("updated")
    seconds = []
    for version in map(str, range(ROUNDS)):
        old, began = gateway.ready("updated"), time.monotonic()
        gateway.change("PUT", "functions", gateway.spec("updated", env={"v": version}))
        eventually(lambda old=old: not old & gateway.ready("updated"))
        seconds.append(time.monotonic() - began)
        assert gateway.call("updated").json()["env"]["v"] == version
        becomes(lambda: len(get("pods")), 1)
    report("update to old pod out of routing", seconds)


def test_reweighting(gateway, report):
    gateway.deploy("weighed")
    [pod], seconds = gateway.ready("weighed"), []
    for weight in range(ROUNDS):
        began = time.monotonic()
        kubectl("annotate", "pod", pod, "--overwrite", f"davit.dev/weight={weight}")
        becomes(lambda: gateway.status("weighed")["instances"][0]["weight"], weight)
        seconds.append(time.monotonic() - began)
    report("kubectl annotate to weight in force", seconds)


def test_burst(gateway, report):
    gateway.deploy("bursty", labels=scale_labels(max=2, target=50, down_window="1s"))
    seconds = []
    for _ in range(ROUNDS):
        becomes(lambda: gateway.replicas("bursty"), 1)
        began = time.monotonic()
        with Callers(gateway, "bursty", pause=0.04):
            becomes(lambda: gateway.replicas("bursty"), 2)
            seconds.append(time.monotonic() - began)
    report("burst of about twice the target to a higher count", seconds)
