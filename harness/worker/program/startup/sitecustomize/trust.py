"""Has every TLS client trust the sweep's authority, also one that brings its own bundle."""

from __future__ import annotations

import functools
import ssl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def install(authority: str) -> None:
    """At each use, since a library may have made its context as it was imported."""

    def trusting(wrap: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(wrap)
        def trust_and_wrap(self: ssl.SSLContext, *arguments: Any, **options: Any) -> Any:
            if self.protocol != ssl.PROTOCOL_TLS_SERVER:
                self.load_verify_locations(authority)
            return wrap(self, *arguments, **options)

        return trust_and_wrap

    for name in ("wrap_socket", "wrap_bio"):
        setattr(ssl.SSLContext, name, trusting(getattr(ssl.SSLContext, name)))
