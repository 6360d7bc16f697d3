"""Apache Burr, resumed from its own SQLitePersister. No tracker is attached."""

from functools import partial
from uuid import uuid4

from burr.core import ApplicationBuilder
from burr.core.persistence import SQLitePersister
from burr.integrations.pydantic import PydanticTypingSystem
from burr_graph import Ask, graph_of

import resume_conformance as kit


class Burr(kit.Adapter):
    supports = ("questions-in-one-step", "switch", "loop", "parallel", "typed-state")
    supports += ("concurrent-replies", "concurrent-recovery", "write-faults")
    lacks = {  # noqa: RUF012
        "nested": "a sub-application has no halt_before, so it cannot pause its parent for input",
        "parallel-questions": "a branch is a sub-application, which cannot pause for input",
        "fork": "a fork is stored only with its first action, which needs the answer",
        "unaddressed-reply": "an input always has a name",
    }

    def open(self, run):
        self.schema = kit.state_model(run)
        self.flow = graph_of(run, self.schema, list(run.links().values()))
        kit.watch_writes(run, SQLitePersister, "save")
        # Burr opens a branch's connection in one thread, and uses it in another.
        path, any_thread = str(run.store / "burr.db"), {"check_same_thread": False}
        self.persister = partial(SQLitePersister, path, connect_kwargs=any_thread)
        with self.persister() as persister:
            persister.initialize()

    def start(self, run):
        return self.advance(run, run.id, {})

    recover = start

    def reply(self, run, asked, answer):
        return self.advance(run, asked.address[0], {asked.question: answer})

    def fork_with_answer(self, run, asked, answer):
        fork = {"fork_from_app_id": asked.address[0], "fork_from_sequence_id": asked.address[1]}
        return self.advance(run, str(uuid4()), {asked.question: answer}, **fork)

    def damage_store(self, run, damage):
        damaged = partial(kit.damaged_json, damage=damage, fields=run.fields)
        return kit.rewrite_newest_row(run.store / "burr.db", "burr_state", "state", damaged)

    def advance(self, run, app_id, inputs, **fork):
        # Closed after each call, as Burr's docs say: a refused save holds the write lock till then.
        with self.persister() as persister:
            builder = ApplicationBuilder().with_graph(self.flow.graph)
            builder.with_typing(PydanticTypingSystem(self.schema)).with_identifiers(app_id=app_id)
            builder.initialize_from(persister, True, run.defaults(), self.flow.entrypoint, **fork)
            app = builder.with_state_persister(persister).build()
            # run() takes a step before it looks at halt_before, so callers look at the next action.
            if inputs or not isinstance(app.get_next_action(), Ask):
                asking = [each.name for each in self.flow.graph.actions if isinstance(each, Ask)]
                app.run(halt_before=asking, halt_after=self.flow.halt_after, inputs=inputs)
        state = dict(app.state.data)
        if isinstance(waiting := app.get_next_action(), Ask):
            prompt = run.prompt(waiting.question, state)
            return kit.Parked([kit.Asked(prompt, [app.uid, app.sequence_id])])
        return kit.Finished(state)
