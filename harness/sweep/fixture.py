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
from resume_conformance.harness.sweep import printed
from resume_conformance.harness.sweep.options import COMMANDS, FLAGS, Config, resolve_options
from resume_conformance.harness.sweep.outcome import Outcome
from resume_conformance.harness.sweep.program.jobs import WORKER, own_environment
from resume_conformance.harness.sweep.program.parts import Part, Program
from resume_conformance.harness.sweep.program.starts import LANES
from resume_conformance.harness.sweep.progress import Lines
from resume_conformance.harness.sweep.summary import exit_status, summary
from resume_conformance.harness.sweep.sweeper import Sweeper
from resume_conformance.harness.worker.program.function_pickle import Packer
from resume_conformance.harness.worker.program.jobs import takes_run
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.results import Results

Function: TypeAlias = Callable[..., object]

POINT_VARIABLE = "RESUME_SWEEP_POINT"
_STARTUP_LIMIT = 120
_PYTHON_ONLY = (
    "This system has no seccomp, so only connections made through Python's sockets are guarded."
)


class WarmProcess:
    """Keeps the last templates, as the tests of one module tend to follow one another."""

    def __init__(self) -> None:
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        # One for all sweeps: Linux kills an importing template when the thread that began it ends.
        self._thread = ThreadPoolExecutor(1, "crash_sweep")
        self._templates: list[Template] = []
        self._made_for: object = None

    def run(self, work: Coroutine[Any, Any, Outcome]) -> Outcome:
        """On a thread of its own, since the test's thread may be running an event loop."""
        task = self._loop.create_task(work)
        running = self._thread.submit(self._loop.run_until_complete, task)
        try:
            return running.result()
        finally:
            self._loop.call_soon_threadsafe(task.cancel)
            wait([running])

    async def templates(self, packer: Packer) -> list[Template]:
        # A module may read any of these as it is imported.
        env = {n: v for n, v in own_environment().items() if n != "PYTEST_CURRENT_TEST"}
        search_path = [sysconfig.get_path("stdlib"), *packer.folders, *sys.path]
        wanted = (env, search_path, Path.cwd())
        if self._made_for != wanted or not all(template.alive for template in self._templates):
            self._drop()
            first = {"PYTHONPATH": os.pathsep.join(search_path)}
            self._templates = [
                Template(sys.executable, env | first, None, Path.cwd()) for _ in range(LANES)
            ]
            self._made_for = wanted
        modules = [f"{WORKER}.jobs", *packer.modules]
        loading = (template.load(modules, [], [], _STARTUP_LIMIT) for template in self._templates)
        for error in filter(None, await asyncio.gather(*loading, return_exceptions=True)):
            raise error
        return self._templates

    def close(self) -> None:
        self._drop()
        self._thread.submit(self._runner.close).result()
        self._thread.shutdown()

    def _drop(self) -> None:
        for template in self._templates:
            template.close()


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
        config: Config = None,
        check: bool = True,
        **options: Any,
    ) -> Results:
        """Try every fault on the functions, and fail the test unless every point is safe.

        `options` are those of `resume-conformance sweep`, with a function for each command. Each
        function takes a `SweepRun` or nothing, and may be async. `verify` and `until` fail by
        raising, or by returning False. With `check=False` the results are returned even so,
        unless a connection was blocked.
        """
        __tracebackhide__ = True
        redact, packer = Redactor(), Packer()
        parts: dict[str, Part] = {}

        def packed(name: str, function: Function) -> str:
            parts[text := f"function {len(parts)}"] = _packed(packer, name, function)
            return text

        try:
            for name in options.keys() - FLAGS.keys():
                raise InputError(f"{name} is no option. {suggest(name, FLAGS)}")
            given: dict[str, Any] = options | {"start": start, "recover": recover}
            given |= {n: packed(n, given[n]) for n in COMMANDS if given.get(n) is not None}
            replies: Any = reply if isinstance(reply, list | tuple) else [reply] if reply else []
            given["reply"] = tuple(packed("reply", function) for function in replies)
            given["out"] = os.fspath(given["out"]) if given.get("out") else None
            given["point"] = given.get("point") or tuple(os.environ.get(POINT_VARIABLE, "").split())
            program = Program(resolve_options(config, given), redact, parts)
            folder = self._folder(program.options.out)
            outcome = self._warm.run(self._sweep(program, packer))
            failure = self._conclude(outcome, results := outcome.results(), folder, check)
        except (InputError, TrialError) as problem:
            failure = f"crash_sweep: {redact.output(str(problem))}".partition(" Run with -v")[0]
        if failure:
            pytest.fail(failure, pytrace=False)
        return results

    async def _sweep(self, program: Program, packer: Packer) -> Outcome:
        templates = await self._warm.templates(packer)
        sweeper = Sweeper(program, templates, self._rerun, Lines(program.redact, each_point=False))
        await sweeper.sweep()
        notes = sweeper.outcome.notes
        notes += [_PYTHON_ONLY] if program.options.guard and not kernel_can_stop() else []
        if threads := templates[0].threads:
            notes.append(
                f"An import starts the thread {threads[0]!r}, so each process is a fresh "
                "interpreter, which is slower."
            )
        return sweeper.outcome

    def _folder(self, out: str) -> Path | None:
        if not out:
            return None
        from resume_conformance.reports.output import check_writable

        # A rerun of one point must not replace the report that showed it.
        check_writable(folder := Path(out, "rerun" if os.environ.get(POINT_VARIABLE) else ""))
        return folder

    def _conclude(
        self, outcome: Outcome, results: Results, folder: Path | None, check: bool
    ) -> str:
        """Returns why the test fails, if it does."""
        codes = {finding.code for trial in results.trials for finding in trial.findings}
        fails, log = (check and exit_status(results)) or "connection-blocked" in codes, None
        if folder or fails:
            # A sweep that passes has no need of the renderers.
            from resume_conformance.reports.output import write_reports

            folder = folder or self._request.getfixturevalue("tmp_path") / "resume-report"
            write_reports(results, folder)
            log = (
                printed.write_log(outcome.errors, outcome.program.redact)
                if outcome.errors
                else None
            )
        text = outcome.program.redact(summary(results, folder, outcome.errors, log))
        if not fails:
            print(text)
        return text if fails else ""

    def _rerun(self, point: str) -> str:
        node, folder = self._request.node, self._request.config.invocation_params.dir
        test = f"{os.path.relpath(node.path, folder)}::{node.nodeid.partition('::')[2]}"
        variable = f"{POINT_VARIABLE}={shlex.quote(point)} " if point else ""
        return f"cd {shlex.quote(str(folder))} && {variable}pytest {shlex.quote(test)}"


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
