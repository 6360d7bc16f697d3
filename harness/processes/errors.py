"""Why a trial gives no verdict on a framework."""

from resume_conformance.adapters.api import Unsupported
from resume_conformance.harness.worker.messages import Problem


class TrialError(Exception):
    """Our fault or the adapter's. The trial's verdict is `error`."""


class OutputFlood(TrialError):
    """A process printed more than the limit."""


def raised_for(problem: Problem, context: str) -> Exception:
    """The exception for a problem that a template or a worker reported."""
    if problem.unsupported:
        return Unsupported(problem.text)
    if problem.plain:
        return TrialError(problem.text)
    return TrialError(f"{context}: {problem.text}. Run with -v to see the traceback.")
