"""`sweep --init`: a config that is drafted from one run with no fault."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from resume_conformance.harness.mock.request import Request
from resume_conformance.harness.mock.routes import MAIL, ModelTurn, Table
from resume_conformance.harness.sweep.observe.draft import DraftScript
from resume_conformance.harness.sweep.options import COMMANDS, FLAGS, Options
from resume_conformance.harness.sweep.run import Run

FILE_NAME = "sweep.toml"
_OPENING = f"""# resume-conformance sweep --config {FILE_NAME}
#
# Drafted from one run with no fault. Answer each question in `unconfirmed` by changing the lines
# that it points to, and then delete it. Until then, each result lists it under "Not checked".
"""
_WAITS = "does the run wait for a person? If so, give reply and reject"


def drafted(run: Run) -> str:
    options, redact = run.options, run.program.redact
    effects = [r for r in run.calls.service.effects if r.kind == "effect" and not r.route_number]
    routes = {_place(run, request): request for request in effects}
    counts = Counter(_place(run, request) for request in effects)
    questions = [] if options.reply else [_WAITS]
    questions += [
        f"does {r.label} need approval, and how often is it due? See its route"
        for r in routes.values()
    ]
    if run.calls.service.was_asked_for_tools and not any(route.tool for route in options.route):
        questions.append('which tools has its MCP server? Give each a route with tool = "NAME"')
    script = run.calls.script
    if is_drafted := isinstance(script, DraftScript) and bool(script.turns):
        questions.append("would a real model make these tool calls? See [[model.turn]]")
    lines = [_OPENING]
    for name in (name for name in FLAGS if name not in ("unconfirmed", "out")):
        if (value := getattr(options, name)) != getattr(Options(), name):
            texts = (
                [redact.command(text) for text in ([value] if isinstance(value, str) else value)]
                if name in COMMANDS
                else []
            )
            lines.append(_line(name, texts if texts[1:] else texts[0] if texts else value))
    lines += (
        []
        if options.reply
        else ['# reply = "the command that says yes"', '# reject = "the command that says no"']
    )
    lines += [] if options.verify else ['# verify = "your own check of what the mock cannot see"']
    lines += ["", "unconfirmed = [", *(f"    {_toml(question)}," for question in questions), "]"]
    for kind, tables in (("process", options.process), ("route", options.route)):
        lines += (line for table in tables for line in _table(kind, table))
    for place, request in routes.items():
        lines += [
            "",
            "[[route]]",
            *place,
            *_choices(request, counts[place], run.calls.events[request].round),
        ]
    lines += (line for turn in script.turns for line in _table("model.turn", turn))
    if is_drafted and isinstance(script, DraftScript):
        for tool in script.unused():
            lines += (
                f"# {line}".rstrip("# ") for line in _table("model.turn", ModelTurn(tools=(tool,)))
            )
        if script.ends_in_tools():
            lines += ["", "# The run stopped before this turn. It may be waiting for approval."]
            lines += list(_table("model.turn", ModelTurn(say="Done.")))[1:]
    return redact("\n".join(lines)) + "\n"


def _place(run: Run, request: Request) -> tuple[str, ...]:
    """The lines that pick this call. What is new in each run, or secret, becomes a wildcard."""
    if request.is_mcp:
        return (_line("tool", request.operation),)
    path = (
        request.label.removesuffix(request.operation).strip().replace(f" {request.host}/", " /", 1)
    )
    path = re.sub(r"[^/ ]*\[hidden\][^/]*|\{\w+\}", "*", path)
    named = {"host": request.host, "path": path, "contains": request.operation.partition(",")[0]}
    return tuple(_line(name, value) for name, value in named.items() if value)


def _choices(request: Request, count: int, answers: int) -> Iterator[str]:
    yield f"# times = {count}  # as in this run"
    yield "# needs-approval = true" + ("  # it came after the yes" if answers else "")
    yield "# effect = false  # if it only reads, or is telemetry"
    if not request.takes_key:
        who = request.host or MAIL
        yield f'# repeatable = "after-crash"  # {who} takes no key: accept one repeat after a crash'
    elif not request.key:
        yield "# It sent no Idempotency-Key. If its key is elsewhere, give key-header or key-field."


def _table(kind: str, table: Table) -> Iterator[str]:
    yield from ("", f"[[{kind}]]")
    for field in msgspec.structs.fields(table):
        if (value := getattr(table, field.name)) != field.default and value not in ({}, ()):
            yield _line(field.name, msgspec.to_builtins(value))


def _line(name: str, value: Any) -> str:
    return f"{name.replace('_', '-')} = {_toml(value)}"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        keys = {
            name: name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _toml(name) for name in value
        }
        pairs = (
            f"{keys[name]} = {_toml(member)}"
            for name, member in value.items()
            if member is not None
        )
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
