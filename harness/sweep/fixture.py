"""The `crash_sweep` fixture: a sweep of Python functions, which fork from a warm process."""

import asyncio
import os
import shlex
import sys
import sysconfig
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, TypeAlias

import pytest

from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.sweep.options import Config, resolve_options
from resume_conformance.harness.sweep.program import JOBS, Part, Program, own_environment
from resume_conformance.harness.sweep.summary import clean_calls, exit_status, summary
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
        # One for all sweeps: Linux kills an importing template when the thread that began it ends.
        self._thread = ThreadPoolExecutor(1, "crash_sweep")
        self._template: Template | None = None
        self._made_for: object = None

    def run(self, work: Coroutine[Any, Any, Results]) -> Results:
        """On a thread of its own, since the test's thread may be running an event loop."""
        task = self._loop.create_task(work)
        running = self._thread.submit(self._loop.run_until_complete, task)
        try:
            return running.result()
        finally:
            self._loop.call_soon_threadsafe(task.cancel)
            wait([running])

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
        self._thread.shutdown()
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
        start: Function | None = None,
        recover: Function | None = None,
        reply: Function | Sequence[Function] | None = None,
        *,
        reject: Function | None = None,
        verify: Function | None = None,
        serve: Function | None = None,
        until: Function | None = None,
        setup: Function | None = None,
        teardown: Function | None = None,
        config: Config = None,
        url_env: str | Sequence[str] = (),
        allow: str | Sequence[str] = (),
        guard: bool | None = None,
        store: str | None = None,
        thorough: bool | None = None,
        ignore_children: bool | None = None,
        point: str | Sequence[str] = (),
        deadline: float | None = None,
        workers: int | None = None,
        out: str | os.PathLike[str] | None = None,
        check: bool = True,
    ) -> Results:
        """Kill the functions at each of their calls, and fail the test unless every point is safe.

        Each function takes a `SweepRun` or nothing, and may be async. `verify` and `until` fail by
        raising, or by returning False. `allow` has the addresses, as "host:port" or a Unix socket's
        path, that may be reached besides the service. With `check=False` the results are returned
        even so, unless a connection was blocked.
        """
        __tracebackhide__ = True
        replies: Any = reply if isinstance(reply, list | tuple) else [reply] if reply else []
        functions: dict[str, Any] = {"start": start, "recover": recover, "reject": reject}
        functions |= {"verify": verify, "serve": serve, "until": until}
        functions |= {"setup": setup, "teardown": teardown}
        given: dict[str, Any] = {"url_env": url_env, "allow": allow, "guard": guard, "store": store}
        given |= {"thorough": thorough, "ignore_children": ignore_children, "deadline": deadline}
        given |= {"workers": workers, "out": os.fspath(out) if out else None}
        given["point"] = point or tuple(os.environ.get(POINT_VARIABLE, "").split())
        redact, packer = Redactor(), Packer()
        parts: dict[str, Part] = {}

        def packed(name: str, function: Function) -> str:
            parts[text := f"function {len(parts)}"] = _packed(packer, name, function)
            return text

        try:
            given |= {name: packed(name, f) for name, f in functions.items() if f is not None}
            given["reply"] = tuple(packed("reply", function) for function in replies)
            program = Program(resolve_options(config, given), redact, parts)
            results = self._warm.run(self._sweep(program, packer))
            failure = self._conclude(results, program.options.out, check)
        except (InputError, TrialError) as problem:
            failure = f"crash_sweep: {redact.output(str(problem))}".partition(" Run with -v")[0]
        if failure:
            pytest.fail(failure, pytrace=False)
        return results

    async def _sweep(self, program: Program, packer: Packer) -> Results:
        template = await self._warm.template(packer)
        notes = [] if kernel_can_guard() else [_PYTHON_ONLY]
        if template.threads:
            notes.append(
                f"An import starts the thread {template.threads[0]!r}, so each process is a "
                "fresh interpreter, which is slower."
            )
        sweeper = Sweeper(
            program,
            template,
            self._rerun,
            on_clean=lambda run: print("\n".join(clean_calls(run.history(), program.redact))),
        )
        await sweeper.sweep()
        return sweeper.results(notes)

    def _conclude(self, results: Results, out: str, check: bool) -> str:
        """Returns why the test fails, if it does."""
        codes = {finding.code for trial in results.trials for finding in trial.findings}
        fails = (check and exit_status(results)) or "connection-blocked" in codes
        folder = None
        if out or fails:
            # A sweep that passes has no need of the renderers.
            from resume_conformance.reports.output import write_reports

            folder = Path(out or self._request.getfixturevalue("tmp_path") / "resume-report")
            # A rerun of one point must not replace the report that showed it.
            folder = folder / "rerun" if out and os.environ.get(POINT_VARIABLE) else folder
            write_reports(results, folder)
        if not fails:
            print(summary(results, folder))
        return summary(results, folder) if fails else ""

    def _rerun(self, point: str) -> str:
        node, folder = self._request.node, self._request.config.invocation_params.dir
        test = f"{os.path.relpath(node.path, folder)}::{node.nodeid.partition('::')[2]}"
        variable = f"{POINT_VARIABLE}={shlex.quote(point)} " if point else ""
        return f"{variable}pytest {shlex.quote(test)}"


def _packed(packer: Packer, part: str, function: Function) -> Part:
    try:
        takes_run(function)
    except (TypeError, ValueError):
        raise InputError(f"{part} must be a function that takes the run, or nothing.") from None
    try:
        return Part("function", packer.pack(function), _name_of(function))
    except Exception as error:
        raise InputError(
            f"{part} holds something that cannot be sent to another process ({error}). "
            "Make that inside the function, or at the top of the module."
        ) from None


def _name_of(function: Function) -> str:
    inner = getattr(function, "func", function)
    return f"{getattr(inner, '__name__', type(inner).__name__)}()"
