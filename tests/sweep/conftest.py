import pytest


@pytest.fixture
def sweep(crash_sweep):
    """Only kills at calls, unless a test asks for more."""

    def sweep(start, recover=None, reply=None, **options):
        options = {"thorough": "point" in options} | options
        return crash_sweep(start, recover or start, reply, check=False, **options)

    return sweep
