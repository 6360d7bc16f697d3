"""The job of `parked`: open the store, put up the guard, load the user's code, judge each thread.

Once the store is read, any output or exception's message may hold its data. So the output is
thrown away, and of an exception only the type and the place are sent.
"""

import os
import sys
import time
import traceback
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from importlib import import_module, metadata
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name

from resume_conformance.adapters.api import AdapterMistake
from resume_conformance.adapters.parked_api import Obstacle, ParkedRuns
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import Job, Message, Stops
from resume_conformance.harness.worker.program import syscalls, users_code

_BETWEEN_COUNTS = 0.1
# The messages of these hold only names from the code.
_ABOUT_CODE = (ImportError, NameError)


class ParkedJob(Job):
    """`factory` names the `ParkedRuns`. `threads` are globs of the ids to judge, or empty."""

    factory: str
    graph: str
    store: str
    threads: Sequence[str]
    env: dict[str, str]
    guarded: bool


class Opened(Message):
    store: str
    versions: dict[str, str]
    checked: Sequence[str]
    not_checked: Sequence[str]
    threads: int


class Scanned(Message):
    """Of the threads `seen` so far, some are `selected`, and some of those are `to_judge`."""

    seen: int
    selected: int
    to_judge: int
    done: bool


class Judged(Message):
    """`obstacles` has (code, text) pairs, or is None if the thread has finished."""

    thread: str
    obstacles: Sequence[tuple[str, str]] | None


class Over(Message):
    error: str = ""


def check(channel: Channel, job: ParkedJob) -> None:
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.environ.update(job.env)
    try:
        runs = _open(job)
        if job.guarded:
            syscalls.stop_at(syscalls.CONNECTING, lambda end: channel.hand_over(Stops(), end))
        runs.load(lambda: _find(job))
        opened = (runs.description, _versions(runs), runs.checked, runs.not_checked, runs.count())
    except AdapterMistake as mistake:
        channel.ask(Over(str(mistake)))
    except BaseException as error:
        module = job.graph.partition(":")[0]
        said = f": {error}" if isinstance(error, _ABOUT_CODE) else ""
        text = f"Loading {job.graph} raised {_kind_and_place(error)}{said}."
        channel.ask(Over(f"{text} Load {module} in Python to see the whole error."))
    else:
        channel.tell(Opened(*opened))
        channel.ask(Over(_judge_all(channel, job, runs)))


def _open(job: ParkedJob) -> ParkedRuns:
    try:
        factory = resolve_name(job.factory)
    except ModuleNotFoundError as error:
        raise AdapterMistake(
            f"{str(error.name).partition('.')[0]} is not installed for {sys.executable}. "
            "Name your application's environment with --python."
        ) from None
    except Exception as error:
        said = f": {error}" if isinstance(error, _ABOUT_CODE) else ""
        raise AdapterMistake(
            f"The framework's packages for {sys.executable} are too old for this check, or do not "
            f"fit each other: {_kind_and_place(error)}{said}. Upgrade them."
        ) from None
    runs: ParkedRuns = factory(job.store)
    return runs


def _find(job: ParkedJob) -> object:
    name, _, attribute = job.graph.partition(":")
    sys.path.insert(0, job.folder)
    # A module that parses its arguments as it is imported must not see ours.
    del sys.argv[1:]
    try:
        module = import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise AdapterMistake(
            f"There is no module {name}. Run from the folder that holds it, "
            "put that folder on PYTHONPATH, or name its environment with --python."
        ) from None
    try:
        return attrgetter(attribute)(module)
    except AttributeError:
        raise AdapterMistake(f"The module {name} has no {attribute}. Correct --graph.") from None


def _versions(runs: ParkedRuns) -> dict[str, str]:
    versions = {}
    for package in runs.packages:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions


def _judge_all(channel: Channel, job: ParkedJob, runs: ParkedRuns) -> str:
    """Returns why it stopped early, if it did."""
    try:
        for thread in _scan(channel, job, runs):
            found = _judge(runs, thread)
            pairs = None if found is None else [(o.code, o.text) for o in dict.fromkeys(found)]
            channel.ask(Judged(thread, pairs))
    except AdapterMistake as mistake:
        return str(mistake)
    except BaseException as error:
        return f"Reading the store raised {_kind_and_place(error)}."
    return ""


def _scan(channel: Channel, job: ParkedJob, runs: ParkedRuns) -> list[str]:
    seen, selected, told, to_judge = 0, 0, 0.0, []
    for thread, unfinished in runs.scan():
        seen += 1
        if not job.threads or any(thread == g or fnmatchcase(thread, g) for g in job.threads):
            selected += 1
            if unfinished:
                to_judge.append(thread)
        if time.monotonic() - told > _BETWEEN_COUNTS:
            told = time.monotonic()
            channel.tell(Scanned(seen, selected, len(to_judge), False))
    channel.tell(Scanned(seen, selected, len(to_judge), True))
    return to_judge


def _judge(runs: ParkedRuns, thread: str) -> Sequence[Obstacle] | None:
    try:
        return runs.judge(thread)
    except AdapterMistake:
        raise
    except (Exception, SystemExit) as error:
        return [Obstacle("unknown", f"Judging it raised {_kind_and_place(error)}.")]


def _kind_and_place(error: BaseException) -> str:
    """The place is the innermost in the user's own code, or else the innermost of all."""
    places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    own = [place for place in places if users_code.is_users(place[0])]
    file, line = (own or places)[-1]
    return f"{type(error).__name__} ({Path(file).name}, line {line})"
