"""What differs between the releases of the OpenAI Agents SDK."""

import agents

from resume_conformance import Ability

_CAME_WITH: dict[Ability, tuple[str, str]] = {
    "questions": ("RunState", "approvals came with 0.8"),
    "retries": ("ModelRetrySettings", "before 0.12, only the HTTP client retries a request"),
}
LACKS = {ability: why for ability, (name, why) in _CAME_WITH.items() if not hasattr(agents, name)}
