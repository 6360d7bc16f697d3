"""Settings for the project's own tests."""

import os
from functools import partial

import pytest
from hypothesis import settings

# The tests start hundreds of interpreters, and each would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in (item for item in items if item.get_closest_marker("own_network")):
        from sweep.own_network import INSIDE, run_isolated

        if INSIDE not in os.environ:
            item.setup, item.runtest = lambda: None, partial(run_isolated, item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs every framework and server, so there a skipped test is a hole."""
    report = yield
    ours = item.nodeid.startswith("tests/")
    if ours and report.skipped and os.environ.get("RESUME_REQUIRE_ALL"):
        report.outcome = "failed"
        report.longrepr = f"skipped, though RESUME_REQUIRE_ALL is set: {report.longrepr}"
    return report
