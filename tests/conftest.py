import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("api_contract", "gateway_client", "traffic_contract", "waiting")

REPOSITORY = Path(__file__).resolve().parents[1]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]


@pytest.fixture(scope="session")
def probe():
    """The function that the tests deploy, as a static program."""
    program = REPOSITORY / "build/peers/probe"
    subprocess.run(
        ["go", "build", "-buildvcs=false", "-o", program, "."],
        cwd=REPOSITORY / "tests/peers/probe",
        env=os.environ | {"CGO_ENABLED": "0"},
        check=True,
    )
    return program
