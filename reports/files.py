"""Reading files that may be damaged, and writing files that must never be."""

import gc
import json
import os
import re
import secrets
import stat
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from resume_conformance.reports.errors import InputError
from resume_conformance.reports.text import printable

T = TypeVar("T")

MAX_KEY_PARTS = 100
_TOML_STRING_OR_COMMENT = re.compile(
    r'"""(?:\\[\s\S]|"(?!"")|[^"\\])*+"{0,5}'
    r"|'''(?:'(?!'')|[^'])*+'{0,5}"
    r'|"(?:\\.|[^"\\\n])*+"?'
    r"|'[^'\n]*'?"
    r"|#.*"
)
_NOTHING_OR_OPEN_STRING = re.compile(r'(?:"(?:\\.|[^"\\\n])*+\\?)?\s*')


def check_replaceable(path: Path, opening: re.Pattern[bytes]) -> None:
    """Refuse a file that does not begin as ours do. An empty one has nothing to lose."""
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            begins = file.read(4096)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Choose another --out.") from error
    if begins and not opening.match(begins):
        raise InputError(
            f"{path} was not written by resume-conformance, so it is not replaced. "
            "Move it, or choose another --out."
        )


def write_atomically(path: Path, data: bytes) -> None:
    write_together([(path, data)])


def write_together(files: Iterable[tuple[Path, bytes]]) -> None:
    """Replace no file until all are on disk, so that a full disk leaves the old set whole."""
    staged: list[tuple[Path, Path]] = []
    path = Path()
    try:
        for path, data in files:
            # Writing through a link keeps the link.
            final = Path(os.path.realpath(path))
            if final.exists() and not final.is_file():
                raise InputError(f"Cannot write {path}: it is not a file. Choose another path.")
            final.parent.mkdir(parents=True, exist_ok=True)
            draft = final.with_name(f".{secrets.token_hex(8)}.tmp")
            staged.append((draft, final))
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if final.exists():
                draft.chmod(stat.S_IMODE(final.stat().st_mode))
        for draft, path in staged:
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Mend that, or choose another path."
        ) from error
    finally:
        for draft, _ in staged:
            with suppress(OSError):
                draft.unlink()


def read_text(path: Path, limit_bytes: int) -> str:
    """UTF-8, UTF-16 or UTF-32, with every line end as a line feed."""
    too_large = InputError(f"{path} is larger than the limit of {limit_bytes:,} bytes.")
    try:
        size = path.stat().st_size
        if size > limit_bytes:
            raise too_large
        with path.open("rb") as file:
            data = bytearray(size)
            del data[file.readinto(data) :]
            # A pipe has no size to ask for.
            while chunk := file.read(1 << 20):
                data += chunk
                if len(data) > limit_bytes:
                    raise too_large
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}, byte {error.start}: not valid {error.encoding.upper()}. Save it as UTF-8."
        ) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def load_toml(path: Path, limit_bytes: int) -> dict[str, Any]:
    text = read_text(path, limit_bytes)
    # The parser's time and memory grow with the square of a key's parts.
    pieces = re.split(r"[=,\n]", _TOML_STRING_OR_COMMENT.sub("", text))
    if any(piece.count(".") >= MAX_KEY_PARTS for piece in pieces):
        raise InputError(f"{path} has a key of more than {MAX_KEY_PARTS} dotted parts. Shorten it.")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {printable(str(error))}.") from None
    except RecursionError:
        raise nested_too_deeply(path) from None


def nested_too_deeply(source: Path | str) -> InputError:
    return InputError(f"{source} is nested too deeply to read. Restore it, or write it again.")


def load_json(path: Path, type: type[T], *, limit_bytes: int, newest_format: int) -> T:
    text = read_json_text(path, limit_bytes=limit_bytes, newest_format=newest_format)
    return _decode(path, text, type)


class _Header(msgspec.Struct):
    format: int = 1


def read_json_text(path: Path, *, limit_bytes: int, newest_format: int) -> str:
    """The text of a well-formed JSON object, of a format that this version can read."""
    text = read_text(path, limit_bytes)
    if not text.strip():
        raise InputError(f"{path} is empty. Restore it, or write it again.")
    found = _decode(path, text, _Header).format
    if found > newest_format:
        raise InputError(
            f"{path}, at $.format: format {found} is newer than this version can read "
            f"({newest_format}). Upgrade resume-conformance."
        )
    if found < 1:
        raise InputError(f"{path}, at $.format: there is no format {found}. The first is 1.")
    return text


@contextmanager
def collector_paused() -> Iterator[None]:
    """Results have no cycles, and looking for them costs more the larger they are."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@collector_paused()
def _decode(path: Path, text: str, type: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=type)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at ")
        where = place.replace("`", "") or "$ (the top level)"
        raise InputError(f"{path}, at {where}: {printable(cause)}.") from error
    except msgspec.DecodeError as error:
        raise InputError(_syntax_message(path, text, error)) from error
    except RecursionError:
        raise nested_too_deeply(path) from None


def _syntax_message(path: Path, text: str, error: msgspec.DecodeError) -> str:
    try:
        # The standard parser counts lines, where msgspec counts bytes.
        json.loads(text.rstrip(), parse_int=str)
    except RecursionError:
        pass
    except json.JSONDecodeError as located:
        if _NOTHING_OR_OPEN_STRING.fullmatch(text, located.pos):
            fix = "Restore it, or write it again."
            return f"{path}, line {located.lineno}: the file is cut short. {fix}"
        cause = located.msg
        if text.startswith("<<<<<<<", located.pos):
            cause = "a merge conflict is not resolved"
        elif re.fullmatch(
            r",\s*[\]}]", text[text.rfind(",", 0, located.pos + 1) : located.pos + 1]
        ):
            cause = "remove the comma before this bracket"
        return f"{path}, line {located.lineno}, column {located.colno}: not valid JSON: {cause}."
    return f"{path}: {error}."


def encode_json(value: Any) -> bytes:
    """Compact JSON. UTF-8 cannot hold a lone surrogate, so one is spelled out."""
    try:
        return msgspec.json.encode(value)
    except RecursionError:
        raise nested_too_deeply("A value in the input") from None
    except UnicodeEncodeError:
        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
        spelled = re.sub(r"[\ud800-\udfff]", lambda match: "\\" + printable(match[0]), text)
        return msgspec.json.encode(json.loads(spelled))
