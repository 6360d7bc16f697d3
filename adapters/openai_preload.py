"""Loads, before workers are forked, what the `openai` client would load anew in each of them."""

from contextlib import suppress
from importlib import import_module

import openai
from openai.types.chat import ChatCompletion, ChatCompletionChunk, ChatCompletionMessage
from openai.types.chat.chat_completion import Choice

# A client loads its HTTP stack when it is built, and each API when it is first used.
with openai.OpenAI(base_url="http://127.0.0.1", api_key="none") as _client:
    _ = _client.chat.completions, _client.responses
with suppress(ImportError):
    import_module("anyio._backends._asyncio")
for _model in (ChatCompletion, ChatCompletionChunk, ChatCompletionMessage, Choice):
    _model.model_rebuild()
