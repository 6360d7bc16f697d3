"""Records a run's calls to the mock service, and offers each to the schedule."""

from typing import TYPE_CHECKING

from resume_conformance.harness.mock.content import compact
from resume_conformance.harness.mock.service import (
    Decision,
    Request,
    Service,
    unscripted_model_api,
)
from resume_conformance.harness.sweep.observe import requests
from resume_conformance.harness.sweep.observe.draft import DraftScript
from resume_conformance.harness.sweep.observe.script import Script
from resume_conformance.harness.sweep.program.parts import TEST_PARTS
from resume_conformance.harness.sweep.schedule import Site
from resume_conformance.reports.history import Applied, Requested

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run

MAX_REQUESTS = 2000


class CallObserver:
    """`values` has what each request of a clean run said, by its `seq`. It is never stored."""

    def __init__(self, run: "Run") -> None:
        self.service = Service(self, run.options, requests.HidingNames(run.program.redact))
        self.script = Script(run.options.model.turn)
        if run.program.is_drafting and not self.service.plays_model:
            self.script, self.service.plays_model = DraftScript(), True
        self.values: dict[int, dict[str, str]] = {}
        self.events: dict[Request, Requested] = {}
        self._run = run
        self._awaiting_response: dict[Request, Site] = {}

    async def on_request(self, request: Request) -> Decision:
        run, schedule = self._run, self._run.schedule
        caller = run.caller(request.client_port)
        script = self.script.play(request, request.conversation) if request.conversation else ""
        if caller.part in TEST_PARTS:
            return "proceed"
        if await run.writes.finish() or caller.status == "killed":
            return "drop"
        if len(self.events) >= MAX_REQUESTS:
            caller.end("hung", f"it made more than {MAX_REQUESTS} requests, and was stopped")
            return "drop"
        event = self.events[request] = requests.described(
            request, self.service.names, run.program.redact
        )
        event.process, event.round = caller.name, run.answers
        event.site = caller.sites.get(request.client_port, "")
        if request.conversation:
            event.script, event.single = script, not request.conversation.parallel
        elif unscripted_model_api(request):
            event.script = "missing"
        run.recorder.add(event)
        if not run.point.fault:
            fixed = self.service.names.fixed
            self.values[event.seq] = {
                fixed(n): compact(fixed(v)) for n, v in request.fields.items()
            }
        site = Site(caller, event.step, request, event)
        decision = await schedule.intercept(site)
        if decision == "proceed":
            self._awaiting_response[request] = site
            if schedule.aims_at(site, bool(self.service.earlier(request))):
                decision = await schedule.fire("arrived", site)
        event.status = decision if isinstance(decision, int) else 0
        return decision

    async def on_response(self, request: Request) -> Decision:
        if not (site := self._awaiting_response.pop(request, None)):
            return "proceed"
        run, event = self._run, self.events[request]
        first = request.repeats and self.events.get(request.repeats)
        event.repeats, event.refusal = first.seq if first else 0, request.refusal
        event.issued = requests.issued_by(request, run.program.redact)
        if request.applied:
            what = "is applied" if request.kind == "effect" else "is applied, and may be repeated"
            effect = Applied(text=f"{event.step} {what}", process=event.process, step=event.step)
            event.applied = run.recorder.add(effect).seq
        aimed = run.schedule.aimed is request
        decision = await run.schedule.fire("applied", site) if aimed else "proceed"
        event.status = decision if isinstance(decision, int) else request.status
        event.answered = decision == "proceed" and site.process.running and not event.status
        return decision
