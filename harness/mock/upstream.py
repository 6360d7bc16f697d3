"""Passes a request on to a real server on loopback."""

import aiohttp
from yarl import URL

from resume_conformance.harness.mock.request import Request, Response
from resume_conformance.harness.processes.errors import TrialError

# These describe one connection or one encoding, and each side sets its own.
_OF_THE_CONNECTION = {"host", "connection", "keep-alive", "expect", "transfer-encoding"}
_OF_THE_CONNECTION |= {"content-length", "content-encoding", "accept-encoding"}


async def forwarded(request: Request) -> Response:
    url = URL(request.route.upstream.rstrip("/") + request.target, encoded=True)
    headers = [(n, v) for n, v in request.headers.items() if n.lower() not in _OF_THE_CONNECTION]
    try:
        async with aiohttp.request(
            request.method, url, data=request.body or None, headers=headers, allow_redirects=False
        ) as response:
            kept = {
                n: v for n, v in response.headers.items() if n.lower() not in _OF_THE_CONNECTION
            }
            return Response(response.status, kept, await response.read())
    except (aiohttp.ClientError, TimeoutError) as error:
        raise TrialError(
            f"the upstream {request.route.upstream} did not answer ({type(error).__name__}). "
            "Start it before the sweep, or in --setup."
        ) from None
