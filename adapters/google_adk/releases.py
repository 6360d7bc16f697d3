"""What differs between the releases of ADK."""

import os
from collections.abc import Mapping
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from resume_conformance import Ability, Unsupported

_RELEASE = tuple(map(int, version("google-adk").split(".")[:2]))

if _RELEASE >= (2, 0):
    _home = "integrations" if _RELEASE >= (2, 10) else "labs"
    _Model, _NAME = import_module(f"google.adk.{_home}.openai").OpenAILlm, "scripted"
elif find_spec("litellm"):
    import_module("litellm")  # Later releases would import it in each worker.
    _Model, _NAME = import_module("google.adk.models.lite_llm").LiteLlm, "openai/scripted"
else:
    raise Unsupported("before 2.0, ADK reaches OpenAI's API through LiteLLM: add --with litellm")

LACKS: Mapping[Ability, str] = (
    {}
    if _RELEASE >= (2, 0)
    else {
        "retries": "an agent's retry_config came with release 2.0",
        "sub-agent": "an AgentTool cannot ask for a confirmation, and single_turn came with 2.0",
    }
)


def model_at(url: str) -> Any:
    # Older clients take their address in no other way.
    os.environ.update(OPENAI_BASE_URL=url, OPENAI_API_KEY="none")
    return _Model(model=_NAME)


def retry_settings() -> dict[str, Any]:
    from google.adk.workflow import RetryConfig

    return {"retry_config": RetryConfig(max_attempts=4, initial_delay=0)}
