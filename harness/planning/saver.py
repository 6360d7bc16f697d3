"""`--langgraph-saver`: the targets for the user's own checkpointer."""

import json
import os
import subprocess
import tempfile
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from resume_conformance.adapters.api import AdapterMistake
from resume_conformance.adapters.langgraph.targets import custom_targets
from resume_conformance.adapters.target import Target
from resume_conformance.harness.planning.environments import OURSELVES
from resume_conformance.harness.processes.environment import worker_environment
from resume_conformance.reports.errors import InputError

# With --against, a saver under the default durability is compared with the stock one under it.
COUNTERPARTS = {"langgraph/custom-async": "langgraph/async"}
_PROBE = Path(__file__).with_name("saver_probe.py")


def saver_targets(factory: str) -> list[Target]:
    # Workers run in another folder, so a relative entry of PYTHONPATH would not reach them.
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    folders = [Path.cwd(), *(Path(entry).absolute() for entry in entries)]
    try:
        return custom_targets(factory, list(map(str, folders)))
    except AdapterMistake as mistake:
        raise InputError(str(mistake)) from None


def packages_of(target: Target, python: str, seconds: float) -> list[str]:
    """For the report: the packages that hold the saver. A factory that is not there is refused."""
    module, _, name = target.options["saver"].partition(":")
    found = _probe(python, module, target, seconds)
    if (names := found.get("names", [name])) is None:
        raise InputError(
            f"There is no module {module}. Fix: run from the folder that holds it, "
            "put that folder on PYTHONPATH, or install it."
        )
    if name not in names:
        near = get_close_matches(name, names, n=1)
        fix = f"did you mean {module}:{near[0]}?" if near else f"define {name}(folder) in it."
        raise InputError(f"The module {module} has no {name!r}. Fix: {fix}")
    packages = [canonicalize_name(package) for package in found.get("packages", [])]
    reported = dict.fromkeys([*packages, *target.also_report])
    return [package for package in reported if package != OURSELVES]


def _probe(python: str, module: str, target: Target, seconds: float) -> dict[str, Any]:
    """Nothing, if the import fails in another way. The trials then say how."""
    with tempfile.TemporaryDirectory(prefix="resume-") as home, tempfile.TemporaryFile() as output:
        try:
            subprocess.run(
                [python, "-P", str(_PROBE), module, *target.search_path],
                env=worker_environment(python, Path(home), target.env),
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                timeout=seconds,
                check=True,
            )
            output.seek(0)
            return dict(json.loads(output.readlines()[-1]))
        except (subprocess.SubprocessError, ValueError, TypeError, IndexError):
            return {}
