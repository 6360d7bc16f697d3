"""The model's wire formats, as the real SDKs write and read them."""

import asyncio
import json
import threading
from types import SimpleNamespace

import pytest
from aiohttp import web

from resume_conformance.harness.mock import model
from resume_conformance.harness.mock.model import Reply, ToolUse

openai = pytest.importorskip("openai")
anthropic = pytest.importorskip("anthropic")

SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
CALLS = (ToolUse("c1", "send", {"order": "é-1"}), ToolUse("c2", "send", {"order": "2"}))
USER = {"role": "user", "content": "Go."}


@pytest.fixture(scope="module")
def server():
    """Asks for CALLS, and says "Done." once it has results."""
    state = SimpleNamespace(seen=None, cut=False, at_limit=False, url="")

    async def answer(request):
        api = model.api_of(request.path)
        seen = state.seen = model.read(api, await request.json())
        if seen.unpaired:
            return web.json_response(model.error(api, 400, seen.unpaired), status=400)
        reply = Reply("Done.") if seen.results else Reply("On it.", CALLS, state.at_limit)
        if not seen.stream:
            return web.json_response(model.document(seen, reply))
        text = "".join(frame(event) for event in model.events(seen, reply, state.cut))
        return web.Response(text=text, content_type="text/event-stream")

    app = web.Application()
    app.router.add_post("/{path:.*}", answer)
    loop, runner = asyncio.new_event_loop(), web.AppRunner(app)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    state.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    yield state
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.run_until_complete(runner.cleanup())
    loop.close()


def frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Chat:
    def __init__(self, url):
        self.client = openai.OpenAI(base_url=f"{url}/v1", api_key="none")
        self.api = self.client.chat.completions

    def request(self, history):
        tools = [{"type": "function", "function": {"name": "send", "parameters": SCHEMA}}]
        return {"model": "any", "messages": history, "tools": tools}

    def gather(self, stream):
        return stream.until_done().current_completion_snapshot

    def read(self, response):
        message = response.choices[0].message
        calls = [
            ToolUse(call.id, call.function.name, json.loads(call.function.arguments))
            for call in message.tool_calls or ()
        ]
        return Reply(message.content, tuple(calls)), [message.to_dict()]

    def results(self, *ids):
        return [{"role": "tool", "tool_call_id": id, "content": f"sent {id}"} for id in ids]


class Responses:
    def __init__(self, url):
        self.client = openai.OpenAI(base_url=f"{url}/v1", api_key="none")
        self.api = self.client.responses

    def request(self, history):
        tools = [{"type": "function", "name": "send", "parameters": SCHEMA}]
        return {"model": "any", "input": history, "tools": tools}

    def gather(self, stream):
        return stream.get_final_response()

    def read(self, response):
        calls = [
            ToolUse(item.call_id, item.name, json.loads(item.arguments))
            for item in response.output
            if item.type == "function_call"
        ]
        items = [item.to_dict(warnings=False) for item in response.output]
        return Reply(response.output_text, tuple(calls)), items

    def results(self, *ids):
        return [{"type": "function_call_output", "call_id": i, "output": f"sent {i}"} for i in ids]


class Messages:
    def __init__(self, url):
        self.client = anthropic.Anthropic(base_url=url, api_key="none")
        self.api = self.client.messages

    def request(self, history):
        tools = [{"name": "send", "input_schema": SCHEMA}]
        return {"model": "any", "max_tokens": 99, "messages": history, "tools": tools}

    def gather(self, stream):
        return stream.get_final_message()

    def read(self, response):
        text, *uses = response.content
        calls = tuple(ToolUse(use.id, use.name, use.input) for use in uses)
        return Reply(text.text, calls), [{"role": "assistant", "content": response.content}]

    def results(self, *ids):
        blocks = [
            {"type": "tool_result", "tool_use_id": i, "content": [text_part(f"sent {i}")]}
            for i in ids
        ]
        return [{"role": "user", "content": blocks}]


def text_part(text):
    return {"type": "text", "text": text}


@pytest.fixture(scope="module", params=[Chat, Responses, Messages])
def sdk(request, server):
    sdk = request.param(server.url)
    with sdk.client:
        yield sdk


def ask(sdk, history, stream=False):
    if not stream:
        response = sdk.api.create(**sdk.request(history))
        type(response).model_validate(response.to_dict())  # The SDKs do not validate by default.
        return sdk.read(response)
    with sdk.api.stream(**sdk.request(history)) as events:
        return sdk.read(sdk.gather(events))


@pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
def test_a_tool_loop_goes_round(sdk, server, stream):
    reply, turn = ask(sdk, [USER], stream)
    assert reply == Reply("On it.", CALLS)
    assert (server.seen.turns, server.seen.tools) == (0, {"send": SCHEMA})

    reply, last = ask(sdk, [USER, *turn, *sdk.results("c2", "c1")], stream)
    assert reply == Reply("Done.")
    seen = server.seen
    assert (seen.stream, seen.turns, seen.calls) == (stream, 1, CALLS)
    assert seen.results == {"c1": "sent c1", "c2": "sent c2"}

    ask(sdk, [USER, *turn, *sdk.results("c1", "c2"), *last, USER], stream)
    assert server.seen.turns == 2


@pytest.mark.parametrize(
    ("answered", "after", "culprit"),
    [(["c1"], [], "c2"), (["c2"], [USER], "c1"), (["c1", "c2", "c3"], [], "c3")],
)
def test_an_unpaired_call_or_result_is_a_bad_request(sdk, answered, after, culprit):
    _, turn = ask(sdk, [USER])
    with pytest.raises((openai.BadRequestError, anthropic.BadRequestError), match=culprit):
        ask(sdk, [USER, *turn, *sdk.results(*answered), *after])


def test_only_responses_lets_a_message_come_between_a_call_and_its_result(sdk):
    _, turn = ask(sdk, [USER])
    history = [USER, *turn, USER, *sdk.results("c1", "c2")]
    if isinstance(sdk, Responses):
        assert ask(sdk, history)[0] == Reply("Done.")
    else:
        with pytest.raises((openai.BadRequestError, anthropic.BadRequestError), match="c1, c2"):
            ask(sdk, history)


def test_a_cut_stream_ends_inside_the_first_calls_arguments(sdk, server, monkeypatch):
    monkeypatch.setattr(server, "cut", True)
    events = [event.to_json() for event in sdk.api.create(**sdk.request([USER]), stream=True)]
    assert json.dumps('{"order": ') in events[-1]
    assert '"c2"' not in "".join(events)


@pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
def test_an_answer_at_its_token_limit_says_so(sdk, server, monkeypatch, stream):
    monkeypatch.setattr(server, "at_limit", True)
    response = sdk.api.create(**sdk.request([USER]), stream=stream)
    parts = list(response) if stream else [type(response).model_validate(response.to_dict())]
    text = "".join(part.to_json() for part in parts)
    reason = {Chat: "length", Responses: "max_output_tokens", Messages: "max_tokens"}[type(sdk)]
    assert f'reason": "{reason}"' in text
    assert (json.dumps('{"order": ') if stream or reason != "max_tokens" else '"input": {}') in text
    assert '"c2"' not in text


@pytest.mark.parametrize("arguments", ['{"order": ', "[1]", ""])
def test_arguments_that_are_no_json_object_read_as_empty(arguments):
    call = {"type": "function_call", "call_id": "c1", "name": "send", "arguments": arguments}
    assert model.read("responses", {"input": [call]}).calls == (ToolUse("c1", "send", {}),)


@pytest.mark.parametrize(
    ("api", "body", "named"),
    [
        ("chat", {}, "messages"),
        ("chat", {"messages": []}, "length >= 1"),
        ("messages", {"messages": []}, "length >= 1"),
        ("chat", {"messages": [{"role": "assistant", "tool_calls": [{}]}]}, "tool_calls"),
        ("messages", {"messages": [{"role": "user", "content": 1}]}, "content"),
        ("responses", [], "object"),
        ("responses", {"input": "Go.", "conversation": "conv_1"}, "whole history"),
    ],
)
def test_a_malformed_request_names_its_fault(api, body, named):
    with pytest.raises(ValueError, match=named):
        model.read(api, body)


def test_other_paths_belong_to_no_api():
    assert model.api_of("/v1/embeddings") is None


def test_call_ids_are_fresh():
    assert model.new_call_id("chat") != model.new_call_id("chat")
