"""Mistakes planted in the adapter that `new-adapter` writes. None is blamed on the framework, and
none passes."""

from textwrap import indent

import pytest
from support import command, results_in

KILL, DAMAGE = "linear/kill-between-steps", "linear/damaged-checkpoint"
LAG, REPLY = "linear/lagging-store", "approval/reply"
HEAD = """
import json, sqlite3
from resume_conformance import Asked, Parked, Target
from resume_conformance_acme import sample_engine as engine
from resume_conformance_acme.adapter import AcmeAdapter
"""
# The body of `recover`, and the error that it gives.
ACCIDENTS = {
    "unpacking": ("a, b = run.id", "ValueError"),
    "sql": ("sqlite3.connect(':memory:').execute('SELEC 1')", "OperationalError"),
    "division": ("1 / 0", "ZeroDivisionError"),
    "assertion": ("assert not run.id", "AssertionError"),
    "decoding": ("json.loads(run.id + '}')", "JSONDecodeError"),
    "exhausted": ("next(iter([]))", "StopIteration"),
    "stub": ("raise NotImplementedError", "NotImplementedError"),
    "misplaced": ("(run.scratch / 'absent').read_text()", "FileNotFoundError"),
    "folder": ("run.store.read_bytes()", "IsADirectoryError"),
    "wrapped": ("wrapping.call(lambda: int('x'))", "ValueError"),
}
# What is planted, and the scenario that meets it.
OTHERS = {
    "relays": ("def recover(self, run): raise KeyError('no such run')", KILL),
    "reads": ("def recover(self, run): (run.store / 'state.json').read_text()", KILL),
    "opens": ("def recover(self, run): open(run.store / 'state.json')", KILL),
    "harmless": ("def damage_store(self, run, damage): return True", DAMAGE),
    "uncommitted": (
        "def start(self, run):\n"
        "    self.database = sqlite3.connect(run.store / 'a.db', isolation_level=None)\n"
        "    self.database.executescript('PRAGMA journal_mode=WAL; CREATE TABLE t AS SELECT 1 x')\n"
        "    return super().start(run)\n"
        "def damage_store(self, run, damage):\n"
        "    (database := sqlite3.connect(run.store / 'a.db')).execute('UPDATE t SET x = 2')\n"
        "    database.close()\n"
        "    return True",
        DAMAGE,
    ),
    "unerased": ("def erase_store(self, run): ...", "linear/missing-store"),
    "unmarked": (
        "def open(self, run):\n"
        "    super().open(run)\n"
        "    self.graph.store = engine.FileStore(run.store)",
        LAG,
    ),
    "restarts": ("def reply(self, run, asked, answer): return self.start(run)", REPLY),
    "sound": ("", DAMAGE),
}
WRAPPING = """
def call(node):
    try:
        node()
    except Exception as error:
        raise RuntimeError("a node failed") from error
"""


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    assert command("new-adapter", "acme", "--out", "package", cwd=folder).returncode == 0
    folder /= "package/src"
    plants = {n: (f"def recover(self, run): {body}", KILL) for n, (body, _) in ACCIDENTS.items()}
    plants |= OTHERS
    code = [HEAD, "import wrapping"]
    for name, (change, _) in plants.items():
        code.append(f"class {name}(AcmeAdapter):\n{indent(change or 'pass', '    ')}")
    targets = f"[Target('mine/' + name, 'conftest:' + name) for name in {list(plants)}]"
    code.append(f"def resume_conformance_targets(): return {targets}")
    (folder / "conftest.py").write_text(source := "\n".join(code))
    (folder / "wrapping.py").write_text(WRAPPING)
    ids = [(name, scenario) for name, (_, scenario) in plants.items()]
    ids += [("sound", LAG), ("sound", "nested/reply")]
    done = command("run", *(f"resume-conformance::mine/{n}::{s}" for n, s in ids), cwd=folder)
    trials = {(t["target"][5:], t["scenario"]): t for t in results_in(folder)["trials"]}
    lines = source.splitlines()
    return done, trials, lambda name: lines.index(f"class {name}(AcmeAdapter):") + 2


@pytest.mark.parametrize("name", ACCIDENTS)
def test_an_accident_is_an_error_with_its_file_and_line(planted, name):
    _, trials, line_of = planted
    trial = trials[name, KILL]
    assert set(trial["verdicts"].values()) == {"error"}
    assert ACCIDENTS[name][1] in trial["reasons"]["LV"]
    assert f"(conftest.py, line {line_of(name)})" in trial["reasons"]["LV"]


@pytest.mark.parametrize("name", ["relays", "reads", "opens"])
def test_a_raise_statement_or_a_missing_store_is_a_refusal_that_names_the_line(planted, name):
    _, trials, line_of = planted
    [finding] = trials[name, KILL]["findings"]
    assert finding["code"] == "refused"
    assert finding["message"].endswith(f"(raised in conftest.py, line {line_of(name)})")
    assert "suspect" not in finding["advice"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("harmless", "damage_store changed nothing"),
        ("uncommitted", "damage_store changed nothing"),
        ("unerased", "erase_store changed nothing"),
        ("unmarked", "no write to the store was marked"),
    ],
)
def test_a_fault_that_did_not_happen_never_passes(planted, name, cause):
    trial = planted[1][name, OTHERS[name][1]]
    assert set(trial["verdicts"].values()) == {"unknown"}
    assert cause in trial["reasons"]["LV"]


def test_the_same_faults_pass_with_nothing_planted(planted):
    for scenario in (DAMAGE, LAG):
        assert set(planted[1]["sound", scenario]["verdicts"].values()) == {"pass"}


def test_a_failure_with_no_fault_points_at_the_adapter(planted):
    findings = planted[1]["restarts", REPLY]["findings"]
    assert findings
    assert all("suspect the adapter first" in finding["advice"] for finding in findings)


def test_the_real_reason_for_unsupported_is_printed(planted):
    assert "Unsupported on mine/sound: 1 trial: the engine has no sub-graphs" in planted[0].output
