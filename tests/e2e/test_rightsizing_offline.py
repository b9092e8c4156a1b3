"""Right-sizing with no cluster: replay of usage, the flags, the CRD and the alert rules."""

import csv
import gzip
import math
import statistics
import subprocess

import pytest
import yaml
from command_line import CommandLine, shared
from programs import REPOSITORY

DAY = 288
WAVE = [round(500 + 300 * math.sin(step * 2 * math.pi / DAY)) for step in range(4 * DAY)]


@pytest.fixture
def davit(tmp_path):
    return CommandLine(tmp_path)


def usage(*rows, step=300):
    """A trace, from pairs of a metric and its values."""
    steps = [f"t{at}" for at in range(max(len(values) for _, values in rows))]
    lines = [["series", "metric", "step_seconds", *steps]]
    lines += [[f"job{n}", metric, step, *values] for n, (metric, values) in enumerate(rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def values_in(text):
    return [(row[1], list(map(int, row[3:]))) for row in list(csv.reader(text.splitlines()))[1:]]


def advice_for(davit, text, *flags):
    davit("replay", "-", "--decisions", "advice.csv", *flags, stdin=text)
    return [values for _, values in values_in((davit.folder / "advice.csv").read_text())]


@pytest.mark.parametrize("metric", ["cpu_millicores", "memory_mib"])
@pytest.mark.parametrize(("hold", "steps"), [("1h", 12), ("24h", DAY)])
def test_advice_is_held_and_uses_earlier_steps_only(davit, metric, hold, steps):
    changed_from = 3 * DAY
    other = WAVE[:changed_from] + [9000] * (2 * DAY)
    first, second = advice_for(davit, usage((metric, WAVE), (metric, other)), "--hold", hold)
    assert (len(first), len(second)) == (len(WAVE), len(other))
    assert first[: changed_from + steps] == second[: changed_from + steps]
    assert second[changed_from + steps] > 9000
    assert all(len(set(first[at : at + steps])) == 1 for at in range(0, len(first), steps))


def test_the_stock_algorithm_gives_its_worked_values(davit):
    text = usage(("cpu_millicores", [100] * 20), ("memory_mib", [1024] * 20))
    assert [each[-1] for each in advice_for(davit, text, "--policy", "stock")] == [126, 1182]
    assert "0 scored after two days" in davit("replay", "-", stdin=text).stdout


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (usage(("cpu_millicores", [1]), step=7), [], "it must divide an hour"),
        (usage(("cpu_millicores", [1]), step=0), [], "it must divide an hour"),
        (usage(("memory_mib", [1])), ["--hold", "7m"], "whole steps of 5m"),
        (usage(("memory_mib", [1])), ["--hold", "0"], "whole steps of 5m"),
        (usage(("memory_mib", [1]), ("invocations", [1]), step=60), [], ":3: a trace holds calls"),
    ],
)
def test_a_bad_usage_trace_is_refused_with_its_cause(davit, text, flags, cause):
    assert cause in davit("replay", "-", *flags, stdin=text, status=1).stderr


def figures(scores):
    cpu, memory = scores["cpu"], scores["memory"]
    return (
        cpu["slackPercent"],
        cpu["samplesOverPercent"],
        memory["slackPercent"],
        memory["daysOverPercent"],
    )


@pytest.mark.parametrize(
    ("hold", "published", "most"),
    [
        # With an hour's hold, the bar is a simple tracking policy, which is above the VPA's.
        ("1h", (28.7, 0.97, 28.1, 5.30), (23.6, 0.75, 25.8, 3.34)),
        ("24h", (28.8, 1.72, 28.5, 5.05), (28.8, 1.72, 28.5, 5.05)),
    ],
)
def test_advice_meets_its_targets_on_production_jobs(davit, hold, published, most):
    trace = shared("traces/usage-google2011.csv.gz")
    scores = davit.json("replay", trace, "--hold", hold, "--decisions", "advice.csv")
    assert figures(scores["stock"]) == pytest.approx(published, rel=0.006)
    assert all(got < bar for got, bar in zip(figures(scores["davit"]), most, strict=True))

    # The scores are those of the decisions.
    used = values_in(gzip.decompress(trace.read_bytes()).decode())
    advised = values_in((davit.folder / "advice.csv").read_text())
    slack = statistics.fmean(
        statistics.fmean(max(1 - use[at] / advice[at], 0) for at in range(2 * DAY, len(use)))
        for (metric, use), (_, advice) in zip(used, advised, strict=True)
        if metric == "cpu_millicores"
    )
    assert 100 * slack == pytest.approx(scores["davit"]["cpu"]["slackPercent"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rightsize", "-n", "a", "-A"], "do not go together"),
        (["rightsize", "-n", "../b"], "is not a namespace"),
        (["rightsize", "-l", "app in web"], 'cannot read "app in web"'),
        (["rightsize", "--watch", "0"], "1s or more"),
        (["rightsize", "--watch", "1m", "--prometheus-url", "http://127.0.0.1"], "go together"),
        (["rightsize", "--prometheus-url", "prometheus:9090"], "is not a URL"),
        (["rightsize", "--prometheus-label", "cluster=a"], "need --prometheus-url"),
        (
            ["rightsize", "--prometheus-url", "http://127.0.0.1", "--prometheus-label", "a}=b"],
            "not the name of a Prometheus label",
        ),
        (["rightsize", "--cpu-price", "$25"], "--cpu-price"),
        (["rightsize", "--max-waste", "120%"], "from 0 to 100"),
        (["rightsize", "--group-by", "a b"], "not the key of a label"),
        (["serve", "--password-file", "p", "--sizing-interval", "1h"], "1s to 5m"),
        (["serve", "--password-file", "p", "--sizing-namespaces", "A"], "is not a namespace"),
    ],
)
def test_flags_that_cannot_be_meant_are_wrong_usage(davit, arguments, cause):
    assert cause in davit(*arguments, status=2).stderr


def fields_of(schema, path=""):
    below = schema.get("items", schema).get("properties", {})
    return {path}.union(*(fields_of(part, f"{path}.{name}") for name, part in below.items()))


def test_davits_crd_keeps_every_field_of_the_stock_one(davit):
    def schema_in(text):
        [crd] = [
            each
            for each in yaml.safe_load_all(text)
            if each and each["spec"]["names"]["kind"] == "VerticalPodAutoscaler"
        ]
        return fields_of(crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"])

    [stock] = shared("crds/vpa").glob("*.yaml")
    missing = schema_in(stock.read_text()) - schema_in(davit("crds", "vpa").stdout)
    assert {path for path in missing if ".startupBoost." not in path} == {
        ".apiVersion",
        ".kind",
        ".metadata",
    }


def test_the_example_alerts_fire_for_waste_that_is_large_and_certain(tmp_path):
    def series(namespace, confidence, requested, waste):
        labels = f'{{owner_namespace="{namespace}",resource="cpu",confidence="{confidence}"}}'
        return [
            {"series": f"davit_sizing_requested{labels}", "values": f"{requested}x500"},
            {"series": f"davit_sizing_waste{labels}", "values": f"{waste}x500"},
        ]

    expected = {
        "exp_labels": {"owner_namespace": "greedy", "resource": "cpu", "severity": "info"},
        "exp_annotations": {
            "summary": "greedy does not need 75% of the cpu that it requests. "
            "See: davit rightsize -n greedy"
        },
    }
    case = {
        "interval": "1m",
        "input_series": [
            *series("greedy", "high", 8, 6),
            *series("new", "low", 8, 6),
            *series("tiny", "high", 0.2, 0.19),
            *series("fair", "high", 100, 10),
        ],
        "alert_rule_test": [
            {
                "eval_time": "7h",
                "alertname": "NamespaceRequestsFarTooMuch",
                "exp_alerts": [expected],
            }
        ],
    }
    rules = REPOSITORY / "examples/right-sizing/alerts.yaml"
    (tmp_path / "test.yaml").write_text(yaml.dump({"rule_files": [str(rules)], "tests": [case]}))
    result = subprocess.run(
        ["promtool", "test", "rules", tmp_path / "test.yaml"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
