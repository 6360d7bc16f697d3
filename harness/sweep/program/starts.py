"""Where processes come from: the templates of a sweep, and warm starts of Python commands."""

import asyncio
import marshal
import os
import shutil
import ssl
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from resume_conformance.harness.mock.outside import Authority
from resume_conformance.harness.processes.child import Child
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.sweep.program.jobs import WORKER
from resume_conformance.harness.sweep.program.process import Process
from resume_conformance.harness.worker.messages import Exited, Message, Stops

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run

LANES = 2
# So many Pythons of one command start warm, each from templates of its own.
_MOST_PYTHONS = 2
# Processes that differ in these need templates of their own. A set-up has no authority to trust.
_OF_A_TEMPLATE = ("PYTHON", "RESUME_SWEEP_AUTHORITY")
_TRUST = (
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "AWS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "HTTPLIB2_CA_CERTS",
    "GIT_SSL_CAINFO",
)


@dataclass
class _Interpreter:
    """`notes` is the file in which the cold run says what it imports. `pythons` counts its starts
    in each process of that run."""

    python: str
    env: dict[str, str]
    folder: Path
    notes: Path
    pythons: Counter[Process] = field(default_factory=Counter)
    templates: list[Template] = field(default_factory=list)


class Starts:
    """`templates` run functions and shells. `why_cold` says why starts are not warm after all."""

    def __init__(self, templates: Sequence[Template], cold: bool) -> None:
        self.templates, self.home = templates, templates[0].home
        self._folder = Path(tempfile.mkdtemp(dir=self.home))
        self.is_learning = not cold
        self.why_cold = ""
        self._interpreters: dict[tuple[str, ...], _Interpreter] = {}

    @property
    def is_warm(self) -> bool:
        return not self.why_cold and any(each.templates for each in self._interpreters.values())

    async def warm_up(self, limit: float) -> None:
        """Load what the cold run has imported. The standard library alone is not worth it."""
        self.is_learning = False
        for each in self._interpreters.values():
            if "\nlibrary " in f"\n{each.notes.read_text()}":
                env = each.env | {"RESUME_SWEEP_NOTES": str(each.notes)}
                count = LANES * min(max(each.pythons.values()), _MOST_PYTHONS)
                each.templates = [
                    Template(each.python, env, None, each.folder, exact=True) for _ in range(count)
                ]
        templates = [
            template for each in self._interpreters.values() for template in each.templates
        ]
        loading = (template.load([f"{WORKER}.script"], [], [], limit) for template in templates)
        if any(await asyncio.gather(*loading, return_exceptions=True)):
            self.go_cold("its libraries could not be loaded by themselves")
        elif threads := [name for template in templates for name in template.threads]:
            self.go_cold(f"an import starts the thread {threads[0]!r}")

    @cached_property
    def authority(self) -> Authority:
        return Authority(self._folder)

    def trust(self, reaches_real_hosts: bool) -> dict[str, str]:
        """The variables that make clients trust the authority, and what the user's own named."""
        if not (bundle := self._folder / "bundle.pem").exists():
            system = Path(ssl.get_default_verify_paths().openssl_cafile).resolve()
            files = {Path(os.environ[name]).resolve() for name in _TRUST if os.environ.get(name)}
            # Loading the system's takes a client longer than a whole run.
            files = files | {system} if reaches_real_hosts else files - {system}
            files = {self.authority.file, *filter(Path.is_file, files)}
            bundle.write_bytes(b"\n".join(file.read_bytes() for file in files))
        return dict.fromkeys(_TRUST, str(bundle)) | {
            "RESUME_SWEEP_AUTHORITY": str(self.authority.file)
        }

    def go_cold(self, why: str) -> None:
        self.why_cold = self.why_cold or why

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        for each in self._interpreters.values():
            for template in each.templates:
                template.close()

    async def answer(
        self, run: "Run", asks: asyncio.StreamReader, to: asyncio.StreamWriter
    ) -> None:
        """A Python interpreter of this run has begun, and asks whether to go on."""
        try:
            python, folder, env, address = marshal.loads(await asks.read())
            process = run.processes[int(env["RESUME_SWEEP_PROCESS"])]
            key = (
                python,
                *sorted(f"{n}={v}" for n, v in env.items() if n.startswith(_OF_A_TEMPLATE)),
            )
            if self.is_learning:
                learner = self._interpreter(run, key, folder, env)
                learner.pythons[process] += 1
                to.write(b"learn " + bytes(learner.notes))
            elif (known := self._interpreters.get(key)) and self.is_warm:
                # No two Pythons of this process, or of it and the one before it, share a template.
                for template in known.templates[process.lane :: LANES][len(process.forks) :][:1]:
                    self._fork(process, template, folder, env, address)
                    to.write(b"warm")
        except (OSError, EOFError, ValueError, LookupError, TrialError):
            # With no answer it goes on cold.
            pass
        finally:
            to.close()

    def _interpreter(
        self, run: "Run", key: tuple[str, ...], folder: str, env: dict[str, str]
    ) -> _Interpreter:
        if key not in self._interpreters:
            # A library that reads one of the run's own variables must not be given an old value.
            of_the_run = [run.id, *(f":{port}" for port in run.ports.values())]
            kept = {
                name: value
                for name, value in env.items()
                if not (name.startswith("RESUME_") or any(text in value for text in of_the_run))
            }
            notes = self._folder / f"imports-{len(self._interpreters)}"
            notes.write_text("".join(f"has {name}\n" for name in env if name.isprintable()))
            # A run's own folder goes with it, and what a library makes there belongs nowhere else.
            is_its_own = Path(folder).is_relative_to(run.state_dir.resolve())
            place = tempfile.mkdtemp(dir=self._folder) if is_its_own else folder
            self._interpreters[key] = _Interpreter(key[0], kept, Path(place), notes)
        return self._interpreters[key]

    def _fork(
        self, process: Process, template: Template, folder: str, env: dict[str, str], address: str
    ) -> None:
        def on_message(message: Message) -> None:
            if isinstance(message, Stops):
                process.listen(fork)
            elif isinstance(message, Exited):
                self.go_cold(message.error)

        def on_end(problem: Exception | None) -> None:
            if problem:
                process.problem = problem
                process.end("failed", "it could not be run")

        if process.child.gone:
            return
        job = replace(process.job, entry=f"{WORKER}.script:script", folder=folder)
        job.program, job.env = address, env
        process.forks.append(fork := Child(template, job, on_message, on_end, tree=True))
