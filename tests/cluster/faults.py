"""What can go wrong in a cluster. Each fault returns once it has passed, with what it excuses."""

import json
import os
import signal
from contextlib import contextmanager
from dataclasses import dataclass

import install
from cluster import SYSTEM, TESTCLUSTER, get, kubectl, run
from objects import is_ready, name_of
from waiting import becomes, eventually

PODS = "10.78.0.0/16"


@dataclass
class Excuses:
    # A call that is not queued fails if the process that has it dies. It still never runs twice.
    calls_fail: bool = False
    # The sets that were touched by hand, whose pods may be replaced.
    touched: tuple = ()


def restarts_of(name):
    return get("pod", name, ns=SYSTEM)["status"]["containerStatuses"][0]["restartCount"]


def kill(pod):
    name = name_of(pod)
    before = restarts_of(name)
    os.kill(install.process_of(pod), signal.SIGKILL)
    eventually(lambda: restarts_of(name) > before, 120, 0.5)
    return Excuses(calls_fail=True)


def kill_leader(_):
    return kill(install.leader_and_follower()[0])


def kill_follower(_):
    return kill(install.leader_and_follower()[1])


def kill_nats(_):
    kill(get("pod", "davit-nats-0", ns=SYSTEM))
    return Excuses()


def kill_node(random):
    """The first is spared, as calls come in through it."""
    number = random.choice([2, 3])
    run(TESTCLUSTER, "stop-node", number)

    def is_missed():
        conditions = get("node", f"node-{number}")["status"]["conditions"]
        return any(each["type"] == "Ready" and each["status"] != "True" for each in conditions)

    try:
        eventually(is_missed, 90, 1)
    finally:
        run(TESTCLUSTER, "start-node", number)
    return Excuses(calls_fail=True)


def lease_renewed():
    return get("lease", "davit", ns=SYSTEM)["spec"]["renewTime"]


def leader_log():
    return kubectl("logs", install.leader_name(), ns=SYSTEM).stdout


@contextmanager
def api_server_cut_off():
    """From the pods, and in silence. It lasts at least until the leader has stepped down."""
    rules = f"""table ip fault {{ chain input {{ type filter hook input priority 0;
        ip saddr {PODS} tcp dport 6443 drop
    }}; }}"""
    before = leader_log().count("no longer leading")
    run("nft", "-f", "-", stdin=rules)
    try:
        becomes(lambda: leader_log().count("no longer leading"), before + 1)
        yield
    finally:
        run("nft", "delete", "table", "ip", "fault")


def cut_off_api_server(_):
    with api_server_cut_off():
        return Excuses()


def restart_api_server(_):
    run(TESTCLUSTER, "restart", "control-plane", "kube-apiserver")
    eventually(
        lambda: run("kubectl", "get", "--raw", "/readyz", check=False).stdout == "ok", 120, 1
    )
    return Excuses()


def expire_watches(random):
    """A new API server knows nothing older than its start, so a watch that missed a change is told
    that its place is gone."""
    path = "/apis/openfaas.com/v1/functions"
    with api_server_cut_off():
        place = json.loads(kubectl("get", "--raw", path).stdout)["metadata"]["resourceVersion"]
        kubectl("annotate", "fn", "--all", "--overwrite", f"missed={random.random()}")
        restart_api_server(random)
        watch = f"{path}?watch=1&timeoutSeconds=2&resourceVersion={place}"
        eventually(lambda: '"code":410' in kubectl("get", "--raw", watch, check=False).stdout)
    return Excuses()


def rotate_token(_):
    """A new account of the same name voids the old tokens. A kubelet that starts gets new ones."""

    def tokens():
        pids = map(install.process_of, install.gateway_pods())
        path = "root/var/run/secrets/kubernetes.io/serviceaccount/token"
        return {run("cat", f"/proc/{pid}/{path}").stdout for pid in pids}

    old = tokens()
    account = get("serviceaccount", "davit", ns=SYSTEM)
    kubectl("delete", "serviceaccount", "davit", ns=SYSTEM)
    for key in ("uid", "resourceVersion"):
        del account["metadata"][key]
    run("kubectl", "create", "-f", "-", stdin=json.dumps(account))
    for node in {pod["spec"]["nodeName"] for pod in install.gateway_pods()}:
        run(TESTCLUSTER, "restart", node, "kubelet")
    eventually(lambda: len(tokens() - old) == 2, 120, 1)
    # A kubelet that starts takes its pods for not ready, and the Service then refuses callers.
    return Excuses(calls_fail=True)


def delete_children(random):
    sets = ["deployment/routes", "statefulset/stream-function", "deployment/sleeper"]
    doomed = [random.choice(sets), "service/work", "service/stream-function-headless"]
    kubectl("delete", *doomed)
    kubectl("delete", "configmaps", "-l", "camel.apache.org/integration")
    for each in doomed:
        eventually(lambda each=each: get(each))
    return Excuses(touched=(doomed[0],))


def edit_children(random):
    """The edit would let the pods go where they must not be."""
    victim = random.choice(["deployment/work", "deployment/routes", "statefulset/stream-function"])
    pod = {"affinity": None}
    kubectl("patch", victim, "-p", json.dumps({"spec": {"template": {"spec": pod}}}))
    kubectl(
        "patch", "service/work", "-p", json.dumps({"spec": {"selector": {"faas_function": "x"}}})
    )
    becomes(lambda: get("service/work")["spec"]["selector"]["faas_function"], "work")
    return Excuses(touched=(victim,))


ALL = [
    kill_leader,
    kill_follower,
    kill_nats,
    kill_node,
    cut_off_api_server,
    restart_api_server,
    expire_watches,
    rotate_token,
    delete_children,
    edit_children,
]


def await_recovery():
    """Davit's own pods are ready, and one of them leads."""
    eventually(lambda: all(map(is_ready, get("pods", ns=SYSTEM))), 180, 1)
    renewed = lease_renewed()
    eventually(lambda: lease_renewed() != renewed, 120, 0.5)
