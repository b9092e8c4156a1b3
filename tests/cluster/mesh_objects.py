"""Reads what Function Mesh's objects have become."""

import json

from cluster import FUNCTIONS, apply, get, kubectl
from objects import is_ready, name_of
from waiting import eventually


def add_pulsar_config(host="pulsar.invalid", web_url=None):
    data = {
        "brokerServiceURL": f"pulsar://{host}:6650",
        "webServiceURL": web_url or f"http://{host}:8080",
    }
    metadata = {"name": "pulsar", "namespace": FUNCTIONS}
    apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data})


def conditions(name, kind="pulsarfn"):
    """Those that tell of the present spec."""
    found = get(kind, name) or {}
    status = found.get("status", {})
    current = found and status.get("observedGeneration") == found["metadata"]["generation"]
    return status.get("conditions", {"Mesh": status.get("condition")}) if current else {}


def await_ready(name, kind="pulsarfn", timeout=90):
    def all_hold():
        told = conditions(name, kind)
        assert {each["status"] for each in told.values()} == {"True"}, told
        return told

    return eventually(all_hold, timeout)


def told(name, key):
    return eventually(lambda: conditions(name).get(key))["condition"]


def count(workload):
    found = get("statefulset", workload)
    return found and found["spec"]["replicas"]


def pods():
    """Each ready pod's id and restarts, by name."""
    return {
        name_of(pod): (
            pod["metadata"]["uid"],
            pod["status"]["containerStatuses"][0]["restartCount"],
        )
        for pod in get("pods") or []
        if is_ready(pod)
    }


def ask_pod(name, query=""):
    path = f"/api/v1/namespaces/{FUNCTIONS}/pods/{name}:8080/proxy/?{query}"
    return json.loads(eventually(lambda: kubectl("get", "--raw", path, check=False).stdout))
