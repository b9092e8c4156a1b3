"""Kafka routes on a real broker. Davit and Camel are held to the same expectations."""

from contextlib import closing

import pytest
import yaml
from kafka import PASSWORD, USER, Kafka, Record
from route_engines import Camel, Davit
from waiting import becomes, eventually

pytestmark = pytest.mark.slow

ONCE = "timer:once?delay=0&repeatCount=1"
FROM_START = "kafka:{{topic}}?autoOffsetReset=earliest&groupId={{topic}}"
LOG_BODY = {"log": "${body}"}
REFUSE = {"throwException": {"exceptionType": "java.lang.IllegalStateException", "message": "no"}}


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    broker = Kafka(tmp_path_factory.mktemp("kafka"))
    broker.start()
    yield broker
    broker.stop()


@pytest.fixture(scope="module", params=["davit", "camel"])
def engine(request):
    if request.param == "davit":
        yield Davit()
    else:
        with closing(Camel()) as camel:
            yield camel


@pytest.fixture
def topic(kafka):
    return kafka.create_topic()


@pytest.fixture
def route(engine, kafka, topic, tmp_path):
    """`with route(uri, step...)` runs one route. It can use {{topic}} and {{brokers}}."""

    def run(uri, *steps):
        file = tmp_path / "route.yaml"
        file.write_text(yaml.safe_dump([{"from": {"uri": uri, "steps": list(steps)}}]))
        properties = {"topic": topic, "brokers": kafka.address}
        properties["camel.component.kafka.brokers"] = kafka.address
        return engine.run(file, tmp_path, properties)

    return run


def body(text):
    return {"setBody": {"constant": text}}


def header(name, value):
    return {"setHeader": {"name": name, "constant": value}}


def when(predicate, *steps):
    return {"filter": {"simple": predicate, "steps": list(steps)}}


def test_a_record_becomes_a_body_and_headers(route, kafka, topic):
    kafka.produce(topic, "héllo", key="k1", timestamp=1700000000000)
    kafka.produce(topic, "no key", timestamp=1700000000001)
    names = ("TOPIC", "PARTITION", "OFFSET", "TIMESTAMP", "KEY")
    headers = " ".join(f"[${{header[kafka.{name}]}}]" for name in names)
    with route(FROM_START, {"to": "log:in"}, {"log": headers}) as run:
        expected = [
            "Exchange[ExchangePattern: InOnly, BodyType: String, Body: héllo]",
            f"[{topic}] [0] [0] [1700000000000] [k1]",
            "Exchange[ExchangePattern: InOnly, BodyType: String, Body: no key]",
            f"[{topic}] [0] [1] [1700000000001] []",
        ]
        becomes(run.messages, expected)


def test_a_tombstone_has_a_null_body(route, kafka, topic):
    kafka.produce(topic, None, key="gone")
    with route(FROM_START, when("${body} == null", {"log": "${header[kafka.KEY]}"})) as run:
        becomes(run.messages, ["gone"])


def test_record_headers_come_in_except_camels_own(route, kafka, topic):
    kafka.produce(topic, "x", headers={"trace": "t-1", "CamelFileName": "a", "kafka.KEY": "b"})
    text = "${header.trace} [${header.CamelFileName}] [${header[kafka.KEY]}]"
    with route(FROM_START, {"log": text}) as run:
        becomes(run.messages, ["t-1 [] []"])


def test_message_headers_go_out_except_camels_own(route, kafka, topic):
    number = {"setHeader": {"name": "count", "simple": "${random(7,8)}"}}
    steps = [body("out"), header("trace", "t-2"), header("CamelPrivate", "x"), number]
    with route(ONCE, *steps, {"to": "kafka:{{topic}}?brokers={{brokers}}"}):
        headers = {"trace": b"t-2", "count": b"\0\0\0\7"}
        assert kafka.consume(topic, 1) == [Record("out", None, headers, 0)]


def test_the_key_is_the_option_or_else_the_header(route, kafka, topic):
    plain, keyed = {"to": "kafka:{{topic}}"}, {"to": "kafka:{{topic}}?key=option"}
    with route(
        ONCE, body("x"), keyed, header("kafka.KEY", "header"), plain, keyed, LOG_BODY
    ) as run:
        assert [each.key for each in kafka.consume(topic, 3)] == ["option", "header", "option"]
        becomes(run.messages, ["x"])


def test_keys_go_to_the_partitions_that_java_clients_choose(route, kafka):
    wide = kafka.create_topic(partitions=5)
    steps = [{"setHeader": {"name": "kafka.KEY", "simple": "${body}"}}, {"to": f"kafka:{wide}"}]
    with route(ONCE, {"split": {"constant": "a,b,c,d,e,f", "steps": steps}}):
        partitions = {each.key: each.partition for each in kafka.consume(wide, 6)}
    assert partitions == {"a": 4, "b": 1, "c": 4, "d": 3, "e": 4, "f": 0}


def test_headers_choose_the_topic_and_the_partition(route, kafka):
    other = kafka.create_topic(partitions=3)
    steps = [header("kafka.OVERRIDE_TOPIC", other), header("kafka.PARTITION_KEY", "2")]
    with route(ONCE, body("steered"), *steps, {"to": "kafka:{{topic}}"}):
        assert kafka.consume(other, 1) == [Record("steered", None, {}, 2)]


def test_a_record_passed_to_another_topic_keeps_its_key_and_headers(route, kafka, topic):
    other = kafka.create_topic()
    kafka.produce(topic, "in", key="k", headers={"trace": b"\xff\0"})
    with route(FROM_START, {"setBody": {"simple": "${body} and out"}}, {"to": f"kafka:{other}"}):
        assert kafka.consume(other, 1) == [Record("in and out", "k", {"trace": b"\xff\0"}, 0)]


def test_a_new_group_starts_at_the_end_by_default(route, kafka, topic):
    kafka.produce(topic, "old")
    with route("kafka:{{topic}}", LOG_BODY) as run:
        # Nothing says when the consumer has found the end, so go on sending.
        eventually(lambda: kafka.produce(topic, "new") or run.messages(), interval=0.2)
    assert set(run.messages()) == {"new"}


def test_a_group_resumes_where_it_stopped(route, kafka, topic):
    kafka.produce(topic, "one", "two")
    with route(FROM_START, LOG_BODY) as run:
        becomes(run.messages, ["one", "two"])
    assert kafka.committed(topic, topic) == 2
    kafka.produce(topic, "three")
    with route(FROM_START, LOG_BODY) as run:
        becomes(run.messages, ["three"])


def test_a_failed_record_is_skipped(route, kafka, topic):
    kafka.produce(topic, "one", "bad", "three")
    with route(FROM_START, LOG_BODY, when("${body} == 'bad'", REFUSE)) as run:
        becomes(run.messages, ["one", "bad", "three"])
    assert kafka.committed(topic, topic) == 3


def test_break_on_first_error_does_not_pass_a_failed_record(route, kafka, topic):
    kafka.produce(topic, "one", "bad", "three")
    uri = FROM_START + "&breakOnFirstError=true"
    with route(uri, LOG_BODY, when("${body} == 'bad'", REFUSE)) as run:
        eventually(lambda: run.messages().count("bad") >= 2)
    assert "three" not in run.messages()
    with route(uri, LOG_BODY) as run:
        becomes(lambda: run.messages()[-2:], ["bad", "three"])


def test_a_consumer_outlives_a_restart_of_the_broker(route, kafka, topic):
    kafka.produce(topic, "before")
    with route(FROM_START, LOG_BODY) as run:
        becomes(run.messages, ["before"])
        kafka.stop()
        kafka.start()
        kafka.produce(topic, "after")
        eventually(lambda: "after" in run.messages(), timeout=90)


def test_sasl_over_tls(route, kafka, topic):
    login = "org.apache.kafka.common.security.plain.PlainLoginModule"
    parameters = {
        "brokers": kafka.secure_address,
        "securityProtocol": "SASL_SSL",
        "saslMechanism": "PLAIN",
        "saslJaasConfig": f'{login} required username="{USER}" password="{PASSWORD}";',
        "sslTruststoreType": "PEM",
        "sslTruststoreLocation": str(kafka.certificate),
    }
    with route(ONCE, body("sealed"), {"to": {"uri": "kafka:{{topic}}", "parameters": parameters}}):
        assert kafka.consume(topic, 1) == [Record("sealed", None, {}, 0)]


def test_the_kafka_source_kamelet_gives_headers_as_text(route, kafka, topic):
    kafka.produce(topic, "in", key="k", headers={"trace": "t-3"})
    uri = "kamelet:kafka-source?topic={{topic}}&bootstrapServers={{brokers}}"
    uri += "&autoOffsetReset=earliest&consumerGroup={{topic}}"
    steps = [{"log": "${body} ${header[kafka.KEY]}"}, {"setBody": {"simple": "${header.trace}"}}]
    with route(uri, *steps, {"to": "log:trace"}) as run:
        becomes(
            run.messages, ["in k", "Exchange[ExchangePattern: InOnly, BodyType: String, Body: t-3]"]
        )
    assert kafka.committed(topic, topic) == 1


def test_the_kafka_sink_kamelet_takes_its_key_from_a_header(route, kafka, topic):
    sink = {"to": "kamelet:kafka-sink?topic={{topic}}&bootstrapServers={{brokers}}"}
    with route(ONCE, body("out"), header("key", "k"), sink):
        assert kafka.consume(topic, 1) == [Record("out", "k", {"key": b"k"}, 0)]
