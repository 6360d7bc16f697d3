"""A LangChain agent that survives crashes, duplicate requests and races.

Copy this file and LangGraph's recipe, on which it builds, and point the import below at your copy.

    review = HumanInTheLoopMiddleware({"pay": True})
    agent = create_agent(model, [pay], middleware=[review, whole_answers_only], checkpointer=saver)
    thread = Thread(agent, "order-1")
    (request,) = thread.say("Pay order 17.")["__interrupt__"]
    thread.decide({request.id: [{"type": "approve"}]})
    thread.recover()  # after a crash or an exception, in any process

`AsyncThread` has the same calls, to be awaited. The lock is in PostgreSQL, or beside a SQLite file.

Not covered:
- A tool that was cut short runs again, so use its `tool_call_id` as an idempotency key.
- Middleware that turns a tool's time-out into a message: the model may call again, with a new id.
- An agent inside a tool, if it has `checkpointer=True` or a breakpoint.
- Streaming to the caller, and calls that bypass `Thread`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware

from resume_conformance.adapters.langgraph import recipe as graph_recipe

Refused = graph_recipe.Refused


class _WholeAnswersOnly(AgentMiddleware[Any, Any]):
    """Raises if the model's answer ended early, before a tool can run on half of its arguments."""

    def wrap_model_call(self, request: Any, handler: Any) -> Any:
        response = handler(request)
        graph_recipe.whole_answer(response.result[0])
        return response

    async def awrap_model_call(self, request: Any, handler: Any) -> Any:
        response = await handler(request)
        graph_recipe.whole_answer(response.result[0])
        return response


whole_answers_only = _WholeAnswersOnly()


class Thread(graph_recipe.Thread):
    """One thread of an agent. Each method returns what `invoke` does."""

    @graph_recipe.locked
    async def say(self, text: str, message_id: object = None) -> Any:
        """A known `message_id` is taken for a retry. Without one, so is the last text again."""
        named = graph_recipe.id_text(message_id)
        request = named or graph_recipe.digest(text)
        earlier = await self._newest(**{"request": request} if named else {"source": "input"})
        if earlier and earlier.metadata.get("request") == request:
            return await self._go_on()
        return await self._begin({"messages": [("user", text)]}, request)

    @graph_recipe.locked
    async def decide(self, decisions: Mapping[str, Sequence[Any]]) -> Any:
        """Give each interrupt's id one decision for each of its tool calls, in their order."""
        result = await self._go_on()
        waiting = graph_recipe.questions(result)
        if closed := decisions.keys() - waiting.keys():
            raise Refused(f"these interrupts have had their decisions, or never asked: {closed}")
        answers = {id_: _answer(waiting[id_], given) for id_, given in decisions.items()}
        return await self._answer(result, answers)


class AsyncThread(Thread):
    asynchronous = True


def _answer(request: Mapping[str, Any], decisions: Sequence[Any]) -> Any:
    """In batched mode, LangChain saves decisions that do not fit, and then raises for good."""
    reviews = request.get("review_configs")
    if len(decisions) != (len(reviews) if reviews else 1):
        raise Refused("give one decision for each tool call of the interrupt")
    if not reviews:  # In per_call mode, LangGraph checks the decision.
        return decisions[0]
    for review, decision in zip(reviews, decisions, strict=True):
        if decision.get("type") not in review["allowed_decisions"]:
            raise Refused(f"{review['action_name']} takes only {review['allowed_decisions']}")
        match decision:
            case {"type": "edit", "edited_action": {"name": str(), "args": dict()}}:
                pass
            case {"type": "edit"}:
                raise Refused("an edit needs an edited_action with a name, and a dict of args")
            case {"type": "respond"} if not isinstance(decision.get("message"), str):
                raise Refused("a response needs a message")
    return {"decisions": list(decisions)}
