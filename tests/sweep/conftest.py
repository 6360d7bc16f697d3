import pytest


@pytest.fixture
def sweep(crash_sweep):
    def sweep(start, recover=None, reply=None, **options):
        return crash_sweep(start, recover or start, reply, check=False, **options)

    return sweep
