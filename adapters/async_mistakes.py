"""The fix for each error that mixing `def` and `async def` gives."""

LOOP_RUNNING = "cannot be called from a running event loop"
_UNAWAITED = "An `await` is missing. In a node that is a plain `def`, call run.step."
_AWAITED = "Await only what is async: run.astep is, and run.step is not."
_FIXES = {
    LOOP_RUNNING: "An `async def` method is on an event loop already: await the call instead.",
    "'await' expression": _AWAITED,
    "can't be awaited": _AWAITED,
    "'coroutine'": _UNAWAITED,
    "<coroutine object": _UNAWAITED,
}


def async_fix(error: str) -> str:
    """A sentence, or nothing if the error's text is of another kind."""
    return next((fix for sign, fix in _FIXES.items() if sign in error), "")
