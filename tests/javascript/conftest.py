import pytest

from resume_conformance.harness.processes.node import find_node


@pytest.fixture(scope="session")
def node():
    if lack := find_node().lack:
        pytest.skip(lack)
