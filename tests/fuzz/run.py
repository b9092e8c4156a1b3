"""Runs libFuzzer on each parser, starting from inputs.json.

What it learns stays in build/fuzz for the next run. Put an input that fails into inputs.json,
which the unit tests replay.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parents[1] / "build/fuzz"
INPUTS = json.loads((HERE / "inputs.json").read_text())


def fuzz(target, seconds):
    corpus = WORK / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(INPUTS[target]):
        (corpus / f"seed-{number}").write_bytes(text.encode())
    log = WORK / f"{target}.log"
    flags = [f"-max_total_time={seconds}", "-max_len=4096", "-timeout=10"]
    with log.open("w") as output:
        result = subprocess.run(
            [WORK / "bin/davit-fuzz", corpus, *flags, f"-artifact_prefix={WORK}/{target}-"],
            env=os.environ | {"DAVIT_FUZZ_TARGET": target},
            stderr=output,
        )
    done = re.search(r"Done \d+ runs in \d+ second", log.read_text(errors="replace"))
    print(f"{target}: {done[0]}s" if result.returncode == 0 else f"{target}: FAILED, see {log}")
    return result.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=", ".join(INPUTS))
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(INPUTS):
        parser.error(f"there is no target {unknown.pop()}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda name: fuzz(name, options.seconds), options.targets or INPUTS))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
