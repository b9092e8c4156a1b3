"""Builds the Java programs under tests/peers, and knows when that is not needed."""

import hashlib
import shutil
import subprocess
from pathlib import Path

from programs import REPOSITORY


def digest_of(*paths):
    """Of the files, and of all files in the folders."""
    files = [file for path in paths for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def peer_classpath(name):
    """Builds tests/peers/NAME if it has changed."""
    source, built = REPOSITORY / "tests/peers" / name, REPOSITORY / "build/peers" / name
    stamp, digest = built / "sources.sha256", digest_of(source)
    if not stamp.exists() or stamp.read_text() != digest:
        shutil.rmtree(built, ignore_errors=True)
        subprocess.run(["mvn", "--batch-mode", "--quiet", "compile"], cwd=source, check=True)
        stamp.write_text(digest)
    return f"{built}/classes:{built}/lib/*"
