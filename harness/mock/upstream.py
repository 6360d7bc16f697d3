"""Passes a request on to a real server on loopback."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp import web
from yarl import URL

from resume_conformance.harness.mock.request import Request, Response
from resume_conformance.harness.processes.errors import TrialError

# These describe one connection or one encoding, and each side sets its own.
_OF_THE_CONNECTION = {"host", "connection", "keep-alive", "expect", "transfer-encoding"}
_OF_THE_CONNECTION |= {"content-length", "content-encoding", "accept-encoding"}


async def forwarded(request: Request, upstream: str, body: bytes, may_be_down: bool) -> Response:
    """One of the run's own processes `may_be_down`, since it gets killed. That is then a 502."""
    try:
        async with _sent(request, upstream, body) as response:
            return Response(response.status, _kept(response), await response.read())
    except (aiohttp.ClientError, TimeoutError) as error:
        if may_be_down:
            return Response(502, {}, b"")
        raise TrialError(
            f"the upstream {upstream} did not answer ({type(error).__name__}). "
            "Start it before the sweep, or in --setup."
        ) from None


async def streamed(
    incoming: web.BaseRequest, request: Request, upstream: str
) -> web.StreamResponse:
    """For an answer that may never end, and that no fault comes to."""
    ours = web.StreamResponse(status=502)
    with suppress(aiohttp.ClientError, TimeoutError, ConnectionError):
        async with _sent(request, upstream, request.body) as response:
            ours = web.StreamResponse(status=response.status, headers=_kept(response))
            await ours.prepare(incoming)
            async for chunk in response.content.iter_any():
                await ours.write(chunk)
    return ours


@asynccontextmanager
async def _sent(
    request: Request, upstream: str, body: bytes
) -> AsyncIterator[aiohttp.ClientResponse]:
    url = URL(upstream.rstrip("/") + request.target, encoded=True)
    headers = [(n, v) for n, v in request.headers.items() if n.lower() not in _OF_THE_CONNECTION]
    async with aiohttp.request(
        request.method, url, data=body or None, headers=headers, allow_redirects=False
    ) as response:
        yield response


def _kept(response: aiohttp.ClientResponse) -> dict[str, str]:
    return {n: v for n, v in response.headers.items() if n.lower() not in _OF_THE_CONNECTION}
