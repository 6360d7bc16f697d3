"""Whether a run with no fault went right. If not, the adapter is wrong, not the framework."""

from collections.abc import Sequence

from resume_conformance.adapters.async_mistakes import async_fix
from resume_conformance.harness.checkers.judgement import ending
from resume_conformance.harness.checkers.liveness import finished_correctly
from resume_conformance.harness.checkers.prefix import lost_state
from resume_conformance.harness.checkers.trace import traces
from resume_conformance.reports.history import Entered, Event


def wrong_clean_run(history: Sequence[Event]) -> str:
    """The cause and the fix, or nothing if the run was right."""
    trace = traces(history)[0]
    expected = list(trace.workflow.steps)
    entered = [entry.step for entry in trace.of(Entered)]
    opening = "a run with no fault"
    if trace.end.status != "finished":
        fix = async_fix(trace.end.error) or f"Run {trace.scenario.id} with -v to see why."
        return f"{opening} {ending(trace.end)}. {fix}"
    if trace.workflow.turns and entered != expected:
        return (
            f"{opening} went {', '.join(entered) or 'nowhere'} instead of {', '.join(expected)}. "
            "Give the agent run.model_url and each of run.tools, and let it run to its end."
        )
    if never := [step for step in expected if step not in entered]:
        fix = "Make each node call run.step(step, state), or await run.astep(step, state)."
        if entered:
            fix = "Wire each link of run.links() to its `next`, and run the workflow to its end."
        return f"{opening} never called the body of {never[0]}. {fix}"
    if entered != expected:
        return (
            f"{opening} ran {', '.join(entered)} instead of {', '.join(expected)}. "
            "Wire each node once, in the order of run.links()."
        )
    for finding in lost_state(trace):
        fix = "Merge what run.step returns into the state, and pass that state to the next step."
        if trace.workflow.turns:
            fix = "Return the text of tool.call() from the framework's tool."
        return f"in {opening}, {finding.message}. {fix}"
    if not finished_correctly(trace):
        return f"{opening} gave an incomplete result. Return Finished(the whole final state)."
    return ""
