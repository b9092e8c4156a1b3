"""Davit beside nginx and HAProxy, one thread each, on one backend.

Davit runs as `davit up`, with metrics and scaling on. Its replica is a davit-watchdog that answers
/_/health from memory and serves a file of 1 MiB, and the others call that replica too.
"""

import argparse
import os
import re
from pathlib import Path

from ports import free_ports
from processes import resident_mib
from programs import DAVIT
from rig import PROXY, SHARED_CORE, Rig, compare, load
from waiting import eventually

STACK = """
provider: {name: openfaas}
functions:
  bench:
    environment: {mode: static, suppress_lock: true}
    labels: {com.openfaas.scale.max: 2, com.openfaas.scale.target: 1000000}
"""

# The peers do the same work on headers as Davit does.
NGINX = f"""
location /function/bench/ {{
  {PROXY}
  proxy_set_header X-Call-Id $request_id; proxy_set_header X-Start-Time $msec;
  proxy_set_header X-Forwarded-For $remote_addr; proxy_set_header X-Forwarded-Host $http_host;
  add_header X-Call-Id $request_id; add_header X-Start-Time $msec;
}}
"""

HAPROXY = """
global
  nbthread 1
  maxconn 4096
  tune.bufsize 65536
listen gateway
  mode http
  bind 127.0.0.1:{port}
  timeout connect 5s
  timeout client 60s
  timeout server 60s
  option forwardfor
  http-reuse always
  http-request set-var(txn.id) uuid()
  http-request set-var(txn.start) date(0,us)
  http-request set-path %[path,bytes(15)]
  http-request set-header X-Call-Id %[var(txn.id)]
  http-request set-header X-Start-Time %[var(txn.start)]
  http-request set-header X-Forwarded-Host %[req.hdr(host)]
  http-response set-header X-Call-Id %[var(txn.id)]
  http-response set-header X-Start-Time %[var(txn.start)]
  server backend 127.0.0.1:{backend}
"""

# Callers pause for a random time, so that they do not fall into step.
PAUSES = "function delay() return math.random(0, 9) end"
MEAN_PAUSE = 0.005


def listening_port(pid):
    """The port of the socket that `davit up` hands to a watchdog."""
    inode = re.search(r"\d+", os.readlink(f"/proc/{pid}/fd/3"))[0]
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return next(int(row[1].split(":")[1], 16) for row in sockets if row[9] == inode)


def start_davit(rig):
    (rig.folder / "public").mkdir()
    (rig.folder / "public/large").write_bytes(os.urandom(1 << 20))
    (rig.folder / "stack.yml").write_text(STACK)
    [port] = free_ports(1)
    flags = ["--threads=1", "--metrics-listen=127.0.0.1:0", f"--state-dir={rig.folder}/state"]
    return rig.start(
        port, DAVIT, "up", rig.folder / "stack.yml", f"--listen=127.0.0.1:{port}", *flags
    )


def start_proxies(rig):
    davit = start_davit(rig)
    replica = int(eventually(Path(f"/proc/{davit.pid}/task/{davit.pid}/children").read_text))
    os.sched_setaffinity(replica, [SHARED_CORE])
    backend = listening_port(replica)
    nginx, haproxy = free_ports(2)
    (rig.folder / "haproxy.conf").write_text(HAPROXY.format(port=haproxy, backend=backend))
    return {
        "davit": davit,
        "nginx": rig.start(nginx, *rig.nginx_command(nginx, NGINX, backend)),
        "haproxy": rig.start(haproxy, "haproxy", "-f", rig.folder / "haproxy.conf"),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=int, default=2)
    options = parser.parse_args()

    def run(title, path, by, **how):
        def measure(proxy):
            url = f"http://127.0.0.1:{proxy.port}/function/bench/{path}"
            return load(proxy.pid, url, options.seconds, **how) | {"MiB": resident_mib(proxy.pid)}

        return compare(title, proxies, measure, options.rounds, by)

    with Rig() as rig:
        proxies = start_proxies(rig)
        full = run("Small calls, at full load", "_/health", "CPU us/call")
        half = max(full[peer]["calls/s"] for peer in ("nginx", "haproxy")) / 2
        (rig.folder / "pauses.lua").write_text(PAUSES)
        paced = {
            "connections": round(half * MEAN_PAUSE),
            "flags": ["-s", rig.folder / "pauses.lua"],
        }
        run("Small calls, at half the faster peer's full load", "_/health", "p99 us", **paced)
        run("Replies of 1 MiB", "large", "calls/s", connections=8)


if __name__ == "__main__":
    main()
