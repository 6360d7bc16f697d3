"""Writes out a history, event by event, as the driver would record it."""

from dataclasses import replace

from resume_conformance.harness.checkers.judge import judge
from resume_conformance.reports.history import Event
from resume_conformance.scenarios.catalog import SCENARIOS
from resume_conformance.scenarios.graph import state as names

ODD = {"repr": "['not', 'text']"}


class Story:
    """A framework's run of a scenario, whose fields may be changed. Each verb adds its events.

    `state` is what the framework hands to the next step. It outlives a kill, unless `lose` is
    called. `faults` are planned in order, and each `kill` or `fault` fires the next.
    """

    def __init__(self, scenario, *faults, **changes):
        self.history = []
        self._tokens = 0
        planned = SCENARIOS[scenario]
        self._plan(replace(planned, faults=faults or planned.faults, **changes), "main")

    def _plan(self, scenario, role):
        self.scenario, self.state, self.process = scenario, {}, ""
        self._faults = list(enumerate(scenario.faults))
        self._roles, self._applied, self._prompts, self._rounds = [], set(), {}, {}
        return self.add("plan", role=role, scenario=scenario.to_data()).spawn("start")

    def unharmed(self):
        return self._plan(self.scenario.unharmed(), "twin")

    def again(self):
        """The next run of a sweep."""
        return self._plan(self.scenario, "main")

    def add(self, event, step="", process=None, **detail):
        who = self.process if process is None else process
        round_ = self._rounds.get(step, 0)
        self.history.append(Event(len(self.history), event, "", who, step, round_, 0, detail))
        return self

    def spawn(self, role, **detail):
        self._roles.append(role)
        count = self._roles.count(role)
        self.process = role if count == 1 else f"{role}-{count}"
        return self.add("spawn", role=role, **detail)

    def recover(self):
        return self.spawn("recover")

    def within(self, process):
        self.process = process
        return self

    def set(self, **fields):
        self.state = self.state | fields
        return self

    def lose(self, *fields):
        """Drop these fields from the state, or all of them."""
        self.state = {k: v for k, v in self.state.items() if fields and k not in fields}
        return self

    def enter(self, step):
        self._rounds[step] = names.round_of(self.scenario.workflow, step, self.state)
        return self.add("enter", step, state=self.state)

    def call(self, step, applied=True):
        token = self.state.get("token", "")
        key = names.mark(step, self._rounds[step], token)
        fields = {q: names.answer_field(q) for q in self.scenario.workflow.askers}
        answers = {q: self.state[field] for q, field in fields.items() if field in self.state}
        self.add("request", step, key=key, token=token, answers=answers)
        if applied and key not in self._applied:
            self._applied.add(key)
            self.add("effect", step, key=key)
        return self

    def leave(self, step, **update):
        workflow, round_ = self.scenario.workflow, self._rounds[step]
        if step == workflow.first.name:
            self._tokens += 1
            update |= {"token": f"token{self._tokens}"} | (
                {"value": True} if workflow.value else {}
            )
        if workflow.looped[-1:] == (step,):
            update["round"] = round_ + 1
        token = (self.state | update).get("token", "")
        update.setdefault(names.mark_field(step), names.mark(step, round_, token))
        return self.set(**update).add("return", step, update=update)

    def run(self, steps):
        for step in steps.split():
            self.enter(step)
            if self.scenario.workflow.steps[step].calls:
                self.call(step)
            self.leave(step)
        return self

    def _fire(self, cause):
        index, fault = self._faults.pop(0)
        return {"fault": index, "kind": fault.kind, "cause": cause}

    def kill(self, step="", settled=True):
        """With no step, it is a kill at a store write."""
        quiet = {"quiet": settled} if step else {}
        return self.add("kill", step, settled=settled, **quiet, **self._fire("a crash"))

    def crash(self, step):
        return self.enter(step).kill(step)

    def strike(self, step, cause, **detail):
        return self.add("fault", step, **detail, **self._fire(cause))

    def throw(self, step):
        return self.enter(step).strike(step, "an exception", quiet=True)

    def spoil(self, step):
        self.enter(step).strike(step, "a bad value").call(step)
        return self.leave(step, **{names.mark_field(step): ODD})

    def fault(self, cause):
        """A fault between processes."""
        return self.add("fault", process="", **self._fire(cause))

    def harm(self, how):
        return self.add("fault", process="", kind=how, cause="harm to the store")

    def outcome(self, status, **detail):
        return self.add("outcome", status=status, **detail)

    def waits(self, *questions):
        workflow = self.scenario.workflow
        for q in questions:
            round_ = names.round_of(workflow, workflow.askers[q].name, self.state)
            self._prompts[q] = str(names.Prompt(q, round_, self.state.get("token", "")))
        return self.outcome("parked", prompts=[self._prompts[q] for q in questions])

    def park(self, *questions, settled=True):
        return self.waits(*questions or ["approve"]).add("kill", settled=settled, cause="a pause")

    def send(self, role, answer="yes", question="approve"):
        """A process brings an answer, which the framework has yet to take."""
        return self.spawn(role, prompt=self._prompts[question], answer=answer)

    def reply(self, answer="yes", question="approve", role="reply"):
        return self.send(role, answer, question).set(**{names.answer_field(question): answer})

    def done(self):
        return self.outcome("finished", state=self.state)

    def raises(self, error="NotFound: no run"):
        return self.outcome("raised", error=error)

    def end(self, process=None):
        """The run's user is left with the last outcome, or the last of this process."""
        outcomes = [e for e in self.history if e.kind == "outcome"]
        last = [e for e in outcomes if process in (None, e.process)][-1]
        return self.add("end", process=last.process, **last.detail)

    def finish(self):
        return self.done().end()

    def refuse(self, error="NotFound: no run"):
        return self.raises(error).end()

    def stay_failed(self):
        return self.outcome("failed", error="Failed: on record").end()

    def hang(self):
        return self.outcome("hung", error="all asleep").end()

    def snapshot(self):
        self._copy = self.state, set(self._applied)
        return self.add("snapshot", process="")

    def rewind(self):
        self.state, self._applied = self._copy
        return self.add("rewind", process="")

    def judged(self, name):
        """The verdict and its reason, or for each finding's code its sentence and events."""
        judgement = judge(self.history)[name]
        if judgement.verdict != "fail":
            assert not judgement.findings
            return ": ".join(filter(None, (judgement.verdict, judgement.reason)))
        assert {finding.property for finding in judgement.findings} == {name}
        assert not judgement.reason
        return {f.code: (f.message, self._named(f.events)) for f in judgement.findings}

    def _named(self, indexes):
        events = (self.history[index] for index in indexes)
        return ", ".join(" ".join(filter(None, (e.process, e.kind, e.step))) for e in events)


def parked(scenario, *faults, **changes):
    """An approval, up to its pause."""
    return Story(scenario, *faults, **changes).run("draft question").park()


def killed(scenario="linear/kill-between-steps", *faults, **changes):
    """A linear run, up to the kill on entering notify."""
    return Story(scenario, *faults, **changes).run("prepare charge").crash("notify")
