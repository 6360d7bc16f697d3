"""The run's schema as a Pydantic model, for the frameworks that take one."""

from typing import Any

from resume_conformance.adapters.api import Run


def state_model(run: Run, base: Any = None) -> Any:
    """Also importable from this module, since serializers store a class by its import path."""
    from pydantic import create_model  # The framework brings it, if it needs it.

    fields: dict[str, Any] = {name: tuple(field) for name, field in run.fields.items()}
    model = create_model("RunState", __base__=base, __module__=__name__, **fields)
    globals()["RunState"] = model
    return model
