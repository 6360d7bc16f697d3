"""Each answer against a real resume, on SQLite. tests/proofs has PostgreSQL and the command."""

from typing import get_args

import pytest
from parked.agreement import CASES, assert_agrees_with_a_real_resume, deploy_all

from resume_conformance import Obstacle
from resume_conformance.reports.codes.parked import PARKED_CODES


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    return deploy_all(tmp_path_factory.mktemp("stores"))


@pytest.mark.parametrize("name", CASES)
def test_the_answer_agrees_with_a_real_resume(deployed, name):
    assert_agrees_with_a_real_resume(name, *deployed)


def test_every_code_has_advice_and_a_case():
    codes = set(get_args(Obstacle.__annotations__["code"]))
    assert codes == {*PARKED_CODES, "unknown"} == {case["new"] for case in CASES.values()} - {""}
