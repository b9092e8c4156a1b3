"""One image that is both a Pulsar broker and a Java runner, laid out as upstream's runners are."""

import platform
import re
import shutil
import zipfile
from pathlib import Path

from cluster import run
from java_images import JavaImage
from programs import REPOSITORY

PULSAR_IMAGE = "localhost/pulsar:1"
EXCLAIM_CLASS = "dev.davit.test.Exclaim"  # Needs typeClassName java.lang.String, in and out.
SOURCE = REPOSITORY / "tests/peers/pulsar"
BUILT = REPOSITORY / "build/peers/pulsar"
EXCLAIM_JAR = BUILT / "exclaim.jar"
WRITABLE = ("pulsar", "pulsar/conf", "pulsar/logs", "pulsar/tmp", "tmp")


def pulsar_image():
    """The image's archive, built anew only when what it is made from has changed."""
    image = JavaImage(
        PULSAR_IMAGE, "pulsar", uid=10000, gid=10001, home="/pulsar", writable=WRITABLE
    )
    return image.archive(_add_pulsar, sources=[Path(__file__), SOURCE], products=[EXCLAIM_JAR])


def _add_pulsar(root):
    home = root / "pulsar"
    shutil.rmtree(BUILT, ignore_errors=True)
    run("mvn", "--batch-mode", "--quiet", "--file", SOURCE / "pom.xml", "package")
    for name in ("bin", "conf"):
        shutil.copytree(SOURCE / name, home / name)
    for name in ("connectors", "examples", "instances", "lib"):
        (home / name).mkdir()
    shutil.copy(EXCLAIM_JAR, home / "examples")
    shutil.copy(BUILT / "java-instance.jar", home / "instances")
    for jar in (BUILT / "lib").glob("*.jar"):
        # Upstream joins group and artifact with a dash, and launch commands rely on it.
        _copy_jar(jar, home / "lib" / re.sub(r"\.([a-z][^.]*-\d)", r"-\1", jar.name, count=1))


def _is_for_another_platform(name):
    if name.endswith(".so"):
        other = "aarch_?64" if platform.machine() == "x86_64" else "x86_64|amd64|linux64"
        return bool(re.search(f"{other}|musl|linux32|ppc|s390|riscv|bsd|sunos", name, re.I))
    return name.endswith((".dll", ".dylib", ".jnilib"))


def _copy_jar(source, target):
    with zipfile.ZipFile(source) as jar:
        kept = [entry for entry in jar.infolist() if not _is_for_another_platform(entry.filename)]
        if len(kept) == len(jar.infolist()):
            shutil.copy(source, target)
            return
        with zipfile.ZipFile(target, "w") as smaller:
            for entry in kept:
                smaller.writestr(entry, jar.read(entry))
