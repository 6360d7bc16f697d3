"""Python imports this before a swept program's first line.

It may be any Python from 3.8 on, and its start should stay quick, so little is imported here.
"""

import os
import sys

FOLDER = __path__[0].rpartition("/")[0]


def install() -> None:
    """What the variables ask for. A warm start or a function calls this by itself."""
    if os.environ.get("RESUME_SWEEP_STOPS"):
        from . import signals

        signals.install()
    if authority := os.environ.get("RESUME_SWEEP_AUTHORITY"):
        # A Python that was built without ssl has nothing to trust with.
        try:
            from . import trust
        except ImportError:
            pass
        else:
            trust.install(authority)
    if names := os.environ.get("RESUME_SWEEP_HAND_ON"):
        from . import children

        children.install(names.split(), FOLDER)
    if folder := os.environ.get("RESUME_SWEEP_TIMERS"):
        from . import timers

        timers.install(folder)
    if seconds := os.environ.get("RESUME_SWEEP_SHIFT"):
        from . import clock

        clock.shift(float(seconds))


def _start() -> None:
    sys.path[:] = [path for path in sys.path if path != FOLDER]
    if address := os.environ.get("RESUME_SWEEP_WARM"):
        from . import warm

        warm.ask(address)
    install()
    # The environment's own module of this name, if it has one, is hidden by ours.
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        sys.modules[__name__] = ours
        if error.name != __name__:
            raise


if __name__ == "sitecustomize":
    _start()
