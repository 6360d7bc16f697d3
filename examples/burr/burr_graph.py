"""A workflow as a Burr graph: an action for each step, each question and each fan-out."""

from functools import partial
from itertools import pairwise

from burr.core import Action, Condition, action, default
from burr.core.graph import GraphBuilder
from burr.core.parallelism import MapActions, RunnableGraph


class Ask(Action):
    """Takes an input named after its question. The application halts before it."""

    reads = writes = inputs = ()

    def __init__(self, run, question):
        super().__init__()
        self.question, self.answered = question, partial(run.answered, question)
        self.inputs, self.writes = [question], list(self.answered(""))

    def run(self, state, **inputs):
        return self.answered(inputs[self.question])

    def update(self, result, state):
        return state.update(**result)


def fan_out(run, branches):
    class FanOut(MapActions):
        reads = writes = list(run.fields)  # noqa: RUF012

        def actions(self, *_, **__):
            yield from branches

        def reduce(self, state, states):
            return state.update(**run.merged(state, states))

    return FanOut()


def body(run, schema, step):
    @action.pydantic([*run.fields], [*run.fields], schema, schema)
    def run_step(state):
        for field, value in run.step(step, dict(state)).items():
            setattr(state, field, value)
        return state

    return run_step


def chosen(run, link, name):
    chooses = Condition.lmda(lambda state: link.choose(state.get_all()) == name, [*run.fields])
    return chooses if link.chooses else default


def graph_of(run, schema, links):
    """The graph of the whole workflow, or of one branch."""
    in_branches = [each for link in links for branch in run.branches(link) for each in branch]
    own = {link.name: link for link in links if link not in in_branches}
    actions, transitions = {}, []
    for link in own.values():
        chain = {link.name: body(run, schema, link.node)}
        chain |= {f"question:{question}": Ask(run, question) for question in link.node.asks}
        following = link.next
        if branches := [graph_of(run, schema, branch) for branch in run.branches(link)]:
            chain[f"fan-out:{link.name}"] = fan_out(run, branches)
            following = [run.after(link, {}).name]
        actions |= chain
        *_, last = chain
        transitions += pairwise(chain)
        transitions += [(last, to, chosen(run, link, to)) for to in following if to in own]
    graph = GraphBuilder().with_actions(**actions).with_transitions(*transitions).build()
    return RunnableGraph(graph, links[0].name, [last])
