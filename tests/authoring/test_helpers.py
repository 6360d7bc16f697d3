"""What the kit offers so that an adapter need not build it."""

import asyncio
import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

import resume_conformance as kit
from resume_conformance.scenarios.graph.links import links
from resume_conformance.scenarios.graph.state import fields
from resume_conformance.scenarios.graph.workflow import Parallel, Step, Workflow

FIRST, PAY, BOOK, SHIP, LAST = map(Step, ["first", "pay", "book", "ship", "last"])


class FanOut(kit.Run):
    workflow = Workflow((FIRST, Parallel(((PAY, BOOK), (SHIP,))), LAST))
    fields = fields(workflow)

    def links(self, workflow=None):
        return links(workflow or self.workflow)


def test_a_fan_outs_branches_and_its_join():
    run = FanOut()
    first, pay, book = (run.links()[name] for name in ("first", "pay", "book"))
    assert [[link.node for link in each] for each in run.branches(first)] == [[PAY, BOOK], [SHIP]]
    assert run.branches(pay) == []
    assert run.after(first, {}).node == LAST
    assert run.after(pay, {}) == book
    assert run.after(book, {}) is None


def test_a_merge_keeps_what_each_branch_changed():
    run = FanOut()
    [paid], [shipped] = run.writes(PAY), run.writes(SHIP)
    before = run.defaults()
    assert before.keys() == run.fields.keys()
    after = [before | {paid: "a"}, before | {shipped: "b"}]
    assert run.merged(before, after) == {paid: "a", shipped: "b"}


def test_only_the_newest_row_is_damaged(tmp_path):
    def damage():
        return kit.rewrite_newest_row(path, "saved", "state", lambda text: text[:1])

    path = tmp_path / "a.db"
    assert not damage()
    assert not path.exists()
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("CREATE TABLE saved (state)")
        assert not damage()
        database.execute("INSERT INTO saved VALUES ('old'), ('new')")
        assert damage()
        assert database.execute("SELECT state FROM saved").fetchall() == [("old",), ("n",)]


def test_a_state_beside_the_frameworks_own_keys_is_removed_by_its_fields():
    damaged = kit.damaged_json('{"total": 1, "position": 2}', "stateless", fields=["total"])
    assert json.loads(damaged) == {"position": 2}


@pytest.mark.parametrize("whole_class", [False, True])
def test_a_watched_save_is_marked_as_a_write(whole_class):
    seen = []

    class Store:
        def save(self, state):
            seen.append(state)
            return "saved"

        async def asave(self, state):
            seen.append(state)
            return "saved"

    class Writing:
        def __init__(self, label):
            self.label = label

        def __enter__(self):
            seen.append(self.label)

        def __exit__(self, *error):
            seen.append("end")

        async def __aenter__(self):
            self.__enter__()

        async def __aexit__(self, *error):
            self.__exit__()

    store = Store()
    run = SimpleNamespace(writing=Writing)
    kit.watch_writes(run, Store if whole_class else store, "save", "asave")
    assert store.save(1) == asyncio.run(store.asave(2)) == "saved"
    assert seen == ["save", 1, "end", "asave", 2, "end"]
