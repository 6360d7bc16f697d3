"""Hands the sweep's own variables on to a child that is started with few, as an MCP server is."""

from __future__ import annotations

import os
import subprocess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def install(names: list[str], folder: str) -> None:
    ours = {name: os.environ[name] for name in names if name in os.environ}
    start = subprocess.Popen.__init__

    def start_with_ours(self: Any, *arguments: Any, **options: Any) -> None:
        if options.get("env") is not None:
            options["env"] = {"PYTHONPATH": folder, **ours, **options["env"]}
        start(self, *arguments, **options)

    subprocess.Popen.__init__ = start_with_ours  # type: ignore[method-assign]
