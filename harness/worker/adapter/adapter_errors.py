"""Tells a framework's refusal from a mistake in the adapter or a missing API."""

import traceback
from pathlib import Path

from resume_conformance.adapters.api import AdapterMistake, Unsupported
from resume_conformance.adapters.async_mistakes import LOOP_RUNNING, async_fix
from resume_conformance.harness.worker.messages import Problem

MAX_TEXT = 400
_ACCIDENTS = (
    NameError,
    TypeError,
    AttributeError,
    ImportError,
    NotImplementedError,
    KeyError,
    IndexError,
)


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
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename[0] != "<"]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    text = one_line(error).rstrip(".") + place
    return Problem(f"{text}. {fix}" if fix else text, plain=bool(fix))


def is_ours(error: BaseException, adapter_files: frozenset[str]) -> bool:
    """An accident in the adapter must not pass for the framework's loud refusal."""
    if isinstance(error, Unsupported | AdapterMistake) or LOOP_RUNNING in str(error):
        return True
    innermost = error.__traceback__
    while innermost and innermost.tb_next:
        innermost = innermost.tb_next
    if innermost is None or not isinstance(error, _ACCIDENTS):
        return False
    frame = innermost.tb_frame
    in_package = frame.f_globals.get("__name__", "").startswith("resume_conformance.")
    return in_package or frame.f_code.co_filename in adapter_files
