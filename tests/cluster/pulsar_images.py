"""One image that is both a Pulsar broker and a Java runner, laid out as upstream's runners are."""

import hashlib
import platform
import re
import shutil
import zipfile
from pathlib import Path

from cluster import TESTCLUSTER, WORK, run
from programs import REPOSITORY

PULSAR_IMAGE = "localhost/pulsar:1"
EXCLAIM_CLASS = "dev.davit.test.Exclaim"  # Needs typeClassName java.lang.String, in and out.
SOURCE = REPOSITORY / "tests/peers/pulsar"
BUILT = REPOSITORY / "build/peers/pulsar"
EXCLAIM_JAR = BUILT / "exclaim.jar"
JAVA_MODULES = (
    "java.se,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.naming.dns,jdk.net,"
    "jdk.security.auth,jdk.unsupported,jdk.zipfs"
)
WRITABLE = ("pulsar", "pulsar/conf", "pulsar/logs", "pulsar/tmp", "tmp")


def pulsar_image():
    """The image's archive, built anew only when what it is made from has changed."""
    root = WORK / "roots/pulsar"
    archive, stamp = root.with_suffix(".tar"), root.with_suffix(".sha256")
    digest = _digest_of_sources()
    if all(map(Path.exists, (archive, stamp, EXCLAIM_JAR))) and stamp.read_text() == digest:
        return archive
    stamp.unlink(missing_ok=True)
    for folder in (root, BUILT):
        shutil.rmtree(folder, ignore_errors=True)
    _add_pulsar(root / "pulsar")
    _add_system(root)
    # Every file of an image belongs to root.
    run("chmod", "-R", "a+rX", root)
    for name in WRITABLE:
        (root / name).mkdir(exist_ok=True)
        (root / name).chmod(0o777)
    settings = {"TESTCLUSTER_IMAGE_USER": "10000:10001", "TESTCLUSTER_IMAGE_WORKDIR": "/pulsar"}
    run(TESTCLUSTER, "build-image", PULSAR_IMAGE, root, archive, env=settings)
    stamp.write_text(digest)
    return archive


def _digest_of_sources():
    files = [Path(__file__), TESTCLUSTER, *sorted(filter(Path.is_file, SOURCE.rglob("*")))]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def _add_pulsar(home):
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


def _add_system(root):
    jre = root / "opt/java"
    run("jlink", "--add-modules", JAVA_MODULES, "--strip-debug", "--compress=2", "--output", jre)
    programs = root / "bin"
    programs.mkdir()
    for name in ("bash", "busybox"):
        shutil.copy(shutil.which(name), programs)
    for applet in set(run("busybox", "--list").stdout.split()) - {"busybox"}:
        (programs / applet).symlink_to("busybox")
    (programs / "java").symlink_to("../opt/java/bin/java")
    (root / "usr").mkdir()
    (root / "usr/bin").symlink_to("../bin")

    linked = run("ldd", programs / "bash", jre / "lib/server/libjvm.so", jre / "lib/libzip.so")
    libraries = {Path(name) for name in re.findall(r"\s(/(?:usr/)?lib\S+) \(", linked.stdout)}
    # The native code inside the jars links these too.
    beside_libc = next(path.parent for path in libraries if path.name == "libc.so.6")
    libraries |= {beside_libc / name for name in ("libdl.so.2", "libpthread.so.0", "librt.so.1")}
    run("cp", "--parents", "--dereference", "--target-directory", root, *libraries)

    (root / "etc").mkdir()
    (root / "etc/passwd").write_text("pulsar:x:10000:10001::/pulsar:/bin/sh\n")
    (root / "etc/group").write_text("pulsar:x:10001:\n")
    (root / "etc/nsswitch.conf").write_text("hosts: files dns\n")
