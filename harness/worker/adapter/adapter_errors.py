"""Tells a framework's refusal from a mistake in the adapter or a missing API."""

import sys
import traceback
from dis import opname
from pathlib import Path
from types import TracebackType

from resume_conformance.adapters.api import AdapterMistake, Unsupported
from resume_conformance.adapters.async_mistakes import LOOP_RUNNING, async_fix
from resume_conformance.harness.worker.messages import Problem

MAX_TEXT = 400
# Raised anywhere in this package, these are a misuse of it and no framework's refusal.
_MISUSES = (
    NameError,
    TypeError,
    AttributeError,
    ImportError,
    NotImplementedError,
    KeyError,
    IndexError,
)
# These parts of the standard library pass on what happened in another task or thread.
_RELAYS = ("asyncio", "concurrent", "queue", "threading")


def one_line(error: BaseException) -> str:
    text = " ".join(str(error).split())
    line = f"{type(error).__name__}: {text}" if text else type(error).__name__
    return line if len(line) <= MAX_TEXT else line[:MAX_TEXT] + "..."


def describe_problem(error: BaseException) -> Problem:
    """For an error that says nothing about the framework's conduct."""
    fix = async_fix(str(error))
    if isinstance(error, Unsupported):
        return Problem(str(error), plain=True, unsupported=True)
    if isinstance(error, AdapterMistake):
        return Problem(f"{error} {fix}".strip(), plain=True)
    traceback.print_exception(error)
    text = one_line(error).rstrip(".") + _place(_origin(error))
    return Problem(f"{text}. {fix}" if fix else text, plain=bool(fix))


def describe_refusal(error: BaseException, adapter_files: frozenset[str]) -> str:
    """What comes from the adapter's own line names it, so that a reader can check it."""
    origin = _origin(error)
    if (
        origin
        and origin.tb_frame.f_code.co_filename in adapter_files
        and (_at(origin, "RAISE") or _file_of(error))
    ):
        text = one_line(error) if str(error).strip() else f"{one_line(error)}:"
        return text + _place(origin, "raised in ")
    return one_line(error)


def mistake_in(
    error: BaseException, adapter_files: frozenset[str], store: Path
) -> BaseException | None:
    """An accident in the adapter must not pass for the framework's loud refusal.

    Nor if the framework wraps it in an error of its own.
    """
    if isinstance(error, Unsupported | AdapterMistake) or LOOP_RUNNING in str(error):
        return error
    origin = _origin(error)
    if origin and origin.tb_frame.f_code.co_filename in adapter_files:
        return error if _is_accident(error, origin, store) else None
    if origin and _package(origin) == "resume_conformance" and isinstance(error, _MISUSES):
        return error
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    wrapped = (
        mistake_in(each, adapter_files, store) for each in inner if each and each is not error
    )
    return next(filter(None, wrapped), None)


def _is_accident(error: BaseException, origin: TracebackType, store: Path) -> bool:
    if isinstance(error, AssertionError | NotImplementedError):
        return True
    if _at(origin, "RAISE") or not isinstance(error, Exception):
        return False
    if isinstance(error, _MISUSES):
        return True
    # Where the adapter keeps the framework's state in a file, this is how a missing store shows.
    if isinstance(error, FileNotFoundError) and Path(_file_of(error)).is_relative_to(store):
        return False
    # An awaited future and a framework's compiled code have no frame of their own to show.
    standard = type(error).__module__.partition(".")[0] in sys.stdlib_module_names
    return standard and not _at(origin, "SEND", "YIELD", "RESUME", "CLEANUP_THROW")


def _origin(error: BaseException) -> TracebackType | None:
    """The innermost line, or the one that called the standard library, as with `json.loads`.

    An OSError about no file stays the library's: it is how a framework's server refuses a client.
    """
    origin, entry = None, error.__traceback__
    while entry:
        package = _package(entry)
        passed_over = package in sys.stdlib_module_names and package not in _RELAYS
        generated = entry.tb_frame.f_code.co_filename.startswith("<")
        if (isinstance(error, OSError) and not _file_of(error)) or not (passed_over or generated):
            origin = entry
        entry = entry.tb_next
    return origin


def _file_of(error: BaseException) -> str:
    # HTTPError has a URL in this field, and no errno.
    return str(error.filename or "") if isinstance(error, OSError) and error.errno else ""


def _package(entry: TracebackType) -> str:
    return str(entry.tb_frame.f_globals.get("__name__", "")).partition(".")[0]


def _at(entry: TracebackType, *instructions: str) -> bool:
    return opname[entry.tb_frame.f_code.co_code[entry.tb_lasti]].startswith(instructions)


def _place(entry: TracebackType | None, lead: str = "") -> str:
    if entry is None:
        return ""
    return f" ({lead}{Path(entry.tb_frame.f_code.co_filename).name}, line {entry.tb_lineno})"
