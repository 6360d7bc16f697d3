"""What a sweep keeps of a request: the names of its fields, and digests of their values."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from resume_conformance.harness.mock import model
from resume_conformance.harness.mock.request import MADE_UP, PATH_FIELD, Names, Request
from resume_conformance.harness.mock.routes import ModelTurn, Route, ServiceConfig
from resume_conformance.harness.mock.service import unscripted_model_api
from resume_conformance.harness.recording.redact import HIDDEN, Redactor
from resume_conformance.harness.sweep import clock
from resume_conformance.reports.history import FORM, Requested

# Times and ids are looked for only in values up to this length.
_LONGEST_SEARCHED = 4096


class HidingNames(Names):
    """A secret must be hidden before a part of it is taken for a made-up id."""

    def __init__(self, redact: Redactor) -> None:
        self._redact = redact

    def of_path(self, path: str, named: Iterable[tuple[str, str]]) -> str:
        self._redact.learn_from(named, self)
        plain, hidden = super().of_path(path, ()), super().of_path(self._redact(path), ())
        return plain if hidden.replace(HIDDEN, "*") == plain else hidden


def counted_as(route: Route) -> str:
    """The name under which a route's `times` is kept."""
    return route.path.strip() + (f" with {route.contains!r}" if route.contains else "")


def play_model(request: Request, conversation: model.Conversation, config: ServiceConfig) -> None:
    """Make it a call of the scripted model, which is known by its turn and may be repeated."""
    number, turn = _turn_for(request, conversation.turns, config.model.turn)
    request.label, request.kind = f"model {number}", "repeatable"
    request.key, request.fields = "", {}
    if turn and not conversation.unpaired:
        calls = (
            model.ToolUse(model.new_call_id(conversation.api), t.name, t.arguments)
            for t in turn.tools
        )
        request.reply = model.Reply(turn.say, tuple(calls))


def _turn_for(
    request: Request, answered: int, turns: Sequence[ModelTurn]
) -> tuple[int, ModelTurn | None]:
    """The turn, and its number in the config. Past the end, a last `say` is said again."""
    texts = [*request.fields.values()]
    for number, turn in enumerate(turns, 1):
        if turn.contains and any(turn.contains in text for text in texts):
            return number, turn
    in_order = [(number, turn) for number, turn in enumerate(turns, 1) if not turn.contains]
    if answered < len(in_order):
        return in_order[answered]
    last = next((turn for _, turn in in_order[-1:] if not turn.tools), None)
    return len(turns) + answered - len(in_order) + 1, last


def described(request: Request, names: Names, redact: Redactor) -> Requested:
    route, key = request.route, redact.key(request.key)
    about_key = f", key {key}" if key else ", no key" if request.kind == "effect" else ""
    shape, ids = {}, {}
    for name, value in request.fields.items():
        if any(_is_within(name, varying) for varying in route.varies):
            continue
        name, fixed = names.fixed(name), names.fixed(value)
        if len(value) <= _LONGEST_SEARCHED:
            fixed = clock.without_times(fixed)
            if (form := MADE_UP.sub("*", fixed)) != fixed:
                shape[name + FORM] = redact.digest(form)
            if found := MADE_UP.findall(clock.without_times(_without_run(value, names))):
                ids[name] = tuple(map(redact.digest, found))
        shape[name] = redact.digest(fixed)
    counted = route.times is not None
    return Requested(
        text=request.label + about_key,
        step=request.label,
        key=key,
        treated_as=request.kind,
        fields={name: redact.digest(value) for name, value in request.fields.items()},
        shape=shape,
        ids=ids,
        resource=redact.digest(request.fields.get(PATH_FIELD, "")) if request.idempotent else "",
        key_period=0
        if route.saved_time
        else clock.period_of(names.fixed(request.key)[:_LONGEST_SEARCHED]),
        key_is_digest=not route.saved_time and clock.is_digest(request.key[:_LONGEST_SEARCHED]),
        counted_as=counted_as(route) if counted else "",
        needs_approval=route.needs_approval,
        repeatable_after_crash=route.repeatable == "after-crash",
        too_large=request.too_large,
        ignores_keys=route.ignores_keys,
        unscripted=not request.conversation and unscripted_model_api(request) is not None,
    )


def issued_by(request: Request, redact: Redactor) -> tuple[str, ...]:
    return tuple(map(redact.digest, MADE_UP.findall((request.repeats or request).response_id)))


def _without_run(value: str, names: Names) -> str:
    for text, name in names.items():
        value = value if name == "{id}" else value.replace(text, name)
    return value


def _is_within(field: str, pattern: str) -> bool:
    """`meta` covers `meta.note` and `meta[note]`, and `*` stands for anything."""
    field, pattern = (text.replace("[", ".").replace("]", "") for text in (field, pattern))
    return fnmatchcase(field, pattern) or fnmatchcase(field, f"{pattern}.*")
