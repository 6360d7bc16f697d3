"""What the rows of agents share: their model clients are all built on the `openai` package."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from resume_conformance import Target

# The scripted model needs no certificates, and loading them takes each client 25 ms.
_NO_CERTIFICATES = {"SSL_CERT_FILE": "", "SSL_CERT_DIR": os.devnull}


def agent_target(
    id_: str,
    factory: str,
    summary: str,
    preload: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    **details: Any,
) -> Target:
    return Target(
        id_,
        f"{__package__}.{factory}",
        summary,
        kind="agent",
        preload=(f"{__package__}.openai_preload", *preload),
        env={**_NO_CERTIFICATES, **(env or {})},
        **details,
    )
