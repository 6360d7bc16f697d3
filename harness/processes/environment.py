"""The environment of workers: a temporary home, no telemetry, no proxy and no model's key."""

import os
import re
import site
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

QUIET = {
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "OTEL_SDK_DISABLED": "true",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "ANONYMIZED_TELEMETRY": "false",
    "MASTRA_TELEMETRY_DISABLED": "1",
    "DO_NOT_TRACK": "1",
}
_WITHHELD = re.compile(r"(.*_API_KEY|.*_TOKEN|.*_PROXY|XDG_.*_HOME|PYTEST_.*)", re.IGNORECASE)
_IN_MEMORY, _ROOM_BYTES = "/dev/shm", 1 << 30
_OF_THIS_INTERPRETER = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")


def new_home() -> Path:
    """In memory where there is room, unless the user has chosen a place. A kill loses nothing
    that was written there, as on a disk, and a store's syncs cost nothing."""
    with suppress(OSError):
        memory = os.statvfs(_IN_MEMORY)
        roomy = memory.f_bavail * memory.f_frsize > _ROOM_BYTES and not memory.f_flag & os.ST_NOEXEC
        if roomy and "TMPDIR" not in os.environ:
            return Path(tempfile.mkdtemp(prefix="resume-", dir=_IN_MEMORY))
    return Path(tempfile.mkdtemp(prefix="resume-"))


def worker_environment(python: str, home: Path, extra: Mapping[str, str]) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if not _WITHHELD.fullmatch(name)}
    if python != sys.executable:
        env = {name: value for name, value in env.items() if name not in _OF_THIS_INTERPRETER}
    ours = {
        "HOME": str(home),
        "TMPDIR": str(home),
        # Packages installed with --user live under the real home.
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONUNBUFFERED": "1",
        "PYTHONIOENCODING": "utf-8:backslashreplace",
        "NO_PROXY": "*",
        "no_proxy": "*",
    }
    return env | QUIET | ours | dict(extra)
