import os
import shutil
from contextlib import nullcontext

import install
import pytest
from cluster import SYSTEM, TESTCLUSTER, WORK, get, kubectl, own_cluster, run
from objects import BARE_IMAGE, WATCHED_IMAGE
from programs import REPOSITORY, WATCHDOG
from waiting import eventually

OTHER_CLUSTER = os.environ.get("DAVIT_TEST_KUBECONFIG")


def pytest_runtest_setup(item):
    if OTHER_CLUSTER and item.get_closest_marker("testcluster"):
        pytest.skip("needs tools/testcluster's nodes, network or audit log")


def pack(name, programs, entry_point):
    """Makes an image of static programs."""
    root = WORK / "roots" / name
    (root / "tmp").mkdir(parents=True, exist_ok=True)
    for program in programs:
        shutil.copy(program, root)
    archive = root.with_name(root.name.replace(":", "-") + ".tar")
    run(TESTCLUSTER, "build-image", name, root, archive, entry_point)
    return archive


def load(archive):
    if not OTHER_CLUSTER:
        run(TESTCLUSTER, "load-image", archive)
    else:
        run(*os.environ.get("DAVIT_TEST_LOAD_IMAGE", "kind load image-archive").split(), archive)


@pytest.fixture(scope="session")
def images(probe):
    return [
        REPOSITORY / "build/davit-image.tar",
        pack(BARE_IMAGE, [probe], "/probe"),
        pack(WATCHED_IMAGE, [probe, WATCHDOG], "/davit-watchdog"),
    ]


@pytest.fixture(scope="session")
def installed(images, metrics_server_image):
    """A cluster with Davit in it. What comes from a registry is fetched before this cuts us off."""
    with nullcontext(OTHER_CLUSTER) if OTHER_CLUSTER else own_cluster() as kubeconfig:
        os.environ["KUBECONFIG"] = str(kubeconfig)
        os.environ["KUBECACHEDIR"] = str(WORK / "cache")
        for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
            os.environ.pop(name, None)
        for archive in [*images, metrics_server_image]:
            load(archive)
        run("helm", "uninstall", "davit", "--namespace", SYSTEM, "--ignore-not-found")
        install.helm_install()
        yield


@pytest.fixture(scope="session")
def metrics_server_image():
    program = REPOSITORY / "build/peers/metrics-server"
    run(
        *["go", "build", "-C", REPOSITORY / "tests/peers/metrics-server", "-o", program],
        "sigs.k8s.io/metrics-server/cmd/metrics-server",
        env={"CGO_ENABLED": "0"},
    )
    return pack("localhost/metrics-server:1", [program], "/metrics-server")


@pytest.fixture
def gateway(installed):
    """Davit through its Service. Each test leaves the function namespace empty."""
    yield install.through_service()
    print(
        kubectl(
            "logs", "-l", "app.kubernetes.io/name=davit", "--tail=40", ns=SYSTEM, check=False
        ).stdout
    )
    kubectl("delete", "functions,deployments,services,hpa,secrets,events", "--all", "--wait=false")
    kubectl("delete", "profiles", "--all", ns=SYSTEM)
    eventually(lambda: not get("replicasets"))
    kubectl("delete", "pods", "--all", "--force", "--grace-period=0")
