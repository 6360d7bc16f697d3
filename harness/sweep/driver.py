"""Plays the user of one run: starts it, recovers it, and gives its answers. It judges nothing."""

import asyncio
import json
import re
import time

from resume_conformance.harness.checkers.sweep import losses
from resume_conformance.harness.mock.lists import body_of
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.sweep.program.server import Server
from resume_conformance.harness.sweep.program.services import services
from resume_conformance.harness.sweep.run import Run, Stop
from resume_conformance.harness.sweep.schedule import Moment, Site, until
from resume_conformance.reports.history import Checked, Ended, Reported

# A pool may hand out a dead connection or two after the database was down.
_CLIENT_RETRIES = 3
# A server may make a call after a pause. It is waited for so long if one is missing after a fault,
# and so long in the first clean run.
LATE_EFFECTS_LIMIT, LATE_CALLS_LIMIT = 10.0, 3.0


async def play(run: Run) -> None:
    async with services(run):
        try:
            is_whole = await _steps(run)
        except Stop as stop:
            _check_connections(run)
            run.recorder.add(run.ending(Ended, stop.args[0]))
            return
        _check_connections(run)
        last = run.trace().of(Reported)[-1:]
        run.recorder.add(
            Ended(text="finished", process=last[0].process if last else "", status="finished")
        )
        if is_whole and "verify" in run.program.parts:
            await _verify(run)


def _check_connections(run: Run) -> None:
    run.connections.close()
    if not run.point.fault and (hosts := run.connections.distrusting()):
        raise TrialError(
            f"the client of {hosts[0]} does not trust the sweep's certificate, and sent nothing. "
            "Have it trust the file in SSL_CERT_FILE, or point it at RESUME_SERVICE_URL."
        )


async def _steps(run: Run) -> bool:
    """False if its client went away before the run was whole."""
    await _start_servers(run)
    run.writes.counting = True
    await _give(run, "start")
    for number, part in enumerate(run.plan.answers, 1):
        await _finish_the_work(run)
        if _is_abandoned(run) or (run.clean and losses.compensations(run.trace(), run.clean)):
            return not _is_abandoned(run)
        await _offer(run, "parked", number)
        await _offer(run, "asks again", number - 1)
        run.answers = number
        if not await _offer(run, "answering", number):
            await _give(run, part)
    await _finish_the_work(run)
    if _is_abandoned(run) and _is_owed(run):
        return False
    await _await_the_end(run)
    await _offer(run, "ended", run.point.number)
    return True


async def _start_servers(run: Run) -> None:
    """One after the other, since each may need those before it, or set up the same store."""
    upstreams = {route.upstream for route in run.options.route}
    wanted = [
        (
            f"process {p.name}",
            p.name,
            p.name.upper(),
            p.name in upstreams or f"RESUME_{p.name.upper()}_PORT" in p.command,
        )
        for p in run.options.process
    ]
    ports = [name for name in run.ports if re.fullmatch(r"APP(_\d)?", name)]
    wanted += [("serve", f"serve {port[4:]}".strip(), port, True) for port in ports]
    for part, name, port, must_listen in wanted:
        run.servers.append(server := Server(run, part, name, port, must_listen))
        if (failed := await server.failure()) and not run.schedule.fired:
            raise TrialError(
                f"{'--serve' if part == 'serve' else name} did not start: {failed.error}."
            )
        run.stop_at(failed)


async def _offer(run: Run, moment: Moment, answer: int) -> bool:
    """True if a fault came at this moment of the answer with this number."""
    if (run.point.at, run.point.number) != ("answer", answer) or not run.schedule.expects(moment):
        return False
    await run.schedule.fire(moment, Site(run.processes[-1], run.plan.answers[answer - 1]))
    await run.at_rest()
    return True


async def _give(run: Run, part: str) -> None:
    """Run a command to its end, through each fault and recovery."""
    faults, restarts = run.schedule.fired, _restarts(run)
    run.client = process = run.spawn(part)
    await run.wait(process)
    if process.status == "finished" or _is_abandoned(run):
        return
    run.stop_at(process if process.status == "hung" else None)
    await run.at_rest()
    # A pool may still hold connections that an earlier fault has broken.
    run.stop_at(
        process
        if run.schedule.fired == faults and not (run.store and run.replicas and faults)
        else None
    )
    if _restarts(run) == restarts:
        run.stop_at(await run.recover())
    if run.replicas or "recover" not in run.program.parts:
        # Its user saw it fail, and tries again.
        for _ in range(_CLIENT_RETRIES):
            if (await run.again(part, "retry")).status == "finished":
                break
    elif part != "start" and run.point.at == "write":
        # The fault may have come before the answer could be saved.
        if _is_owed(run) or not any(e.round == run.answers for e in run.trace().effects):
            await _again(run, part, "retry")
    elif part != "start" and _is_owed(run):
        # A second answer shows whether what is missing after the crash was the answer itself.
        await _again(run, part, "again")


async def _again(run: Run, part: str, role: str) -> None:
    """The second fault of a point may come to this process, which is then recovered too."""
    faults = run.schedule.fired
    if (await run.again(part, role)).status != "finished" and run.schedule.fired > faults:
        run.stop_at(await run.recover())
        await _again(run, part, role)


async def _finish_the_work(run: Run) -> None:
    await run.at_rest()
    polled = run.answers == len(run.plan.answers) and "until" in run.program.parts
    if run.servers and run.schedule.fired and (_is_abandoned(run) or not polled):
        limit = min(LATE_EFFECTS_LIMIT, run.options.patience)
        if _is_owed(run):
            if not await until(lambda: not _is_owed(run), limit):
                run.plan.waited = limit
            await run.at_rest()


async def _await_the_end(run: Run) -> None:
    if run.servers and run.number == 0 and "until" not in run.program.parts:
        effects = run.calls.service.effects
        made = len(effects)
        if await until(lambda: effects[made:], LATE_CALLS_LIMIT):
            raise TrialError(
                f"{effects[made].label} came after the server seemed to have finished, so no run "
                "is known to be over. Add --until, with a command that exits 0 once it is."
            )
    pause, limit = 0.05, time.monotonic() + run.options.deadline
    while (
        "until" in run.program.parts and (check := await run.perform("until")).status != "finished"
    ):
        if time.monotonic() > limit:
            check.status, check.error = (
                "hung",
                f"--until still failed after {run.options.deadline:g} s",
            )
            raise Stop(check)
        await asyncio.sleep(pause := min(pause * 2, 0.5))
        await run.at_rest()


async def _verify(run: Run) -> None:
    effects = (request for request in run.calls.service.effects if request.kind == "effect")
    listed = [{"method": r.method, "path": r.path, "body": body_of(r)} for r in effects]
    answer = "no" if run.point.rejects else "yes" if run.answers else ""
    (file := run.own_dir / "effects.json").write_text(json.dumps(listed))
    check = await run.perform("verify", RESUME_EFFECTS=str(file), RESUME_ANSWER=answer)
    run.recorder.add(run.ending(Checked, check))


def _restarts(run: Run) -> int:
    return sum(server.restarts for server in run.replicas)


def _is_abandoned(run: Run) -> bool:
    return bool(run.replicas and run.client and run.client.status == "killed")


def _is_owed(run: Run) -> bool:
    return bool(run.clean and losses.owed(run.trace(), run.clean, run.answers))
