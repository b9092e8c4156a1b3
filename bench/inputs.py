"""Time and peak memory for each kind of input file, against one of ten times its size."""

import json
import resource
import subprocess

from camel_manifests import integration, ticking
from mesh_manifests import component, manifest, spec
from programs import DAVIT
from rig import Rig


def documents(objects):
    return "\n---\n".join(map(json.dumps, objects))


def function(name, **fields):
    spec = {"name": name, "image": "a:1"} | fields
    return {
        "apiVersion": "openfaas.com/v1",
        "kind": "Function",
        "metadata": {"name": name},
        "spec": spec,
    }


def stack(count):
    entry = "  f{}:\n    image: a:${{TAG:-1}}\n    constraints: [disk == ssd]\n"
    return "provider: {name: openfaas}\nfunctions:\n" + "".join(map(entry.format, range(count)))


def pooled(count):
    pools = {"davit.dev/pools": "[{name: a}, {name: b}]"}
    return documents(function(f"f{n}", annotations=pools) for n in range(count))


def variables(count):
    return json.dumps(function("f", environment={f"V{n}": "x" for n in range(count)}))


def mesh(count):
    entries = [spec(name=f"f{n}") for n in range(count)]
    return json.dumps(manifest("FunctionMesh", "m", {"functions": entries}))


def integrations(count):
    def named(number):
        one = integration(flows=[ticking()])
        return one | {"metadata": {"name": f"i{number}"}}

    return documents(map(named, range(count)))


def routes(count):
    return json.dumps([ticking("${body}", f"direct:r{n}") for n in range(count)])


def trace(metric, step, steps):
    def of(count):
        head = "series,metric,step_seconds," + ",".join(f"t{n}" for n in range(steps))
        values = ",".join(str(n * 7 % 11) for n in range(steps))
        return "\n".join([head, *(f"s{n},{metric},{step},{values}" for n in range(count))])

    return of


RENDER, CHECK = ["render", "-f"], ["check", "-f"]
CASES = {
    "functions in a stack file": (stack, 500, RENDER),
    "Function manifests": (
        lambda count: documents(function(f"f{n}") for n in range(count)),
        500,
        RENDER,
    ),
    "Functions with pools": (pooled, 500, RENDER),
    "variables of one function": (variables, 5000, RENDER),
    "Pulsar functions": (
        lambda count: documents(component(f"f{n}") for n in range(count)),
        200,
        RENDER,
    ),
    "entries of one mesh": (mesh, 200, RENDER),
    "Integrations": (integrations, 200, RENDER),
    "routes in one file": (routes, 2000, CHECK),
    "series in a trace of calls": (trace("invocations", 60, 2880), 50, ["replay"]),
    "series in a trace of use": (trace("cpu_millicores", 300, 2880), 10, ["replay"]),
}


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(command, file):
    """The least CPU seconds of five runs, and the peak MiB. A child of Python's would inherit
    Python's peak, so GNU time reads it."""
    runs = []
    for _ in range(5):
        timed = ["/usr/bin/time", "--format=%M", DAVIT, *command, file]
        before = children_seconds()
        told = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert told.returncode == 0, told.stderr
        runs.append((children_seconds() - before, int(told.stderr.split()[-1]) / 1024))
    return min(runs)


def main():
    print(f"{'':34}{'ms':>8}{'x10':>8}{'ratio':>8}{'MiB':>8}{'x10':>8}{'ratio':>8}")
    with Rig() as rig:
        for title, (make, count, command) in CASES.items():
            costs = []
            for size in (count, 10 * count):
                (rig.folder / "input").write_text(make(size))
                costs.append(cost(command, rig.folder / "input"))
            (seconds, mib), (more_seconds, more_mib) = costs
            print(
                f"{count:5} {title:28}"
                f"{1000 * seconds:8.0f}{1000 * more_seconds:8.0f}{more_seconds / seconds:8.1f}"
                f"{mib:8.0f}{more_mib:8.0f}{more_mib / mib:8.1f}"
            )


if __name__ == "__main__":
    main()
