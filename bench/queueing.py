"""How fast `davit up` takes durable calls in, and its memory as the backlog grows.

The function never answers, so that all calls stay in SQLite. The state is in build/, as /tmp may be
memory, where a commit costs nothing.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gateway_client import Gateway
from processes import resident_mib
from programs import REPOSITORY, Server

SCRIPT = 'wrk.method = "POST"\nwrk.body = string.rep("x", {size})\n'
FUNCTION = {"image": "none", "envProcess": "sleep 3600", "envVars": {"exec_timeout": "1h"}}


def start(folder):
    server = Server(folder / "log", "up", "--listen", "127.0.0.1:0", "--state-dir", folder)
    url = server.says(r"Davit is up at (\S+)\n")[1]
    return server, Gateway(url, (folder / "password").read_text().strip(), FUNCTION)


def fill(server, gateway, script, options):
    print(f"{'backlog':>10} {'calls/s':>9} {'p99':>9} {'MiB':>6}")
    load = ["wrk", "-t1", f"-c{options.callers}", "-d10s", "--latency", "-s", script]
    depth = 0
    while depth < options.backlog:
        report = subprocess.check_output([*load, f"{gateway.url}/async-function/stuck"], text=True)
        if "Non-2xx" in report:
            sys.exit(f"calls were refused:\n{report}")
        rate = float(re.search(r"Requests/sec:\s+(\S+)", report)[1])
        slowest = re.search(r"\s99%\s+(\S+)", report)[1]
        depth = gateway.api("GET", "queue").json()[0]["depth"]
        print(f"{depth:>10} {rate:>9.0f} {slowest:>9} {resident_mib(server.process.pid):>6.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backlog", type=int, default=1_000_000)
    parser.add_argument("--callers", type=int, default=64)
    parser.add_argument("--bytes", type=int, default=256, help="in each body")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=REPOSITORY / "build") as name:
        folder = Path(name)
        (folder / "post.lua").write_text(SCRIPT.format(size=options.bytes))
        server, gateway = start(folder)
        try:
            gateway.deploy("stuck", env={"max_inflight": "1"})
            fill(server, gateway, folder / "post.lua", options)
            server.kill()
            began = time.monotonic()
            server, gateway = start(folder)
            took = time.monotonic() - began
            depth = gateway.api("GET", "queue").json()[0]["depth"]
            print(f"after kill -9: up in {took:.2f} s, with {depth} calls")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
