"""What a sweep keeps of a request: the names of its fields, and digests of their values."""

import time
from collections.abc import Iterable

from resume_conformance.harness.mock.request import GENERATED_ID, PATH_FIELD, Names, Request
from resume_conformance.harness.recording.redact import HIDDEN, Redactor
from resume_conformance.reports.history import WITHOUT_IDS, Requested

# Ids are looked for only in values up to this length.
_LONGEST_SEARCHED = 4096


class HidingNames(Names):
    """A secret must be hidden before a part of it is taken for a generated id."""

    def __init__(self, redact: Redactor) -> None:
        self._redact = redact

    def of_path(self, path: str, named: Iterable[tuple[str, str]]) -> str:
        self._redact.learn_from(named, self)
        plain, hidden = super().of_path(path, ()), super().of_path(self._redact(path), ())
        return plain if hidden.replace(HIDDEN, "*") == plain else hidden


def described(request: Request, names: Names, redact: Redactor) -> Requested:
    assert request.kind != "no call"
    key = redact.key(request.key)
    about_key = f", key {key}" if key else ", no key" if request.kind == "effect" else ""
    shape, ids, of_run = {}, {}, []
    for name, value in request.fields.items():
        name, fixed = names.fixed(name), names.fixed(value)
        if len(value) <= _LONGEST_SEARCHED:
            if (bare := GENERATED_ID.sub("*", fixed)) != fixed:
                shape[name + WITHOUT_IDS] = redact.digest(bare)
            if found := [
                i for i in GENERATED_ID.findall(_without_run(value, names)) if not _is_now(i)
            ]:
                ids[name] = tuple(map(redact.digest, found))
        shape[name] = redact.digest(fixed)
        of_run += [name] if "{run}" in fixed else []
    return Requested(
        text=request.label + about_key,
        step=request.label,
        key=key,
        treated_as=request.kind,
        route=request.route_number,
        takes_key=request.takes_key,
        fields={name: redact.digest(value) for name, value in request.fields.items()},
        shape=shape,
        ids=ids,
        of_run=tuple(of_run),
        resource=redact.digest(request.fields.get(PATH_FIELD, "")) if request.idempotent else "",
    )


def issued_by(request: Request, redact: Redactor) -> tuple[str, ...]:
    first = request.repeats or request
    return tuple(map(redact.digest, GENERATED_ID.findall(f"{first.response_id} {first.number}")))


def _is_now(text: str) -> bool:
    """Two calls in one second share its number by chance, so that says nothing of a resource."""
    return text.isdecimal() and abs(int(text[:10]) - time.time()) < 3600


def _without_run(value: str, names: Names) -> str:
    for text, name in names.items():
        value = value if name == "{id}" else value.replace(text, name)
    return value
