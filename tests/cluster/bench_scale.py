"""`davit serve` with 1, 500 and 5,000 functions, on the test cluster's API server.

Three servers run side by side, each with a namespace of its own, so that rounds can be interleaved.
Each has one function that runs, and the rest are at zero replicas.
"""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

from cluster import get, kubectl, run, writes_by_davit
from gateway_client import scale_labels
from objects import function
from processes import cpu_seconds, resident_mib
from rig import OWN_CORE, compare, load
from waiting import eventually

SIZES = (5000, 500, 1)


def namespace_of(size):
    return f"scale-{size}"


def create_functions(size):
    ns = namespace_of(size)
    run("kubectl", "create", "namespace", ns)

    def create(names):
        objects = [function(name, labels=scale_labels(min=0)) for name in names]
        for each in objects:
            each["metadata"]["namespace"] = ns
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        kubectl("create", "--validate=false", "-f", "-", stdin=listed, ns=ns)

    names = [f"f{number:04}" for number in range(size - 1)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(create, (names[at : at + 250] for at in range(0, len(names), 250))))


def await_quiet_cluster():
    """Kubernetes's own controllers take minutes over thousands of Deployments and Services."""

    def busy_share():
        def ticks():
            with open("/proc/stat") as stat:
                return [int(word) for word in stat.readline().split()[1:8]]

        before = ticks()
        time.sleep(5)
        spent = [now - then for now, then in zip(ticks(), before, strict=True)]
        return 1 - spent[3] / sum(spent)

    eventually(lambda: busy_share() < 0.25, 1500)


def restart(server, start, size):
    """The function that is last in order is edited while no server runs, so that the next one has
    been through all of them when it has caught up with that."""
    ns = namespace_of(size)
    server.stop()
    patch = json.dumps({"spec": {"labels": scale_labels(max=3)}})
    kubectl("patch", "fn", "zz", "--type=merge", "-p", patch, ns=ns)
    writes, began = len(writes_by_davit()), time.monotonic()
    server = start(size)
    serving = time.monotonic() - began
    eventually(lambda: get("fn", "zz", ns=ns)["status"]["observedGeneration"] == 2, 120, 0.2)
    synced, pid = time.monotonic() - began, server.process.pid
    working = cpu_seconds(pid)
    await_quiet_cluster()
    others = [write for write in writes_by_davit()[writes:] if "/zz" not in write[1]]
    before = cpu_seconds(pid)
    time.sleep(10)
    print(
        f"{size:5} functions: serving after {serving:.1f} s, in sync after {synced:.1f} s "
        f"({working:.2f} s of CPU), with {len(others)} other writes; "
        f"{resident_mib(pid):.1f} MiB, at most {resident_mib(pid, peak=True):.1f}; "
        f"{10 * (cpu_seconds(pid) - before):.1f}% of a core at rest"
    )
    assert others == []
    return server


def test_thousands_of_functions(serve, capsys):
    def start(size):
        ns = namespace_of(size)
        scope = ["--namespaces", ns, "--function-namespace", ns, "--system-namespace", ns]
        return serve(*scope, "--threads=1", "--metrics-listen=127.0.0.1:0")

    def measure(server):
        pid = server.process.pid
        return load(pid, f"{server.gateway.url}/function/zz/_/health", 3) | {
            "MiB": resident_mib(pid)
        }

    servers = {}
    for size in SIZES:
        create_functions(size)
        servers[size] = start(size)
    await_quiet_cluster()
    with capsys.disabled():
        print()
        for size, server in servers.items():
            server.gateway.deploy("zz", labels=scale_labels(max=2, target=1000000))
            servers[size] = restart(server, start, size)
        for server in servers.values():
            for thread in os.listdir(f"/proc/{server.process.pid}/task"):
                os.sched_setaffinity(int(thread), [OWN_CORE])
        pair = {f"with {size}": servers[size] for size in (5000, 1)}
        compare("Small calls to a pod", pair, measure, 9, "CPU us/call")

        largest = servers[5000]
        began = time.monotonic()
        assert len(largest.gateway.api("GET", "functions").json()) == 5000
        print(
            f"Listing them all takes {time.monotonic() - began:.1f} s, and leaves the server at "
            f"{resident_mib(largest.process.pid):.0f} MiB"
        )
