"""The scripted model: which turn it plays, and what it refuses."""

import pytest

from resume_conformance.harness.mock import model
from resume_conformance.harness.mock.request import Request
from resume_conformance.harness.mock.routes import ModelTurn, Route, ToolCall
from resume_conformance.harness.sweep.observe.script import Script, reworded

TURNS = [*(ModelTurn(tools=(ToolCall(name=name),)) for name in "ab"), ModelTurn(say="Done.")]


def play(script, api, body):
    request = Request("POST", "", "", "effect", Route(), 0, "", {}, None)
    request.conversation = model.read(api, body)
    assert script.play(request, request.conversation) == ""
    return request


def chat(*ids, results=None):
    calls = [{"id": id_, "function": {"name": "other"}} for id_ in ids]
    answers = [{"role": "tool", "tool_call_id": id_} for id_ in results or ids]
    return {
        "messages": [
            {"role": "user"},
            *[{"role": "assistant", "tool_calls": calls}] * bool(ids),
            *answers,
        ]
    }


def test_steps_that_a_client_joins_in_one_message_count_each():
    script, ids = Script(TURNS), []
    for _ in range(2):
        ids += [call.id for call in play(script, "chat", chat(*ids)).reply.calls]
    assert play(script, "chat", chat(*ids)).reply.text == "Done."


def test_a_call_that_is_only_referred_to_counts():
    script = Script(TURNS)
    first = play(script, "responses", {"input": "Hi."})
    (item,) = model.document(first.conversation, first.reply)["output"]
    result = {"type": "function_call_output", "call_id": item["call_id"], "output": "ok"}
    second = play(
        script, "responses", {"input": [{"type": "item_reference", "id": item["id"]}, result]}
    )
    assert (second.label, second.reply.calls[0].name) == ("model 2", "b")


def messages(uses, results):
    said = [{"type": "tool_use", "id": id_} for id_ in uses]
    answered = [{"type": "tool_result", "tool_use_id": id_} for id_ in results]
    return {
        "messages": [{"role": "assistant", "content": said}, {"role": "user", "content": answered}]
    }


def responses(uses, results):
    said = [{"type": "function_call", "id": f"fc_{id_}", "call_id": id_} for id_ in uses]
    return {"input": said + [{"type": "function_call_output", "call_id": id_} for id_ in results]}


@pytest.mark.parametrize(
    ("uses", "results", "refused"), [("ab", "ab", False), ("a", "aa", True), ("aa", "a", True)]
)
def test_a_repeated_id_or_result_is_refused(uses, results, refused):
    bodies = {"chat": chat(*uses, results=results), "messages": messages(uses, results)}
    bodies["responses"] = responses(uses, results)
    assert [bool(model.read(api, body).unpaired) for api, body in bodies.items()] == [refused] * 3


def test_only_free_text_is_reworded():
    kept = {"id": "ord_1", "amount": 4200, "name": "Ann Lee", "choice": "not received"}
    other = reworded(
        kept | {"why": "it broke", "json": '{"why": "it broke"}'}, "enum: not received"
    )
    assert {name for name in other if "as I understand" in str(other[name])} == {"why", "json"}
    assert other.items() >= kept.items()
