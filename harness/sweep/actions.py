"""What each step of a fault does. It returns what becomes of the call or write that is held."""

import asyncio
import socket
import time
from typing import TYPE_CHECKING

from resume_conformance.harness.mock.service import Decision, Request
from resume_conformance.harness.processes import sockets
from resume_conformance.harness.sweep.program import clock
from resume_conformance.harness.sweep.program.parts import keeps_running
from resume_conformance.harness.sweep.program.process import Process
from resume_conformance.harness.sweep.schedule import Action, Site, until
from resume_conformance.reports.history import Faulted, Killed

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run

GRACE_PERIOD, STORE_DOWNTIME = 3.0, 2.0
# For a signal's handler, or a server whose client has gone, to act while its call is still held.
_TIME_TO_NOTICE = 0.5
_MOST_SKIPS, _MOST_TRIES, _BETWEEN_SKIPS = 200, 100, 0.1
# The hooks leave timers under a second to run.
_SHORT_TIMERS = 1.1


async def kill(run: "Run", site: Site) -> Decision:
    victim, settled = site.process, None

    async def hold_retries(other: Site) -> Decision:
        """A client that tires of waiting for its kill must not get its answer by asking again."""
        if not (site.request and other.request and _is_retry(other.request, site.request)):
            return "proceed"
        await victim.ended.wait()
        return "drop"

    if site.request:
        # Parallel calls are served meanwhile, so the state at the kill does not depend on the order
        # in which they came.
        with run.schedule.intercepting(hold_retries):
            settled = await run.settle(victim)
        applied = site.request.applied or site.request.repeats
        when = f"{site.what} {'is applied and not answered' if applied else 'is not applied'}"
    else:
        when = f"{'after' if run.plan.role == 'after' else 'before'} it {site.what}"
    _sigkill(run, victim, when, settled)
    return "drop"


async def kill_servers(run: "Run", site: Site) -> Decision:
    for server in run.replicas:
        _sigkill(run, server.process, "the server, while the run is parked", None)
    return "drop"


def fail_with(status: int) -> Action:
    async def fail(run: "Run", site: Site) -> Decision:
        _record(run, site, f"gets a {status}")
        return status

    return fail


async def lose_response(run: "Run", site: Site) -> Decision:
    _record(run, site, "loses its response")
    return "drop"


async def time_out(run: "Run", site: Site) -> Decision:
    assert site.request and site.event
    request, seq, waits = site.request, site.event.seq, "unknown"

    def gave_up() -> bool:
        later = (other for other, event in run.calls.events.items() if event.seq > seq)
        return (
            request.abandoned
            or not site.process.running
            or any(_is_retry(r, request) for r in later)
        )

    _record(run, site, "is not answered")
    sender = _sender(site)
    for _ in range(_MOST_SKIPS):
        await run.settle(site.process)
        if await until(gave_up, 0.02):
            break
        if (waits := await clock.skip_wait(run.own_dir, sender, request.client_port)) != "skipped":
            break
    if await until(gave_up, _SHORT_TIMERS if waits == "none" else run.options.patience):
        return "drop"
    if waits == "none":
        run.plan.notes += (f"The client of {site.what} has no time-out, so it got its answer.",)
    else:
        run.plan.impossible = (
            f"a time-out, as the client had not given up after {run.options.patience:g} s, a "
            "fifth of the deadline"
        )
    return "proceed"


async def outage(run: "Run", site: Site) -> Decision:
    serves = keeps_running(site.process.part)
    client, tries, turned = run.client if serves else site.process, 0, False

    sender = _sender(site)

    async def refuse(other: Site) -> Decision:
        nonlocal tries, turned
        if not other.request or turned:
            return "proceed"
        tries, turned = tries + 1, not run.schedule.is_the_call(other)
        return "proceed" if turned else 503

    def gave_up() -> bool:
        # A server whose client has its answer may still be trying in the background.
        return bool(client and not client.running and (not serves or client.status == "failed"))

    def is_over() -> bool:
        return turned or gave_up() or tries > _MOST_TRIES

    def outwaited() -> None:
        run.plan.unreached = (
            f"what the program does when it gives up, as it had not after an outage of "
            f"{run.options.patience:g} s, a fifth of the deadline"
        )

    async def notice_retry(other: Site) -> Decision:
        if run.client is client and run.schedule.is_the_call(other):
            outwaited()
        return "proceed"

    async def watch_silent_server() -> None:
        """It may have given up, or may be slow to try again."""
        with run.schedule.intercepting(notice_retry):
            await asyncio.Event().wait()

    def is_pausing() -> bool:
        return run.schedule.quiet_for() > _BETWEEN_SKIPS / 2 and not run.calls.service.handshakes

    async def last() -> None:
        limit = time.monotonic() + run.options.patience
        with run.schedule.intercepting(refuse):
            while not await until(is_over, _BETWEEN_SKIPS) and time.monotonic() < limit:
                # Only a pause before the next try is skipped, and never a call that is under way.
                if is_pausing() and await run.settle(site.process) and is_pausing():
                    await clock.skip_wait(run.own_dir, sender, 0)
        if tries > _MOST_TRIES:
            run.plan.notes += (f"{site.what} was still being retried when its outage ended.",)
        elif not is_over() and (tries or not serves or (client and client.running)):
            outwaited()
        elif not is_over():
            run.in_background(watch_silent_server())

    _record(run, site, "gets a 503, and so does each retry")
    run.schedule.last(last())
    return 503


async def terminate(run: "Run", site: Site) -> Decision:
    """A call that is applied gets its answer if the program waits for it. Any other never does."""
    assert site.request
    victim, request = site.process, site.request
    settled = await run.settle(victim)
    if not victim.running:
        return "drop"

    async def grace() -> None:
        if not await until(lambda: victim.has_exited, GRACE_PERIOD):
            _sigkill(run, victim, "the grace period is over", await run.settle(victim))
        victim.end("killed")

    text = f"SIGTERM: {site.what} is {'applied and ' * request.applied}held"
    run.schedule.record(Killed(text=text, process=victim.name, kind="sigterm", settled=settled))
    victim.terminate()
    run.schedule.last(grace())
    limit = _TIME_TO_NOTICE if request.applied else run.options.deadline
    return (
        "drop" if await until(lambda: request.abandoned or not victim.running, limit) else "proceed"
    )


async def hang_up(run: "Run", site: Site) -> Decision:
    assert site.request
    request = site.request
    await run.settle(site.process)
    if not (run.client and run.client.running and run.replicas):
        run.plan.impossible = "a client that hangs up, where it had its answer before the call"
        return "proceed"
    _record(run, site, "is held, and the server's client hangs up")
    run.client.end("killed")
    return "drop" if await until(lambda: request.abandoned, _TIME_TO_NOTICE) else "proceed"


async def kill_until_tomorrow(run: "Run", site: Site) -> Decision:
    run.changed_variables, run.cold = clock.next_day_variables(run.own_dir, _sender(site)), True
    if not run.changed_variables:
        run.plan.impossible = (
            "a recovery on another day. The clock of Python and Node can be moved, and with "
            "libfaketime that of most other programs"
        )
        # The next second is all that can be had.
        run.schedule.last(asyncio.sleep(1.1))
    return await kill(run, site)


async def kill_and_move_host(run: "Run", site: Site) -> Decision:
    # A name that needs no name server.
    run.host_name = "localhost" if socket.gethostname() != "localhost" else "localhost.localdomain"
    run.changed_variables, run.cold = {"HOSTNAME": run.host_name}, True
    return await kill(run, site)


async def kill_and_reword(run: "Run", site: Site) -> Decision:
    run.calls.script.reworded = set(run.calls.script.played)
    return await kill(run, site)


async def merge_turns(run: "Run", site: Site) -> Decision:
    if site.request and site.request.reply:
        run.calls.script.merge(site.request, int(site.what.split()[-1]))
        _record(run, site, "also makes the next turn's calls")
    return "proceed"


async def take_store_down(run: "Run", site: Site) -> Decision:
    assert run.store
    store, victim = run.store, site.process

    async def last() -> None:
        try:
            await until(lambda: not victim.running, STORE_DOWNTIME)
        finally:
            store.is_down = False

    text = f"the database goes down as it {site.what}"
    run.schedule.record(Faulted(text=text, process=site.process.name, kind=run.plan.role))
    store.go_down()
    run.schedule.last(last())
    return "drop"


async def answer_again(run: "Run", site: Site) -> Decision:
    await run.again(site.what, "duplicate")
    return "drop"


def _sigkill(run: "Run", victim: Process, when: str, settled: bool | None) -> None:
    if victim.running:
        event = Killed(text=f"SIGKILL: {when}", process=victim.name, kind="kill", settled=settled)
        run.schedule.record(event)
        victim.end("killed")
        run.hang_up_on_the_dead()


def _record(run: "Run", site: Site, what: str) -> None:
    event = Faulted(text=f"{site.what} {what}", process=site.process.name, kind=run.plan.role)
    run.schedule.record(event)


def _is_retry(request: Request, first: Request) -> bool:
    same_key = request.key != "" and request.key == first.key
    return request.label == first.label and (request.fields == first.fields or same_key)


def _sender(site: Site) -> int | None:
    assert site.request
    return sockets.holder(site.process.members(), sockets.client_at(site.request.client_port))
