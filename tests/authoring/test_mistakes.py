"""Each mistake of a newcomer gives one message, with the cause and the fix."""

import sys
from textwrap import indent

import pytest
from support import command, results_in

from resume_conformance.harness.planning.discovery import discover
from resume_conformance.reports.errors import InputError


def node(action, then="link.next"):
    return f"def node(self, run, link): return engine.Node({action}, {then})"


FINISH = "async def finish(self): return Finished({})\n"
# A change to the tutorial's first adapter, its cause and its fix.
CHANGES = {
    "no-method": ("recover = Adapter.recover", "no `recover` method", "def recover(self, run)"),
    "signature": ("def start(self): ...", "wrong signature", "def start(self, run)"),
    "constructor": ("def __init__(self, path): ...", "'path'", "def open(self, run)"),
    "no-body": (node("lambda s: {}"), "never called the body of prepare", "run.step(step"),
    "unwired": (node("partial(run.step, link.node)", "()"), "body of charge", "its `next`"),
    "twice": (
        node("lambda s: run.step(link.node, s) and run.step(link.node, s)"),
        "ran prepare, prepare",
        "each node once",
    ),
    "state-dropped": (node("lambda s: run.step(link.node, {})"), "did not see the token", "Merge"),
    "link-as-step": (node("partial(run.step, link)"), "given a Link", "`link.node`"),
    "odd-state": (node("lambda s: run.step(link.node, [])"), "list as the state", "a mapping"),
    "returns-none": ("def outcome(self, r): ...", "start returned None", "Return Finished("),
    "returns-state": ("def outcome(self, r): return {}", "returned {}", "Return Finished("),
    "returns-part": ("def outcome(self, r): return Finished({})", "incomplete", "whole final"),
    "astep-unawaited": (node("partial(run.astep, link.node)"), "coroutine", "`await` is missing"),
    "call-unawaited": (
        FINISH + "async def start(self, run): return self.finish()",
        "coroutine",
        "`await` is missing",
    ),
    "step-awaited": (
        "async def start(self, run): await run.step(run.links()['prepare'].node, {})",
        "await",
        "run.astep is, and run.step is not",
    ),
    "second-loop": (
        FINISH + "async def recover(self, run): return asyncio.run(self.finish())",
        "running event loop",
        "await the call instead",
    ),
    "yields": ("async def start(self, run): yield", "start yields", "Use `return`"),
    "bare-serve": ("def serve(self, folder): yield {}", "no context manager", "@contextmanager"),
    "one-ability": ("supports = ('loop')", "supports is 'loop'", "a list of abilities"),
    "odd-ability": ("supports = ['loops']", "unknown ability 'loops'", "loop, nested"),
    "no-reasons": ("lacks = ['loop']", "lacks is ['loop']", "to a reason"),
    "odd-delay": ("recovery_delay = '3'", "recovery_delay is '3'", "number of seconds"),
}
FACTORIES = {
    "no-class": ("conftest:Chian", "no attribute 'Chian'", "module:ClassName"),
    "instance": ("conftest:instance", "an instance of Chain", "Name the class"),
    "not-derived": ("conftest:Plain", "not an adapter", "resume_conformance.Adapter"),
    "no-module": ("absent:Chain", "absent was not found", "`search_path`"),
    "no-framework": ("needy:Chain", "No module named 'absent'", "`requires`"),
    "bad-syntax": ("garbled:Chain", "garbled.py, line 1", "Mend that line"),
}
MISTAKES = CHANGES | FACTORIES


@pytest.fixture(scope="module")
def mistaken_run(tutorial, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mistakes")
    factories = {name: mistake[0] for name, mistake in FACTORIES.items()}
    code = [tutorial("python")[0], "import asyncio", "instance = Chain()", "class Plain: ..."]
    for number, (name, (change, _, _)) in enumerate(CHANGES.items()):
        code.append(f"class Mine{number}(Chain):\n{indent(change, '    ')}")
        factories[name] = f"conftest:Mine{number}"
    targets = f"[Target('mine/' + name, factory) for name, factory in {factories}.items()]"
    code.append(f"def resume_conformance_targets(): return {targets}")
    (folder / "conftest.py").write_text("\n".join(code))
    (folder / "needy.py").write_text("import absent")
    (folder / "garbled.py").write_text("def f(:")
    done = command("run", "--target=mine", "--scenario=linear/kill-between-steps", cwd=folder)
    return done, {trial["target"]: trial for trial in results_in(folder)["trials"]}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_an_error_that_names_the_cause_and_the_fix(mistaken_run, name):
    done, trials = mistaken_run
    _, cause, fix = MISTAKES[name]
    trial = trials[f"mine/{name}"]
    assert set(trial["verdicts"].values()) == {"error"}
    (message,) = set(trial["reasons"].values())
    assert cause in message
    assert fix in message.partition(cause)[2]
    assert "".join(message.split()) in "".join(done.output.split())


def test_mistakes_exit_3_with_no_traceback(mistaken_run):
    done, _ = mistaken_run
    assert done.returncode == 3
    assert "Traceback" not in done.output


@pytest.mark.parametrize(
    ("hook", "message"),
    [
        ("(): return [Target('a/b', 'm:A'), Target('A/b', 'm:B')]", "declared twice.*another id"),
        ("(): return [Target('reference/sqlite', 'm:A')]", "reference.targets and by.*another id"),
        ("(): return Target('a/b', 'm:A')", "returned Target, not a list"),
        ("(): return [Target]", r"Write Target\(id"),
        ("(): return [Target('mine', 'm:A')]", "not framework/profile"),
        ("(): return [Target('a/b', Target)]", "as a text, 'module:ClassName'"),
        ("(): return [Target('a/b', './m.py:A')]", "with no path"),
        ("(): return [Target('a/b', 'm:A', requires='burr')]", "`requires`.*a list of texts"),
        ("(): return [Target('a/b', 'm:A', env={'PORT': 1})]", "`env`.*texts to texts"),
        ("(): return [Target('a/b', 'm:A', known=['x'])]", "a list of Known"),
        ("(): return [Target('a/b', 'm:A', options={'x': Target})]", "are not JSON"),
        ("(config): return []", "must take no arguments"),
        ("(): return []\nimport absent", "could not be imported.*absent"),
    ],
)
def test_a_wrong_declaration_stops_the_run(hook, message, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "conftest", sys.modules.get("conftest"))
    code = f"from resume_conformance import Target\ndef resume_conformance_targets{hook}"
    (tmp_path / "conftest.py").write_text(code)
    with pytest.raises(InputError, match=message):
        discover(tmp_path)
