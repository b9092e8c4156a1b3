"""davit-watchdog in http mode beside nginx, both in front of another nginx that answers at once."""

import argparse

from ports import free_ports, listens
from processes import resident_mib
from programs import WATCHDOG
from rig import PROXY, SHARED_CORE, Rig, compare, load
from waiting import eventually


def start_proxies(rig):
    watchdog, metrics, nginx, backend = free_ports(4)
    server = rig.nginx_command(backend, "location / { return 200 OK; }")
    settings = {
        "mode": "http",
        "fprocess": " ".join(["taskset", "--cpu-list", str(SHARED_CORE), *server]),
        "upstream_url": f"http://127.0.0.1:{backend}",
        "port": str(watchdog),
        "metrics_port": str(metrics),
        "suppress_lock": "true",
        "healthcheck_interval": "1s",
    }
    proxies = {
        "davit-watchdog": rig.start(watchdog, WATCHDOG, env=settings),
        "nginx": rig.start(nginx, *rig.nginx_command(nginx, f"location / {{ {PROXY} }}", backend)),
    }
    eventually(lambda: listens(backend))
    return proxies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=int, default=2)
    options = parser.parse_args()

    def measure(proxy):
        figures = load(proxy.pid, f"http://127.0.0.1:{proxy.port}/", options.seconds)
        return figures | {"MiB": resident_mib(proxy.pid)}

    with Rig() as rig:
        compare("Small calls", start_proxies(rig), measure, options.rounds, "CPU us/call")


if __name__ == "__main__":
    main()
