"""A sweep's options: the one table behind its flags, config keys and fixture arguments."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, get_type_hints

import msgspec

from resume_conformance.harness.mock.config import config_from, loopback_address
from resume_conformance.harness.mock.routes import ServiceConfig
from resume_conformance.harness.processes.guard import address_in
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.files import load_toml

MAX_CONFIG_BYTES = 1 << 20
DEFAULT_OUT = "resume-report"
_MOST_REPLICAS = 8
# These name the sweep's own ports.
_TAKEN = ("app", "service", "smtp", "store")

Config: TypeAlias = Mapping[str, Any] | str | os.PathLike[str] | None
# In a config, a text may stand for a list of one.
Texts: TypeAlias = tuple[str, ...] | str


class Flag(NamedTuple):
    """`value` names what it takes. A switch takes nothing."""

    help: str
    value: Literal[
        "",
        "CMD",
        "PORT",
        "SECONDS",
        "N",
        "COUNT",
        "TEXT",
        "DIR",
        "GLOB",
        "HOST:PORT",
        "NAME[=/PATH]",
    ] = ""


class Options(ServiceConfig, frozen=True):
    start: Annotated[str, Flag("begins a run, and ends when it ends or waits", "CMD")] = ""
    recover: Annotated[str, Flag("goes on with the run after a crash", "CMD")] = ""
    reply: Annotated[Texts, Flag("says yes to a question; give one for each, in order", "CMD")] = ()
    reject: Annotated[str, Flag("says no to the first question", "CMD")] = ""
    verify: Annotated[str, Flag("your own check, which must exit 0 after every run", "CMD")] = ""
    serve: Annotated[
        str, Flag("a server on RESUME_APP_PORT; the others are its clients", "CMD")
    ] = ""
    app_port: Annotated[int | None, Flag("the server's port, if it is fixed", "PORT")] = None
    replicas: Annotated[int, Flag("how many servers share the run's store", "COUNT")] = 1
    until: Annotated[str, Flag("exits 0 once the run has ended", "CMD")] = ""
    setup: Annotated[str, Flag("runs before each run", "CMD")] = ""
    teardown: Annotated[str, Flag("runs after each run", "CMD")] = ""
    store: Annotated[
        str,
        Flag(
            "a throwaway database on loopback, which the program finds at RESUME_STORE_PORT; or "
            "auto, for one that --setup starts on that port",
            "HOST:PORT",
        ),
    ] = ""
    url_env: Annotated[Texts, Flag("also gets the service's address", "NAME[=/PATH]")] = ()
    guard: Annotated[bool, Flag("refuse connections to anything else (default: on)")] = True
    allow: Annotated[Texts, Flag("an address or Unix socket to let through", "HOST:PORT")] = ()
    thorough: Annotated[bool, Flag("try every fault, not only kills and answers (default: on)")] = (
        True
    )
    point: Annotated[Texts, Flag("run only these points", "GLOB")] = ()
    skip: Annotated[Texts, Flag("leave these points out", "GLOB")] = ()
    unconfirmed: Annotated[Texts, Flag('an open question, to list as "Not checked"', "TEXT")] = ()
    fail_fast: Annotated[bool, Flag("stop at the first finding")] = False
    cold: Annotated[bool, Flag("start a new interpreter for every process")] = False
    ignore_children: Annotated[bool, Flag("kill what a command leaves running")] = False
    deadline: Annotated[float, Flag("how long one command may take (default: 60)", "SECONDS")] = 60
    workers: Annotated[int | str, Flag("runs at once (default: as many as are safe)", "N")] = 0
    out: Annotated[str, Flag(f"the report's folder (default: {DEFAULT_OUT})", "DIR")] = ""
    report_output: Annotated[bool, Flag("put what a failing process printed in the report")] = False

    @property
    def allowed(self) -> list[tuple[str, int]]:
        return list(map(address_in, self.allow))

    @property
    def patience(self) -> float:
        """For how long a fault waits for the program to give up."""
        return self.deadline / 5


FLAGS: dict[str, Flag] = {
    name: hint.__metadata__[0]
    for name, hint in get_type_hints(Options, include_extras=True).items()
    if hasattr(hint, "__metadata__")
}
COMMANDS = [name for name, flag in FLAGS.items() if flag.value == "CMD"]
LISTS = [name for name in FLAGS if getattr(Options(), name) == ()]


def flag_of(name: str) -> str:
    return "-n" if name == "workers" else f"--{name.replace('_', '-')}"


def resolve_options(config: Config, given: Mapping[str, Any]) -> Options:
    """`given` has options by their names in Options. One that is None or () is not given."""
    in_file = isinstance(config, str | os.PathLike)
    source = str(config) if in_file else "config"
    data = config if isinstance(config, Mapping) else {}
    stored = config_from(
        load_toml(Path(source), MAX_CONFIG_BYTES) if in_file else data, source, Options
    )
    flags = {name: value for name, value in given.items() if value is not None and value != ()}
    options = msgspec.structs.replace(stored, **flags)
    lists = {n: (v,) if isinstance(v := getattr(options, n), str) else tuple(v) for n in LISTS}
    workers = os.cpu_count() if options.workers == "auto" else options.workers
    options = msgspec.structs.replace(options, **lists, workers=workers)
    for name, cause in _mistakes(options, flags):
        in_config = f"{source}: {name.replace('_', '-')}"
        raise InputError(
            f"{flag_of(name) if name in flags or config is None else in_config} {cause}"
        )
    # It stays 0 only if it was not given.
    least = int(options.workers != 0 or "workers" in flags)
    return msgspec.structs.replace(options, workers=max(least, int(options.workers)))


def _mistakes(options: Options, flags: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name in (*COMMANDS, "out", "store", "point", "skip"):
        texts = getattr(options, name) if name in LISTS else [getattr(options, name)]
        if any((not t.strip() and (t or name in (*flags, *LISTS))) or "\0" in t for t in texts):
            yield name, "is empty. Give it a value."
    if not options.start:
        yield "start", "is missing. Give the command that begins a run."
    if not (options.recover or options.serve or options.process):
        yield "recover", "is missing. Give the command that goes on after a crash."
    if not re.fullmatch(r"-?\d+", str(options.workers), re.ASCII):
        yield "workers", f"must be a whole number or auto, not {options.workers!r}."
    if options.app_port is not None:
        if not (options.serve and 0 < options.app_port < 1 << 16):
            yield "app_port", "must be the port of --serve, from 1 to 65535."
        if int(options.workers) > 1:
            yield "app_port", "allows one server at a time. Add -n 1."
    if options.replicas != 1 and not (
        options.serve and not options.app_port and 1 < options.replicas <= _MOST_REPLICAS
    ):
        yield (
            "replicas",
            f"must be from 1 to {_MOST_REPLICAS}, and needs a --serve on RESUME_APP_PORT.",
        )
    names = [process.name for process in options.process]
    for process in options.process:
        if (
            not re.fullmatch(r"[a-z][a-z_]{0,30}", process.name)
            or process.name in _TAKEN
            or names.count(process.name) > 1
        ):
            yield "process", f"needs a name of its own in small letters, not {process.name[:40]!r}."
        if not process.command.strip() or "\0" in process.command:
            yield "process", f"{process.name} has an empty command. Give it one."
    for upstream in (route.upstream for route in options.route):
        if upstream and "://" not in upstream and upstream not in names:
            yield (
                "route",
                f'has the upstream {upstream[:80]!r}, which is no process, nor like "http://127.0.0.1:8420".',
            )
    if not 0 < options.deadline < 1e9:
        yield "deadline", f"must be more than 0 seconds and under 10^9, not {options.deadline:g}."
    if not all(re.fullmatch(r"[A-Za-z_]\w*(=/\S*)?", name, re.ASCII) for name in options.url_env):
        fix = "STRIPE_API_BASE, or a name and a path such as OPENAI_BASE_URL=/v1."
        yield "url_env", f"must be a name such as {fix}"
    if options.store not in ("", "auto") and not loopback_address(options.store):
        yield "store", "must be a loopback address and a port, as 127.0.0.1:5432, or auto."
    if not all(address_in(text)[0] for text in options.allow):
        yield "allow", 'must be like "localhost:5432", or a Unix socket\'s path.'
    if not (options.reply or options.reject) and any(r.needs_approval for r in options.route):
        yield "reply", "is missing, and a route has needs-approval. Give the yes."
