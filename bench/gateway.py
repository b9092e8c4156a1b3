"""CPU for each proxied call: Davit beside nginx and HAProxy, one thread each, on one backend.

The proxy has the first core, and wrk and the backend share the last. Rounds are interleaved, so
that a slow spell falls on all. Davit runs as `davit up`, with metrics and scaling on. Its replica
is a davit-watchdog that answers /_/health from memory, and the others call that replica too.
"""

import argparse
import json
import os
import re
import socket
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

DAVIT = Path(__file__).resolve().parents[1] / "build/bin/davit"
CORES = sorted(os.sched_getaffinity(0))
TARGET = "/function/bench/_/health"

STACK = """
provider: {name: openfaas}
functions:
  bench:
    fprocess: cat
    environment: {suppress_lock: true}
    labels: {com.openfaas.scale.max: 2, com.openfaas.scale.target: 1000000}
"""

# The peers do the same work on headers as Davit does.
NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;
events {{ worker_connections 4096; }}
http {{
  access_log off; keepalive_requests 1000000000;
  client_body_temp_path {folder}; proxy_temp_path {folder};
  upstream backend {{ server 127.0.0.1:{backend}; keepalive 256; keepalive_requests 1000000000; }}
  server {{
    listen 127.0.0.1:{port};
    location /function/bench/ {{
      proxy_pass http://backend/; proxy_http_version 1.1; proxy_set_header Connection "";
      proxy_set_header X-Call-Id $request_id; proxy_set_header X-Start-Time $msec;
      proxy_set_header X-Forwarded-For $remote_addr; proxy_set_header X-Forwarded-Host $http_host;
      add_header X-Call-Id $request_id; add_header X-Start-Time $msec;
    }}
  }}
}}
"""

HAPROXY = """
global
  nbthread 1
  maxconn 4096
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


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("a server did not start")
        time.sleep(0.05)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def resident_mib(pid: int) -> float:
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def listening_port(pid: int) -> int:
    """The port of the socket that `davit up` hands to a watchdog."""
    inode = re.search(r"\d+", os.readlink(f"/proc/{pid}/fd/3"))[0]
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return next(int(row[1].split(":")[1], 16) for row in sockets if row[9] == inode)


def start_proxies(folder: Path, stack: ExitStack) -> dict[str, tuple[int, int]]:
    """Gives each proxy's process id and port."""

    def start(port, *command):
        pinned = ["taskset", "--cpu-list", str(CORES[0]), *map(str, command)]
        process = stack.enter_context(
            subprocess.Popen(pinned, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        )
        stack.callback(process.terminate)
        wait_for(lambda: listens(port))
        return process.pid, port

    (folder / "stack.yml").write_text(STACK)
    port = free_port()
    flags = ["--threads=1", "--metrics-listen=127.0.0.1:0", f"--state-dir={folder}/state"]
    davit, _ = start(port, DAVIT, "up", folder / "stack.yml", f"--listen=127.0.0.1:{port}", *flags)
    replica = int(wait_for(Path(f"/proc/{davit}/task/{davit}/children").read_text))
    os.sched_setaffinity(replica, [CORES[-1]])
    proxies = {"davit": (davit, port)}
    for name, config, flag in [("nginx", NGINX, "-c"), ("haproxy", HAPROXY, "-f")]:
        port, file = free_port(), folder / f"{name}.conf"
        file.write_text(config.format(folder=folder, port=port, backend=listening_port(replica)))
        proxies[name] = start(port, name, flag, file)
    return proxies


def measure(pid: int, port: int, seconds: int, connections: int) -> dict[str, float]:
    wrk = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}", f"http://127.0.0.1:{port}{TARGET}"]
    before = cpu_seconds(pid)
    report = subprocess.check_output(["taskset", "--cpu-list", str(CORES[-1]), *wrk], text=True)
    used = cpu_seconds(pid) - before
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"calls failed:\n{report}")
    calls = int(re.search(r"(\d+) requests in", report)[1])
    return {"cpu_us": 1e6 * used / calls, "rate": calls / seconds, "mib": resident_mib(pid)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=int, default=3)
    parser.add_argument("--connections", type=int, default=64)
    parser.add_argument("--json", action="store_true", help="print every round")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        proxies = start_proxies(Path(folder), stack)
        rounds = [
            {
                name: measure(*proxy, options.seconds, options.connections)
                for name, proxy in proxies.items()
            }
            for _ in range(options.rounds + 1)
        ][1:]  # The first only warms up.

    if options.json:
        print(json.dumps(rounds, indent=2))
        return
    print(f"{'median':8} {'CPU us/call':>12} {'calls/s':>9} {'resident MiB':>13}")
    for name in proxies:
        cpu, rate, mib = (
            statistics.median(each[name][key] for each in rounds)
            for key in ("cpu_us", "rate", "mib")
        )
        print(f"{name:8} {cpu:12.1f} {rate:9.0f} {mib:13.1f}")
    ratios = [
        each["davit"]["cpu_us"] / min(each["nginx"]["cpu_us"], each["haproxy"]["cpu_us"])
        for each in rounds
    ]
    print(
        f"Davit's CPU against the better peer's: {statistics.median(ratios):.2f} "
        f"(rounds: {min(ratios):.2f} to {max(ratios):.2f})"
    )


if __name__ == "__main__":
    main()
