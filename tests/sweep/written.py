"""Histories of a sweep, written by hand."""

from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.judge import judged
from resume_conformance.harness.checkers.sweep.rules import Rules
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.reports import history as h


class Run:
    """Each method adds what it names. A route's rule is found by its name."""

    def __init__(self, *rules, role="", **plan):
        self.rules, self.recorder, self.round = Rules(rules), Recorder(), 0
        self.plan = self.recorder.add(h.Planned(point=role or "clean", role=role, **plan))
        self.stored = {}
        self.then("start")

    def then(self, process, role=""):
        self.process = process
        self.round += process == "reply"
        self.recorder.add(h.Spawned(process=process, role=role or process, round=self.round))
        return self

    def call(self, name, key="", fate="answered", ids=None, facts=None, **fields):
        """Its `fate` is answered, unanswered, or lost before it was applied."""
        step = name if " " in name or name == "SMTP" else f"POST /{name}"
        names = [rule.name for rule in self.rules.routes]
        place = {"process": self.process, "step": step, "round": self.round}
        request = h.Requested(**place, key=key, fields=fields, shape=fields, **facts or {})
        request.route, request.ids = names.index(step) + 1 if step in names else 0, ids or {}
        self.recorder.add(request).answered = fate == "answered"
        if fate != "answered":
            self.plan.struck = self.plan.struck or request.seq
        if fate != "lost" and (first := self.stored.get((step, key))):
            request.repeats = first
        elif fate != "lost":
            request.applied = self.recorder.add(h.Applied(**place)).seq
            self.stored |= {(step, key): request.seq} if key else {}
        return self

    def crash(self, then="recover"):
        self.recorder.add(h.Killed(process=self.process, kind="kill"))
        return self.then(then)

    def error(self):
        self.recorder.add(h.Faulted(process=self.process, kind="503"))
        return self

    def end(self, status="finished", **facts):
        self.recorder.add(h.Ended(process=self.process, step=self.process, status=status, **facts))
        return SweepTrace(self.recorder.events, self.rules)


def clean(*calls, rules=()):
    """Two clean runs of these calls, each with its name as its key."""
    runs = [Run(*rules), Run(*rules)]
    for run in runs:
        for name in calls:
            run.call(name, name)
    return Calls([run.end() for run in runs])


def found(run, calls):
    return [finding.code for finding in judged(run, calls).findings]


def causes(run, calls):
    return [finding.cause for finding in judged(run, calls).findings]
