"""The stock JVM image of images/camel, at its default version of Camel."""

import shutil
from pathlib import Path

from cluster import run
from java_images import JAVA_MODULES, JavaImage
from programs import REPOSITORY

CAMEL_IMAGE = "localhost/camel:1"
SOURCE = REPOSITORY / "images/camel"
IMAGE = JavaImage(
    CAMEL_IMAGE,
    "camel",
    uid=1000,
    gid=1000,
    home="/deployments",
    writable=("deployments", "tmp"),
    entrypoint=("/opt/camel/bin/run",),
    modules=f"{JAVA_MODULES},jdk.compiler",
)


def camel_image():
    """The image's archive, built anew only when what it is made from has changed."""
    return IMAGE.archive(_add_camel, sources=[Path(__file__), SOURCE])


def _add_camel(root):
    home = root / "opt/camel"
    options = ["--batch-mode", "--quiet", "--activate-profiles", "camel-4.8", f"-Doutput={home}"]
    run("mvn", *options, "--file", SOURCE / "pom.xml", "package")
    for name in ("bin", "conf"):
        shutil.copytree(SOURCE / name, home / name)
