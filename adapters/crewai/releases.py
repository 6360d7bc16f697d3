"""What differs between the releases of CrewAI."""

import re
from collections.abc import Mapping
from types import new_class
from typing import Any

import crewai.flow
from crewai.events.event_bus import crewai_event_bus
from crewai.flow.flow import Flow, FlowState

# @human_feedback came with 1.8.
ASKS = hasattr(crewai.flow, "human_feedback")
# An MCP tool is named after its server, and until then a name could not begin with a digit.
MCP_AT_IP_ADDRESS = tuple(map(int, re.findall(r"\d+", crewai.__version__)[:3])) >= (1, 15, 29)


class RunFlow(Flow[FlowState]):
    """Pydantic is slow to build a Flow class, so the template does it and a worker fills it in."""


def flow_with(state: Any, methods: Mapping[str, Any]) -> Any:
    """A subclass of `Flow[state]`. Before 1.14.7, only the methods in its body counted."""
    if not hasattr(Flow, "flow_definition"):
        return new_class("RunFlow", (Flow[state],), exec_body=lambda body: body.update(methods))
    # `_initial_state_t` is all that `Flow[state]` sets.
    for name, value in {**methods, "_initial_state_t": state}.items():
        setattr(RunFlow, name, value)
    return RunFlow


def state_in(flow: Any) -> Any:
    """Before 1.15, `Flow.state` may be a proxy that cannot be iterated."""
    return flow._state


def pending(result: object) -> Any:
    """The context of the question, if this result of a Flow is a pause."""
    return result.context if ASKS and isinstance(result, crewai.flow.HumanFeedbackPending) else None


def wait_for_checkpoints() -> None:
    """Releases that lack `flush` have no checkpoints either."""
    if hasattr(crewai_event_bus, "flush"):
        crewai_event_bus.flush()
