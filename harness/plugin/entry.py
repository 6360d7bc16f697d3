"""What every pytest run loads. It declares the options, and does nothing until asked.

PYTEST_DONT_REWRITE
"""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from resume_conformance.harness.planning.options import OPTIONS

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.fixture import CrashSweep, WarmProcess


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("resume-conformance", "whether agent frameworks really resume")
    group.addoption(
        "--resume-conformance",
        action="store_true",
        help="crash the installed frameworks, and report their conformance matrix",
    )
    for name, arguments in OPTIONS.items():
        group.addoption(f"--resume-{name}", **arguments)


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("--resume-conformance"):
        return
    if sys.platform == "win32":
        pytest.exit("resume-conformance needs fork and SIGKILL. On Windows, run it in WSL.", 2)
    from resume_conformance.harness.plugin.activation import activate

    activate(config)


@pytest.fixture
def crash_sweep(request: pytest.FixtureRequest, _warm_process: "WarmProcess") -> "CrashSweep":
    """crash_sweep(start, recover) kills your functions at each call, and compares the effects."""
    from resume_conformance.harness.sweep.fixture import CrashSweep

    return CrashSweep(request, _warm_process)


@pytest.fixture(scope="session")
def _warm_process() -> "Iterator[WarmProcess]":
    if sys.platform == "win32":
        pytest.fail("crash_sweep needs fork and SIGKILL. On Windows, run it in WSL.", pytrace=False)
    from resume_conformance.harness.sweep.fixture import WarmProcess

    yield (warm := WarmProcess())
    warm.close()
