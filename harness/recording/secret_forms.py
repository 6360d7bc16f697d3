"""Which names and values are secrets, and the forms in which a program may show one."""

import base64
import html
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote

# Shorter values, such as "true", would match ordinary words.
SHORTEST = 8
_VARIABLE = re.compile(
    r"KEY|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|DSN|WEBHOOK|HOOK_URL|AUTHORIZATION|COOKIE"
    r"|_PWD|(^|_)(PASS|PAT|AUTH|PW|CREDS|JWT|BEARER)($|_)",
    re.IGNORECASE,
)
# A name that ends so always holds a secret. One that only has such a word may, as `--session` does.
_SURELY = re.compile(
    r"(token|secret|password|passwd|passphrase|credentials?|authorization|cookie|signature|dsn"
    r"|(?<![a-z])(pass|pwd|pat)|(api|access|secret|private|auth|signing|master)[-_]?key"
    r"|webhook([-_]?url)?|^\?(sig|key))\]?$",
    re.IGNORECASE,
)
_PERHAPS = re.compile(r"key|token|secret|passw|auth|session|credential|^\?", re.IGNORECASE)
_HARMLESS = re.compile(
    r"""["']?(\d{1,7}|bearer|basic|true|false|none|null|\$\{?\w+\}?)["']?""", re.IGNORECASE
)
_HOST = re.compile(r"(?<=://)(?:[^/@\s:]*:([^/\s]*)@)?[^/\s]*")


def looks_random(text: str) -> bool:
    """It has a digit, or a capital inside a word."""
    return re.search(r"\d|[a-z][A-Z]|[A-Z]{2}[a-z]", text) is not None


def is_secret_variable(name: str, value: str) -> bool:
    names_a_file = value.startswith("/") and os.path.lexists(value)
    return bool(_VARIABLE.search(name)) and not names_a_file


def is_secret(name: str, value: str) -> bool:
    """For an option, a header or a field."""
    if "idempoten" in name.lower() or _HARMLESS.fullmatch(value):
        return False
    if _SURELY.search(name):
        return True
    is_path = value.startswith(("/", "./")) or value.endswith((".pem", ".json", ".key"))
    return bool(_PERHAPS.search(name)) and len(value) >= 14 and looks_random(value) and not is_path


def passwords_in(value: str) -> Iterator[str]:
    """Those of addresses, which any variable may hold."""
    return (match[1] for match in _HOST.finditer(value) if match[1])


def pieces(secret: str) -> set[str]:
    """The secret, and each part that a program may use alone: a line, a segment, a password."""
    scheme, _, token = secret.partition(" ")
    whole = {secret, secret.strip(), unquote(secret), *passwords_in(secret)}
    whole |= {cookie.partition("=")[2] for cookie in secret.split(";") if "://" not in secret}
    if scheme.lower() in ("basic", "bearer", "token"):
        whole.add(token)
        with suppress(ValueError):
            whole.update(base64.b64decode(token, validate=True).decode().split(":", 1))
    rest = _HOST.sub("", secret).replace("\\n", "\n")
    parts = re.split(r"""[\s:/.@=&?;,"'\\]+""", rest)
    whole |= {part for part in parts if looks_random(part) or len(part) >= 12}
    return {piece for piece in whole if len(piece) >= SHORTEST or _is_short_password(piece, secret)}


def _is_short_password(piece: str, secret: str) -> bool:
    mixed = re.search(r"\d", piece) and re.search(r"[a-zA-Z]", piece)
    return piece == secret and len(piece) >= 6 and bool(mixed)


def spellings(text: str) -> set[str]:
    """As it is, escaped, quoted, URL-encoded, and in hex or base64."""
    data = text.encode(errors="surrogateescape")
    escaped = {repr(text)[1:-1], repr(data)[2:-1], json.dumps(text)[1:-1], html.escape(text)}
    escaped |= {json.dumps(text)[1:-1].replace("/", "\\/"), text.replace("'", "\\'")}
    escaped |= {text.replace("'", "'\"'\"'"), text.replace("'", "'\\''")}
    encoded = {quote(data), quote(data, safe=""), quote_plus(data)}
    encoded |= {re.sub(r"%\w\w", lambda code: code[0].lower(), form) for form in encoded}
    encoded |= {data.hex(), base64.b64encode(data).decode()}
    # Inside a longer text, base64 spells it in one of three ways, with other letters at each end.
    for offset in range(3):
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            letters = encode(bytes(offset) + data).decode()
            encoded.add(letters[(offset * 4 + 2) // 3 : (offset + len(data)) * 4 // 3])
    return {text, text.lower(), text.upper(), *escaped, *encoded}
