"""Each case in tests/routes gives the same answer on Davit as on real Camel.

To record Camel's answers anew:
    DAVIT_RECORD=1 ./dev test e2e --all -k test_camel_gives_the_recorded_answer
"""

import os
from contextlib import closing

import pytest
from route_cases import all_cases
from route_engines import Camel, Davit

each_case = pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)


@pytest.fixture(scope="module")
def camel():
    with closing(Camel()) as engine:
        yield engine


@each_case
def test_davit_gives_camels_answer(case, tmp_path):
    assert case.recorded, "nothing is recorded for this case"
    assert case.answer_of(Davit(), tmp_path) == case.recorded


@pytest.mark.slow
@each_case
def test_camel_gives_the_recorded_answer(case, camel, tmp_path):
    answer = case.answer_of(camel, tmp_path)
    # A slip in a case must not be recorded as Camel's answer.
    assert answer, "the case shows nothing"
    assert answer.get("starts", True) != case.name.startswith("refused-")
    if os.environ.get("DAVIT_RECORD"):
        case.record(answer)
    assert answer == case.recorded
