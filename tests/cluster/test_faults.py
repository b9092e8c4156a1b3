"""The five promises after each fault of faults.py, with every kind running and calls under way.

A seed chooses the order of the faults, and what each one strikes. DAVIT_FAULT_SEEDS lists others.
"""

import json
import os
import time
from collections import Counter
from random import Random

import faults
import install
import pytest
import yaml
from callers import Callers, Submitters
from camel_manifests import integration, ticking
from cluster import FUNCTIONS, SYSTEM, apply, get, kubectl, run, writes_by_davit
from gateway_client import scale_labels
from listener import Listener
from mesh_manifests import component
from mesh_objects import add_pulsar_config
from objects import HOSTNAME, is_ready, name_of, profile
from programs import DAVIT
from queue_support import retry
from sizing_objects import DEPLOYMENT, VPAS, defined
from waiting import becomes, eventually

pytestmark = [pytest.mark.slow, pytest.mark.testcluster]

SEEDS = os.environ.get("DAVIT_FAULT_SEEDS", "1 2 3").split()
CONTROL_PLANE = "10.77.0.1"
# Each set's count, and the node that its pods were told to keep off.
ASKED = {
    "deployment/work": (3, "node-1"),
    "deployment/sleeper": (0, None),
    "deployment/routes": (2, "node-2"),
    "statefulset/stream-function": (2, "node-3"),
}


def off(node):
    rule = {"key": HOSTNAME, "operator": "NotIn", "values": [node]}
    terms = {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}


def deploy_every_kind(gateway, ledger):
    add_pulsar_config()
    apply(
        profile("off-2", affinity=off("node-2")),
        integration("routes", {"davit.dev/profile": "off-2"}, flows=[ticking()], replicas=2),
        component("stream", replicas=2, pod={"affinity": off("node-3")}),
        {
            "apiVersion": "autoscaling.k8s.io/v1",
            "kind": "VerticalPodAutoscaler",
            "metadata": {"name": "work", "namespace": FUNCTIONS},
            "spec": {
                "targetRef": DEPLOYMENT | {"name": "work"},
                "recommenders": [{"name": "davit"}],
                "updatePolicy": {"updateMode": "Off"},
            },
        },
    )
    gateway.deploy("sleeper", labels=scale_labels(min=0))
    gateway.deploy(
        "work",
        env={"ledger": ledger.url},
        constraints=["node.hostname != node-1"],
        labels=scale_labels(target=100000, down_window="1h"),
        annotations={"davit.dev/keep-alive": "learned"} | retry(attempts=100, max_wait="2s"),
    )
    gateway.scale("work", 3)


def pods_of(name):
    selector = get(name)["spec"]["selector"]["matchLabels"]
    labels = ",".join(f"{key}={value}" for key, value in selector.items())
    return get("pods", "-l", labels) or []


def histories():
    """When each container was first seen, and the functions whose calls are remembered."""
    first_seen, learned = {}, set()
    for part in get("configmaps", "-l", "davit.dev/history", ns=SYSTEM) or []:
        if "sizing" not in name_of(part):
            learned |= set(part.get("data", {}))
            continue
        for line in map(json.loads, part["data"]["containers"].splitlines()):
            first_seen[line["name"]] = line["firstSeen"]
    return {"first seen": first_seen.get("work"), "learned": "work.openfaas-fn" in learned}


class Promises:
    """What must be as it was."""

    def __init__(self, gateway, ledger, callers, submitters):
        self.gateway, self.ledger = gateway, ledger
        self.callers, self.submitters = callers, submitters
        self.pods = eventually(self.settled_pods, 120, 1)
        self.templates = self.current_templates()
        self.specs = self.generations()
        eventually(lambda: all(histories().values()), 180, 2)
        self.histories = histories()
        self.failures = len(callers.failures)
        self.writes = len(writes_by_davit())

    @staticmethod
    def settled_pods():
        found = {}
        for name, (count, forbidden) in ASKED.items():
            assert get(name), name
            assert get(name)["spec"]["replicas"] == count, f"the count of {name} was reset"
            pods = pods_of(name)
            assert [is_ready(pod) for pod in pods] == [True] * count, name
            assert forbidden not in {pod["spec"]["nodeName"] for pod in pods}, name
            found[name] = {pod["metadata"]["uid"] for pod in pods}
        return found

    @staticmethod
    def current_templates():
        return {name: get(name)["spec"]["template"] for name in ASKED}

    @staticmethod
    def generations():
        return [each["metadata"]["generation"] for each in get(f"fn,it,pulsarfn,{VPAS}")]

    def check(self, excuses):
        faults.await_recovery()
        self.check_that_davit_acts()
        becomes(self.current_templates, self.templates, 60)
        pods = eventually(self.settled_pods, 180, 1)
        for name in set(ASKED) - set(excuses.touched):
            assert pods[name] == self.pods[name], f"{name} was rolled out"
        self.pods = pods
        assert self.generations() == self.specs, "a spec was written to"
        writes = writes_by_davit()[self.writes :]
        self.writes += len(writes)
        if not excuses.touched:
            assert [write for write in writes if write[1].startswith("/apis/apps/")] == []
        assert histories() == self.histories
        self.check_calls(excuses)

    def check_that_davit_acts(self):
        """Every gateway's watches are alive, and the leader gives advice."""
        weight = int(time.time()) % 1000 + 1
        kubectl(
            "annotate",
            "pods",
            "-l",
            "faas_function=work",
            "--overwrite",
            f"davit.dev/weight={weight}",
        )
        for gateway in map(install.through_pod, install.gateway_pods()):
            becomes(
                lambda gateway=gateway: max(
                    i["weight"] == weight for i in gateway.status("work")["instances"]
                ),
                True,
                90,
            )
        kubectl(
            "patch", VPAS, "work", "--subresource=status", "--type=merge", "-p", '{"status": null}'
        )
        eventually(lambda: get(VPAS, "work").get("status", {}).get("recommendation"), 120, 1)

    def check_calls(self, excuses):
        def are_taken():
            for stream in (self.callers, self.submitters):
                assert {call.status for call in stream.calls[-20:]} == {stream.success}, (
                    stream.calls[-1]
                )
            return True

        eventually(are_taken, 60)
        accepted = {call.id for call in self.submitters.calls if call.status == 202}
        becomes(lambda: accepted - set(self.runs()), set(), 120)
        calls, runs = list(self.callers.calls), self.runs()
        assert [call for call in calls if runs[call.id] > 1] == []
        assert [call for call in calls if call.status == 200 and not runs[call.id]] == []
        failures = self.callers.failures[self.failures :]
        self.failures += len(failures)
        assert excuses.calls_fail or failures == []

    def runs(self):
        return Counter(heard.target.partition("id=")[2] for heard in list(self.ledger.heard))


@pytest.fixture
def ledger(installed):
    """Counts each call's runs, on the one host that no fault takes away."""
    listener = Listener(CONTROL_PLANE)
    yield listener
    listener.close()


@pytest.fixture
def fresh_start(charts_nats):
    """So that no earlier seed's kills make a kubelet back off, and no history is inherited."""
    kubectl("scale", "deployment/davit", "--replicas=0", ns=SYSTEM)
    kubectl("delete", "pods", "--all", ns=SYSTEM)
    kubectl("delete", "configmaps", "-l", "davit.dev/history", ns=SYSTEM)
    with defined(*yaml.safe_load_all(run(DAVIT, "crds", "vpa").stdout)):
        kubectl("scale", "deployment/davit", "--replicas=2", ns=SYSTEM)
        install.await_gateways()
        yield


@pytest.mark.parametrize("seed", SEEDS)
def test_the_promises_hold_after_every_fault(seed, fresh_start, gateway, ledger):
    random = Random(seed)
    deploy_every_kind(gateway, ledger)
    how = {"threads": 2, "pause": 0.1, "with_ids": True, "sleep": "50ms"}
    with Callers(gateway, "work", **how) as callers, Submitters(gateway, "work", **how) as queued:
        promises = Promises(gateway, ledger, callers, queued)
        for fault in random.sample(faults.ALL, len(faults.ALL)):
            print(f"{fault.__name__}: ", end="", flush=True)
            began, failures = time.monotonic(), promises.failures
            promises.check(fault(random))
            print(f"{time.monotonic() - began:.0f} s, {promises.failures - failures} calls failed")
    accepted = [call.id for call in queued.calls if call.status == 202]
    becomes(lambda: set(accepted) - set(promises.runs()), set())
    runs = promises.runs()
    print(
        f"{len(callers.calls)} calls; {len(accepted)} queued, none lost, "
        f"{sum(runs[each] - 1 for each in accepted)} duplicates"
    )
