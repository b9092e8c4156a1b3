"""A real Prometheus on loopback, which scrapes the kubelets and can be given a past."""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import yaml
from cluster import get, kubectl, run
from waiting import eventually


def kubelets_job():
    addresses = [each for node in get("nodes") for each in node["status"]["addresses"]]
    ips = [each["address"] for each in addresses if each["type"] == "InternalIP"]
    return {
        "job_name": "cadvisor",
        "scheme": "https",
        "metrics_path": "/metrics/cadvisor",
        "scrape_interval": "3s",
        "authorization": {
            "credentials": kubectl("create", "token", "davit", ns="openfaas").stdout.strip()
        },
        "tls_config": {"ca_file": str(Path(os.environ["KUBECONFIG"]).with_name("ca.crt"))},
        "static_configs": [{"targets": [f"{ip}:10250" for ip in ips]}],
    }


def samples(metric, labels, points):
    """Lines of OpenMetrics, from pairs of a time and a value."""
    names = ",".join(f'{name}="{value}"' for name, value in labels.items())
    return "".join(f"{metric}{{{names}}} {value} {at}\n" for at, value in points)


@contextmanager
def prometheus(folder, past):
    """Gives its URL."""
    (folder / "past.txt").write_text(past + "# EOF\n")
    load = ["promtool", "tsdb", "create-blocks-from", "--max-block-duration=500h", "openmetrics"]
    run(*load, folder / "past.txt", folder / "data")
    (folder / "prometheus.yaml").write_text(yaml.dump({"scrape_configs": [kubelets_job()]}))
    log = folder / "prometheus.log"
    flags = ["--config.file=prometheus.yaml", "--storage.tsdb.path=data"]
    with log.open("w") as output:
        server = subprocess.Popen(
            ["prometheus", *flags, "--web.listen-address=127.0.0.1:0"], cwd=folder, stderr=output
        )
    try:
        eventually(lambda: "ready to receive" in log.read_text(), 60)
        yield "http://" + re.search(r'"Listening on" address=(\S+)', log.read_text())[1]
    finally:
        server.kill()
        server.wait()
