"""The files of the arm64 image, under qemu-user."""

import json
import os
import shutil
import tarfile

import pytest
from gateway_client import Gateway
from programs import REPOSITORY, Server
from queue_support import submit

pytestmark = pytest.mark.slow


def test_both_programs_serve_a_call_and_a_queued_one(tmp_path, listen):
    root = tmp_path / "root"
    with tarfile.open(REPOSITORY / "build/davit-image-arm64.tar") as image:
        manifest = json.load(image.extractfile("manifest.json"))[0]
        assert json.load(image.extractfile(manifest["Config"]))["architecture"] == "arm64"
        with tarfile.open(fileobj=image.extractfile(manifest["Layers"][0])) as layer:
            layer.extractall(root)
    # The kernel cannot start the watchdog by itself, so a script takes its place beside davit.
    programs = root / "usr/local/bin"
    watchdog = (programs / "davit-watchdog").rename(tmp_path / "watchdog")
    qemu = shutil.which("qemu-aarch64")
    (programs / "davit-watchdog").write_text(f'#!/bin/sh\nexec {qemu} "{watchdog}" "$@"\n')
    os.chmod(programs / "davit-watchdog", 0o755)

    server = Server(
        tmp_path / "log",
        *["-L", root, programs / "davit", "up", "--listen", "127.0.0.1:0"],
        *["--state-dir", tmp_path / "state", REPOSITORY / "examples/hello"],
        program=qemu,
    )
    try:
        gateway, callback = Gateway(server.says(r"Davit is up at (\S+)\n")[1], "", {}), listen()
        assert "Pi" in gateway.call("hello", "Pi").text
        submit(gateway, "hello", "later", {"X-Callback-Url": callback.url})
        assert b"later" in callback.wait_for(1).body
    finally:
        server.stop()
