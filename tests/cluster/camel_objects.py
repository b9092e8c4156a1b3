"""Reads what Integrations have become."""

from cluster import FUNCTIONS, get, kubectl
from objects import is_ready, name_of
from waiting import eventually


def children(kind, name):
    return get(kind, "-l", f"camel.apache.org/integration={name}") or []


def ready_pods(name):
    return sorted(name_of(pod) for pod in children("pods", name) if is_ready(pod))


def revisions(name):
    return len(children("replicasets", name))


def logs(name):
    selector = f"camel.apache.org/integration={name}"
    return kubectl("logs", "-l", selector, "--tail=200", check=False).stdout


def condition(name, which="Ready", kind="it"):
    """One that tells of the present spec, with the phase added to it."""
    found = get(kind, name) or {}
    status = found.get("status", {})
    if not status or status.get("observedGeneration") != found["metadata"]["generation"]:
        return {}
    told = (each for each in status["conditions"] if each["type"] == which)
    return next(told, {}) | {"phase": status["phase"]}


def await_reason(name, reason, saying="", kind="it", timeout=90):
    def holds():
        ready = condition(name, kind=kind)
        assert ready.get("reason") == reason, ready
        assert saying in ready["message"], ready
        return ready

    return eventually(holds, timeout, interval=0.3)


def await_ready(name, **options):
    return await_reason(name, "DeploymentReady", **options)


def ask(name, path="/hello"):
    """Through the Integration's Service."""
    address = f"/api/v1/namespaces/{FUNCTIONS}/services/{name}:80/proxy{path}"
    return kubectl("get", "--raw", address, check=False).stdout
