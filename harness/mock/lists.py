"""The effects so far, as a read that `lists` them is shown them."""

import json
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from resume_conformance.harness.mock.content import QUERY
from resume_conformance.harness.mock.request import ACCOUNT_FIELD, PATH_FIELD, Request
from resume_conformance.harness.mock.routes import Route

Page: TypeAlias = dict[str, Any]

# From docs.stripe.com/api/pagination.
_STRIPES_LIMIT = 10
# A form has only texts. In these fields Stripe's answers have texts too, even if they are digits.
_TEXTS = re.compile(r"metadata|.*(description|descriptor|name|phone|postal_code|_id)")


def listed(read: Request, effects: Sequence[Request]) -> Page:
    """The effects of the listed route that fit the query, and the read's own wildcards."""
    route, own = Route(path=read.route.lists), read.route.wildcards(read.method, read.path)
    found, own = [], own if read.route_number else ()
    for effect in (effect for effect in effects if effect.account == read.account):
        theirs = route.wildcards(effect.method, effect.path)
        if theirs is not None and (theirs == own or len(theirs) != len(own or ())):
            found.append((effect, _flat(effect.fields) | {"id": effect.response_id}))
    query = _flat({n[1:]: v for n, v in read.fields.items() if n.startswith(QUERY)})
    wanted = {name: v for name, v in query.items() if any(name in fields for _, fields in found)}
    items = [as_it_is_now(e, effects) for e, fields in found if wanted.items() <= fields.items()]
    items, more = _page(items[::-1], query) if read.like_stripe else (items, False)
    return {"object": "list", "url": read.path, "has_more": more, "data": items}


def written(value: object, request: Request) -> str:
    """A response as text, with the id, number and path of its request."""
    text = value if isinstance(value, str) else json.dumps(value)
    text = text.replace('"{number}"', "{number}").replace("{number}", str(request.number))
    return text.replace("{id}", request.response_id).replace(
        "{path}", json.dumps(request.path)[1:-1]
    )


def made_at(read: Request, effects: Sequence[Request]) -> Request | None:
    """The effect that made the resource at this path, which ends in its id or number."""
    last = read.path.rstrip("/").removesuffix(".json").rpartition("/")[2]
    for effect in (effect for effect in effects if effect.account == read.account):
        if last in (effect.response_id, effect.number and str(effect.number)):
            return effect
    return None


def as_it_is_now(made: Request, effects: Sequence[Request]) -> Page:
    """A resource, with each later change to it, such as a confirmation."""
    resource = resource_of(made)
    for later in (effect for effect in effects if made.response_id in effect.path.split("/")):
        resource |= resource_of(later) | {"id": made.response_id}
    return resource


def body_of(request: Request) -> Any:
    """Its JSON, or else its form, in which `a[b]` is `b` inside `a`."""
    if request.document is not None:
        return request.document
    body: dict[str, Any] = {}
    for name, value in request.fields.items():
        if name not in (PATH_FIELD, ACCOUNT_FIELD) and not name.startswith(QUERY):
            *outer, last = re.findall(r"[^\[\]]+", name)[:8] or [name]
            inner = body
            for part in outer:
                inner[part] = inner[part] if isinstance(inner.get(part), dict) else {}
                inner = inner[part]
            inner[last] = value
    return body


def _page(items: list[Page], query: dict[str, str]) -> tuple[list[Page], bool]:
    ids, asked = [item["id"] for item in items], query.get("limit", "")
    limit = int(asked) if re.fullmatch(r"[1-9]\d?|100", asked) else _STRIPES_LIMIT
    if query.get("ending_before") in ids:
        newer = items[: ids.index(query["ending_before"])]
        return newer[-limit:], len(newer) > limit
    if query.get("starting_after") in ids:
        items = items[ids.index(query["starting_after"]) + 1 :]
    return items[:limit], len(items) > limit


def _flat(fields: dict[str, str]) -> dict[str, str]:
    """A form's `a[b]` is JSON's `a.b`."""
    return {name.replace("[", ".").replace("]", ""): value for name, value in fields.items()}


def resource_of(effect: Request) -> Page:
    """What was sent, with what the route answers. Twilio's `To` comes back as `to`."""
    sent = body_of(effect)
    if effect.document is None and effect.like_stripe:
        sent = _typed(sent)
    elif effect.document is None and effect.rule:
        sent = {re.sub(r"\B(?=[A-Z])", "_", name).lower(): value for name, value in sent.items()}
    parts = sent, json.loads(written([effect.route.response], effect))[0]
    merged = {name: v for part in parts if isinstance(part, dict) for name, v in part.items()}
    return merged | {"id": effect.response_id}


def _typed(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: v if _TEXTS.fullmatch(name) else _typed(v) for name, v in value.items()}
    return json.loads(value) if re.fullmatch(r"0|-?[1-9][0-9]{0,14}|true|false", value) else value
