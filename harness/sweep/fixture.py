"""The `crash_sweep` fixture: a sweep of Python functions, which fork from a warm process."""

import asyncio
import os
import re
import shlex
import sys
import sysconfig
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeAlias

import pytest

from resume_conformance.harness.mock.routes import config_from, load_config
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.redact import Hider
from resume_conformance.harness.sweep.program import DEADLINE, JOBS, Program, own_environment
from resume_conformance.harness.sweep.summary import exit_status, summary
from resume_conformance.harness.sweep.sweeper import Sweeper
from resume_conformance.harness.worker.program.function_pickle import Packer
from resume_conformance.harness.worker.program.guard import kernel_can_guard
from resume_conformance.harness.worker.program.jobs import takes_run
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.results import Results

Function: TypeAlias = Callable[..., object]

POINT_VARIABLE = "RESUME_SWEEP_POINT"
_STARTUP_LIMIT = 120
_PYTHON_ONLY = (
    "This system has no Landlock, so only connections made through Python's sockets are guarded."
)


class WarmProcess:
    """Keeps the last template, as the tests of one module tend to follow one another."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._template: Template | None = None
        self._made_for: object = None

    def run(self, work: Coroutine[Any, Any, Results]) -> Results:
        """On a thread of its own, since the test's thread may be running an event loop."""
        task = self._loop.create_task(work)
        with ThreadPoolExecutor(1, "crash_sweep") as thread:
            try:
                return thread.submit(self._loop.run_until_complete, task).result()
            finally:
                self._loop.call_soon_threadsafe(task.cancel)

    async def template(self, packer: Packer) -> Template:
        # A module may read any of these as it is imported.
        env = {n: v for n, v in own_environment().items() if n != "PYTEST_CURRENT_TEST"}
        search_path = [sysconfig.get_path("stdlib"), *packer.folders, *sys.path]
        wanted = (env, search_path, Path.cwd())
        if not (self._template and self._template.alive and self._made_for == wanted):
            self._drop()
            first = {"PYTHONPATH": os.pathsep.join(search_path)}
            self._template = Template(sys.executable, env | first, None, Path.cwd())
            self._made_for = wanted
        await self._template.load([JOBS, *packer.modules], [], [], _STARTUP_LIMIT)
        return self._template

    def close(self) -> None:
        self._drop()
        self._loop.close()

    def _drop(self) -> None:
        if self._template:
            self._template.close()


class CrashSweep:
    """The type of the `crash_sweep` fixture."""

    def __init__(self, request: pytest.FixtureRequest, warm: WarmProcess) -> None:
        self._request, self._warm = request, warm

    def __call__(
        self,
        start: Function,
        recover: Function,
        reply: Function | None = None,
        *,
        config: Mapping[str, Any] | str | os.PathLike[str] | None = None,
        url_env: str | Sequence[str] = (),
        allow: str | Sequence[str] = (),
        point: str | Sequence[str] = (),
        deadline: float = DEADLINE,
        workers: int = 1,
        out: str | os.PathLike[str] | None = None,
        check: bool = True,
    ) -> Results:
        """Kill the functions at each of their calls, and fail the test unless every point is safe.

        Each function takes a `SweepRun` or nothing, and may be async. `allow` has the addresses,
        as "host:port" or a Unix socket's path, that they may reach besides the service. With
        `check=False` the results are returned even so, unless a connection was blocked.
        """
        __tracebackhide__ = True
        functions = {"start": start, "recover": recover} | ({"reply": reply} if reply else {})
        hider, packer = Hider(), Packer()
        try:
            program = Program(
                "function",
                {part: _packed(packer, part, function) for part, function in functions.items()},
                {part: _name_of(function) for part, function in functions.items()},
                config_from(config or {}, "config")
                if config is None or isinstance(config, Mapping)
                else load_config(Path(config)),
                _listed(url_env),
                list(map(_address, _listed(allow))),
                deadline,
            )
            only = _listed(point) or os.environ.get(POINT_VARIABLE, "").split()
            results = self._warm.run(self._sweep(program, packer, hider, only, max(1, workers)))
            failure = self._conclude(results, out, check)
        except (InputError, TrialError) as problem:
            failure = f"crash_sweep: {hider.output(str(problem))}".partition(" Run with -v")[0]
        if failure:
            pytest.fail(failure, pytrace=False)
        return results

    async def _sweep(
        self, program: Program, packer: Packer, hider: Hider, only: Sequence[str], workers: int
    ) -> Results:
        template = await self._warm.template(packer)
        notes = [] if kernel_can_guard() else [_PYTHON_ONLY]
        if template.threads:
            notes.append(
                f"An import starts the thread {template.threads[0]!r}, so each process is a "
                "fresh interpreter, which is slower."
            )
        sweeper = Sweeper(program, template, hider, self._rerun, only, workers)
        await sweeper.sweep()
        return sweeper.results(notes)

    def _conclude(self, results: Results, out: str | os.PathLike[str] | None, check: bool) -> str:
        """Returns why the test fails, if it does."""
        codes = {finding.code for trial in results.trials for finding in trial.findings}
        fails = (check and exit_status(results)) or "connection-blocked" in codes
        text = summary(results)
        if out or fails:
            # A sweep that passes has no need of the renderers.
            from resume_conformance.reports.output import write_reports

            folder = Path(out or self._request.getfixturevalue("tmp_path") / "resume-report")
            write_reports(results, folder)
            text += f"\nReport: {folder / 'index.html'}"
        if not fails:
            print(text)
        return text if fails else ""

    def _rerun(self, point: str) -> str:
        node, folder = self._request.node, self._request.config.invocation_params.dir
        test = f"{os.path.relpath(node.path, folder)}::{node.nodeid.partition('::')[2]}"
        variable = f"{POINT_VARIABLE}={shlex.quote(point)} " if point else ""
        return f"{variable}pytest {shlex.quote(test)}"


def _packed(packer: Packer, part: str, function: Function) -> str:
    try:
        takes_run(function)
    except (TypeError, ValueError):
        raise InputError(f"{part} must be a function that takes the run, or nothing.") from None
    try:
        return packer.pack(function)
    except Exception as error:
        raise InputError(
            f"{part} holds something that cannot be sent to another process ({error}). "
            "Make that inside the function, or at the top of the module."
        ) from None


def _name_of(function: Function) -> str:
    inner = getattr(function, "func", function)
    return f"{getattr(inner, '__name__', type(inner).__name__)}()"


def _listed(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _address(text: str) -> tuple[str, int]:
    if str(text).startswith("/"):
        return str(text), 0
    match = re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", str(text))
    if not match or not 0 < int(match[2]) < 1 << 16:
        raise InputError('Each of allow must be like "localhost:5432", or a Unix socket\'s path.')
    return match[1].lower(), int(match[2])
