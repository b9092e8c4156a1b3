"""What the benchmarks share: pinned servers, wrk, and readings from /proc."""

import os
import re
import statistics
import subprocess
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ports import listens
from processes import cpu_seconds
from waiting import eventually

CORES = sorted(os.sched_getaffinity(0))
# The server under test has the first core. wrk and the backend share the last.
OWN_CORE, SHARED_CORE = CORES[0], CORES[-1]

NGINX = """
daemon off; master_process off; pid {folder}/nginx-{port}.pid; error_log stderr;
events {{ worker_connections 4096; }}
http {{
  access_log off; keepalive_requests 1000000000;
  client_body_temp_path {folder}; proxy_temp_path {folder};
  {upstream}
  server {{ listen 127.0.0.1:{port}; {locations} }}
}}
"""
UPSTREAM = (
    "upstream backend {{ server 127.0.0.1:{}; keepalive 256; keepalive_requests 1000000000; }}"
)
PROXY = """
  proxy_pass http://backend/; proxy_http_version 1.1; proxy_set_header Connection "";
  proxy_buffering off; proxy_buffer_size 64k; proxy_buffers 4 64k;
"""


@dataclass
class Server:
    pid: int
    port: int


class Rig(ExitStack):
    """A folder, and servers that end with it."""

    def __enter__(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        return self

    def start(self, port, *command, core=OWN_CORE, env=None):
        process = self.enter_context(
            subprocess.Popen(
                ["taskset", "--cpu-list", str(core), *map(str, command)],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | (env or {}),
            )
        )
        self.callback(process.terminate)
        eventually(lambda: listens(port))
        return Server(process.pid, port)

    def nginx_command(self, port, locations, backend=None):
        file = self.folder / f"nginx-{port}.conf"
        upstream = UPSTREAM.format(backend) if backend else ""
        file.write_text(
            NGINX.format(folder=self.folder, port=port, upstream=upstream, locations=locations)
        )
        return ["nginx", "-c", str(file)]


def load(pid, url, seconds, connections=64, flags=()):
    """Runs wrk, and tells what its calls cost the process `pid`."""
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}", "--latency", *map(str, flags), url]
    before = cpu_seconds(pid)
    report = subprocess.check_output(
        ["taskset", "--cpu-list", str(SHARED_CORE), *command], text=True
    )
    used = cpu_seconds(pid) - before
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"calls failed:\n{report}")
    slowest, unit = re.search(r"\s99%\s+([\d.]+)(\w+)", report).groups()
    return {
        "CPU us/call": 1e6 * used / int(re.search(r"(\d+) requests in", report)[1]),
        "calls/s": float(re.search(r"Requests/sec:\s+(\S+)", report)[1]),
        "p99 us": float(slowest) * {"us": 1, "ms": 1e3, "s": 1e6}[unit],
    }


def compare(title, servers, measure, rounds, by):
    """Measures each server in turn, so that a slow spell falls on all. The first is the one to be
    judged against the best of the others, by the figure `by`. Gives the medians."""
    results = [{name: measure(each) for name, each in servers.items()} for _ in range(rounds + 1)]
    del results[0]  # It only warms up.
    medians = {
        name: {key: statistics.median(each[name][key] for each in results) for key in figures}
        for name, figures in results[0].items()
    }
    first, *others = servers
    print(f"\n{title}\n{'':16}" + "".join(f"{key:>14}" for key in medians[first]))
    for name, figures in medians.items():
        print(f"{name:16}" + "".join(f"{value:14.1f}" for value in figures.values()))
    best = max if by == "calls/s" else min
    ratios = [each[first][by] / best(each[name][by] for name in others) for each in results]
    print(
        f"{by} of {first} over the best of the others: {statistics.median(ratios):.2f} "
        f"(rounds: {min(ratios):.2f} to {max(ratios):.2f})",
        flush=True,
    )
    return medians
