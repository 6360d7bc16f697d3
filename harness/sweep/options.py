"""A sweep's options: from its config file, overridden by flags or by the fixture's arguments."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from resume_conformance.harness.mock.routes import ServiceConfig, config_from, loopback_address
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.files import load_toml

DEADLINE = 60.0
MAX_CONFIG_BYTES = 1 << 20
COMMANDS = ("setup", "serve", "start", "recover", "reply", "reject", "until", "verify", "teardown")
_LISTS = ("reply", "url_env", "point", "allow")

Config: TypeAlias = Mapping[str, Any] | str | os.PathLike[str] | None


class Options(ServiceConfig, frozen=True):
    """A text may stand for a list of one. `deadline` is the seconds that one process may take."""

    setup: str = ""
    serve: str = ""
    app_port: int | None = None
    start: str = ""
    recover: str = ""
    reply: tuple[str, ...] | str = ()
    reject: str = ""
    until: str = ""
    verify: str = ""
    teardown: str = ""
    url_env: tuple[str, ...] | str = ()
    point: tuple[str, ...] | str = ()
    deadline: float = DEADLINE
    thorough: bool = False
    store: str = ""
    guard: bool | None = None
    allow: tuple[str, ...] | str = ()
    ignore_children: bool = False
    workers: int | str = 1
    out: str = ""

    @property
    def allowed(self) -> list[tuple[str, int]]:
        return list(map(_address, self.allow))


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
    lists = {n: (v,) if isinstance(v := getattr(options, n), str) else tuple(v) for n in _LISTS}
    workers = os.cpu_count() if options.workers == "auto" else options.workers
    options = msgspec.structs.replace(options, **lists, workers=workers)
    for name, cause in _mistakes(options, flags):
        flag = "-n" if name == "workers" else f"--{name.replace('_', '-')}"
        place = flag if name in flags or config is None else f"{source}: {name.replace('_', '-')}"
        raise InputError(f"{place} {cause}")
    return msgspec.structs.replace(options, workers=max(1, int(options.workers)))


def _mistakes(options: Options, flags: Mapping[str, Any]) -> list[tuple[str, str]]:
    found = []
    for name in (*COMMANDS, "out", "store"):
        texts = options.reply if name == "reply" else [getattr(options, name)]
        if any((not t.strip() and (t or name in (*flags, "reply"))) or "\0" in t for t in texts):
            found.append((name, "is empty. Give it a value."))
    if not options.start:
        found.append(("start", "is missing. Give the command that begins a run."))
    if not (options.recover or options.serve):
        found.append(("recover", "is missing. Give the command that goes on after a crash."))
    if not re.fullmatch(r"-?\d+", str(options.workers), re.ASCII):
        found.append(("workers", f"must be a whole number or auto, not {options.workers!r}."))
    if options.app_port is not None:
        if not (options.serve and 0 < options.app_port < 1 << 16):
            found.append(("app_port", "must be the port of --serve, from 1 to 65535."))
        if options.workers != 1 and options.workers != "1":
            found.append(("app_port", "allows one server at a time. Add -n 1."))
    if not 0 < options.deadline < 1e9:
        found.append(("deadline", f"must be more than 0 seconds, not {options.deadline:g}."))
    if not all(re.fullmatch(r"[A-Za-z_]\w*(=/\S*)?", name, re.ASCII) for name in options.url_env):
        fix = "STRIPE_API_BASE, or a name and a path such as OPENAI_BASE_URL=/v1."
        found.append(("url_env", f"must be a name such as {fix}"))
    if options.store not in ("", "auto") and not loopback_address(options.store):
        found.append(
            ("store", "must be a loopback address and a port, as 127.0.0.1:5432, or auto.")
        )
    if not all(_address(text)[0] for text in options.allow):
        found.append(("allow", 'must be like "localhost:5432", or a Unix socket\'s path.'))
    if not (options.reply or options.reject) and any(r.needs_approval for r in options.route):
        found.append(("reply", "is missing, and a route has needs-approval. Give the yes."))
    return found


def _address(text: str) -> tuple[str, int]:
    if str(text).startswith("/"):
        return str(text), 0
    match = re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", str(text))
    return (match[1].lower(), int(match[2])) if match and 0 < int(match[2]) < 1 << 16 else ("", 0)
