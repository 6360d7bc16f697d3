"""What a request says, as named fields, so that two requests can be compared."""

import json
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_string, policy
from hashlib import sha256
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl

# A body with more fields, or deeper ones, is compared in larger pieces.
MAX_FIELDS = 1000
_MAX_DEPTH = 8
_LONGEST_KEPT = 200
QUERY = "?"


def fields_of(query: str, content_type: str, body: str) -> dict[str, str]:
    """The order of fields, JSON's spacing and a multipart boundary make no difference."""
    pairs = [(QUERY + name, value) for name, value in parse_qsl(query, keep_blank_values=True)]
    fields: dict[str, list[str]] = {}
    for name, value in [*pairs, *_body_fields(content_type, body)]:
        fields.setdefault(name, []).append(value)
    return {name: ",".join(values) for name, values in fields.items()}


def digest(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()


def compact(value: str) -> str:
    return value if len(value) <= _LONGEST_KEPT else digest(value)


def document_of(body: str) -> Any:
    """The body as JSON, or None. curl and urllib label JSON as a form, so no label is asked for."""
    with suppress(ValueError, RecursionError):
        return json.loads(body.removeprefix("\ufeff"))
    return None


def _body_fields(content_type: str, body: str) -> list[tuple[str, str]]:
    if (document := document_of(body)) is not None:
        for depth in (_MAX_DEPTH, 1, 0):
            pairs = list(islice(_flattened(document, "", depth), MAX_FIELDS + 1))
            if len(pairs) <= MAX_FIELDS:
                return pairs
    if content_type.lower().startswith("multipart/"):
        form = message_from_string(f"Content-Type: {content_type}\n\n{body}", policy=policy.HTTP)
        named = ((p.get_param("name", header="content-disposition"), p) for p in form.iter_parts())
        return [(str(name), str(part.get_payload())) for name, part in named if name]
    if "x-www-form-urlencoded" in content_type.lower() and "=" in body:
        with suppress(ValueError):
            return parse_qsl(body, keep_blank_values=True, max_num_fields=MAX_FIELDS)
    return [("body", body)] if body else []


def _flattened(value: Any, name: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth and value and isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(member, f"{name}.{key}" if name else str(key), depth - 1)
    else:
        yield name or "body", value if isinstance(value, str) else json.dumps(value, sort_keys=True)
