import pytest


@pytest.fixture(autouse=True)
def short_wait_for_late_calls(monkeypatch):
    monkeypatch.setattr("resume_conformance.harness.sweep.driver.LATE_CALLS_LIMIT", 0.1)


@pytest.fixture
def sweep(crash_sweep):
    """Only kills at calls, unless a test asks for more."""

    def sweep(start, recover=None, reply=None, **options):
        options = {"thorough": "point" in options} | options
        return crash_sweep(start, recover or start, reply, check=False, **options)

    return sweep
