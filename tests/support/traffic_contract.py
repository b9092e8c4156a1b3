"""How calls are carried and replicas scaled on any platform. Each tier has its own `gateway`."""

import http.client
import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from callers import Callers, replica_of
from gateway_client import scale_labels
from waiting import becomes, eventually, stays


def pools(**weights):
    entries = [{"name": name, "weight": weight} for name, weight in weights.items()]
    return {"davit.dev/pools": json.dumps(entries)}


def shares(gateway, name, calls=1000):
    """Percentages by replica, of calls made one at a time."""
    with Callers(gateway, name, threads=1) as callers:
        callers.await_more(calls)
    counts = Counter(call.detail for call in callers.calls[:calls])
    assert not callers.failures
    return {replica: 100 * count / calls for replica, count in counts.items()}


def await_call_under_way(gateway, name, marker):
    eventually(lambda: any(marker in line["text"] for line in gateway.logs(name)))


class TrafficContract:
    def test_chunks_are_passed_on_as_they_come(self, gateway):
        gateway.deploy("streamer")
        connection = gateway.connect(timeout=10)
        connection.request("GET", "/function/streamer/stream?chunks=2&pause=30s")
        assert connection.getresponse().readline() == b"chunk 0\n"
        connection.close()

    def test_a_reply_that_breaks_off_does_not_look_whole(self, gateway):
        gateway.deploy("breaker")
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            gateway.call("breaker/stream", chunks=1, pause="50ms", abort=1)

    def test_the_functions_own_deadline_governs_and_is_named(self, gateway):
        gateway.deploy("slow", env={"exec_timeout": "1500ms"})
        assert gateway.call("slow", sleep="1s").status == 200
        late = gateway.call("slow", sleep="10s")
        assert (late.status, "exec_timeout" in late.text) == (504, True), late.text

    def test_the_gateways_password_never_reaches_a_function(self, gateway):
        gateway.deploy("nosy")
        echo = gateway.request("GET", "/function/nosy", headers=gateway.login).json()
        assert "Authorization" not in echo["headers"]
        assert gateway.password not in json.dumps(echo)

    def test_a_new_replica_gets_its_share_of_kept_connections(self, gateway):
        gateway.deploy("even", labels=scale_labels(target=100000))
        with Callers(gateway, "even", threads=1, pause=0.005) as callers:
            gateway.scale("even", 3)
            gateway.settled("even")
            callers.await_more(350)
        counts = Counter(call.detail for call in callers.calls[-300:])
        assert sorted(counts.values()) == pytest.approx([100, 100, 100], abs=6)

    def test_scaling_down_and_rolling_out_lose_no_slow_call(self, gateway):
        labels = scale_labels(target=100000)
        gateway.deploy("busy", labels=labels)
        gateway.scale("busy", 3)
        gateway.settled("busy")
        with Callers(gateway, "busy", threads=6, sleep="2s") as callers:
            callers.await_more(6)
            gateway.scale("busy", 1)
            gateway.update("busy", labels=labels, env={"v": "2"})
            eventually(lambda: len(gateway.status("busy")["instances"]) == 1)
        assert not callers.failures

    def test_scaling_down_keeps_the_replica_that_is_busy(self, gateway):
        gateway.deploy("picky")
        gateway.scale("picky", 3)
        gateway.settled("picky")
        connection = gateway.connect()
        connection.request("POST", "/function/picky?sleep=30s&log=working")
        await_call_under_way(gateway, "picky", "working")
        [busy] = [line["instance"] for line in gateway.logs("picky") if "working" in line["text"]]
        gateway.scale("picky", 1)
        becomes(lambda: gateway.ready("picky"), {busy})
        connection.close()

    def test_pools_share_calls_by_weight_and_reweighting_restarts_nothing(self, gateway):
        labels = scale_labels(target=100000)
        gateway.deploy("split", labels=labels)
        with Callers(gateway, "split", pause=0.01) as callers:
            gateway.update("split", labels=labels, annotations=pools(a=70, b=30))
        assert not callers.failures
        becomes(lambda: len(gateway.ready("split")), 2)
        before = shares(gateway, "split")
        a, b = sorted(before, key=before.get, reverse=True)
        assert before == pytest.approx({a: 70, b: 30}, abs=2)

        status = gateway.update("split", labels=labels, annotations=pools(a=10, b=90))
        assert [(pool["name"], pool["weight"]) for pool in status["pools"]] == [
            ("a", 10),
            ("b", 90),
        ]
        assert shares(gateway, "split") == pytest.approx({a: 10, b: 90}, abs=2)
        assert {line["pool"] for line in gateway.logs("split", pool="b")} == {"b"}

        with Callers(gateway, "split", pause=0.01) as callers:
            assert "pools" not in gateway.update("split", labels=labels)
            callers.await_more(20)
        assert not callers.failures

    def test_a_pool_may_not_take_another_functions_name(self, gateway):
        asleep = scale_labels(min=0)
        gateway.deploy("shop-blue", labels=asleep)
        spec = gateway.spec("shop", labels=asleep, annotations=pools(blue=1))
        reply = gateway.api("POST", "functions", spec)
        assert (reply.status, "shop-blue" in reply.text) == (400, True), reply.text

    def test_load_scales_a_function_up_then_to_zero_and_a_call_wakes_it(self, gateway):
        labels = scale_labels(max=3, target=5, zero="true", zero_duration="3s", down_window="5m")
        gateway.deploy("elastic", labels=labels)
        with Callers(gateway, "elastic", pause=0.02) as callers:
            becomes(lambda: gateway.replicas("elastic"), 3)
            gateway.settled("elastic")
        assert not callers.failures
        becomes(lambda: gateway.replicas("elastic"), 0)
        assert gateway.call("elastic").status == 200

    def test_capacity_follows_the_calls_in_flight_down_again(self, gateway):
        labels = scale_labels(type="capacity", target=2, target_proportion=1, down_window="2s")
        gateway.deploy("wide", labels=labels)
        with Callers(gateway, "wide", threads=5, sleep="1s") as callers:
            becomes(lambda: gateway.replicas("wide"), 3)
        becomes(lambda: gateway.replicas("wide"), 1)
        assert not callers.failures

    def test_cpu_scales_with_nothing_else_installed(self, gateway):
        gateway.deploy("hot", labels=scale_labels(type="cpu", target=50, max=2))
        with Callers(gateway, "hot", threads=1, pause=0.05, burn="50ms"):
            becomes(lambda: gateway.replicas("hot"), 2, timeout=90)
            usage = gateway.api("GET", "function/hot", usage=1).json().get("usage")
        assert usage is None or usage["totalMemoryBytes"] > 1e6

    def test_a_slow_call_is_not_taken_for_idleness(self, gateway):
        gateway.deploy("patient", labels=scale_labels(zero="true", zero_duration="1s"))
        with ThreadPoolExecutor() as pool:
            call = pool.submit(gateway.call, "patient", sleep="5s", log="working")
            await_call_under_way(gateway, "patient", "working")
            stays(lambda: gateway.replicas("patient"), 1, seconds=3)
        assert call.result().status == 200

    def test_calls_that_arrive_as_it_falls_asleep_are_served(self, gateway):
        gateway.deploy("drowsy")
        with Callers(gateway, "drowsy", pause=0.002) as callers:
            for _ in range(3):
                gateway.scale("drowsy", 0)
                eventually(lambda: gateway.replicas("drowsy") > 0)
                gateway.settled("drowsy")
        assert not callers.failures

    def test_a_zero_set_by_hand_lasts_until_the_next_call(self, gateway):
        gateway.deploy("parked", labels=scale_labels(min=2))
        gateway.call("parked")
        gateway.scale("parked", 0)
        stays(lambda: gateway.replicas("parked"), 0, seconds=2)
        assert gateway.call("parked").status == 200
        assert gateway.replicas("parked") == 2

    def test_callers_of_a_function_that_cannot_start_are_told_why(self, gateway):
        env = {"fail_at_start": "no licence"}
        gateway.change("POST", "functions", gateway.spec("doomed", env=env))
        reply = gateway.call("doomed")
        assert (reply.status, "status 1" in reply.text) == (503, True), reply.text

    def test_max_inflight_queues_calls_and_never_behind_a_busy_replica(self, gateway):
        gateway.deploy("single", labels=scale_labels(min=2, max=2), env={"max_inflight": "1"})
        with ThreadPoolExecutor(8) as pool:
            long_call = pool.submit(gateway.call, "single", sleep="4s", log="working")
            await_call_under_way(gateway, "single", "working")
            quick = list(pool.map(lambda _: gateway.call("single", sleep="50ms"), range(12)))
            finished = time.time()
        busy = long_call.result().json()
        assert replica_of(busy) not in {replica_of(reply.json()) for reply in quick}
        assert finished < busy["began"] + 4
