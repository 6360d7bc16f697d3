"""What the user says is right: counts, approvals, a no, several answers and a check."""

import json
import os
import time
import uuid
from fcntl import LOCK_EX, flock
from pathlib import Path

import pytest
from sweep.programs import approve, call, codes, draft, go_on, kinds, messages, step

from resume_conformance.harness.sweep.summary import exit_status, summary

SEND = {"route": [{"path": "POST /send", "times": 1, "needs-approval": True}]}


def nothing():
    pass


def test_a_correct_program_meets_every_expectation(sweep, capsys):
    def verify():
        effects = json.loads(Path(os.environ["RESUME_EFFECTS"]).read_text())
        assert effects[0] == {"method": "POST", "path": "/drafts", "body": {}}

    results = sweep(go_on, go_on, approve, reject=nothing, verify=verify, config=SEND)
    assert exit_status(results) == 0
    assert [t.scenario for t in results.trials[-2:]] == ["reject/duplicate", "reject/race"]
    printed = capsys.readouterr().out
    assert "The clean run makes 2 calls:\n  POST /drafts, key run" in printed
    checked, not_checked = printed.splitlines()[-2:]
    assert checked.startswith(
        'Checked: kills at 2 calls; a repeated answer; racing answers; the answer "no"'
    )
    assert not_checked.startswith("Not checked: ")
    assert "(--no-thorough)" in printed


def test_a_yes_that_does_nothing(sweep):
    silent = sweep(draft, draft, nothing)
    assert (exit_status(silent), "reply caused no effect" in summary(silent)) == (3, True)
    assert codes(sweep(draft, draft, nothing, config=SEND)) == {"clean": ["too-few"]}
    assert exit_status(sweep(draft, draft, nothing, verify=nothing)) == 0


def test_too_many_with_no_crash(sweep):
    def reply(run):
        call(run, "/send", "one")
        call(run, "/send", "two")

    results = sweep(draft, draft, reply, config=SEND)
    assert codes(results) == {"clean": ["too-many"]}
    assert messages(results) == ["POST /send took effect 2 times, and times is 1"]


def test_an_effect_before_the_yes(sweep):
    assert codes(sweep(approve, approve, approve, config=SEND)) == {"clean": ["unanswered"]}


@pytest.mark.parametrize("config", [SEND, {}])
def test_a_no_that_sends_all_the_same(sweep, config):
    results = sweep(go_on, go_on, approve, reject=approve, config=config)
    assert codes(results) == {"reject/clean": ["rejected-ran"]}


def test_the_path_of_a_no_has_its_own_points(sweep):
    def reject(run):
        (run.state_dir / "rejected").touch()
        recover(run)

    def recover(run):
        go_on(run)
        if (run.state_dir / "rejected").exists():
            step(run, "told", lambda: call(run, "/sorry"))

    results = sweep(go_on, recover, approve, reject=reject, point="reject/post-sorry/after")
    assert codes(results) == {"reject/post-sorry/after": ["no-key"]}


@pytest.mark.parametrize(("fails", "code"), [(True, "reply-failed"), (False, "never-ends")])
def test_a_reply_that_fails_on_a_parked_run(sweep, capsys, fails, code):
    def reply():
        print("KeyError: 'currency'")
        time.sleep(0 if fails else 600)
        raise KeyError("currency")

    results = sweep(draft, draft, reply, deadline=2)
    assert codes(results) == {"clean": [code]}
    assert "KeyError: 'currency'" in capsys.readouterr().out


@pytest.mark.parametrize("check", [lambda: False, lambda: 1 / 0])
def test_a_check_that_fails_in_the_clean_run(sweep, check):
    assert codes(sweep(draft, verify=check)) == {"clean": ["verify-failed"]}


def test_a_check_that_fails_only_after_a_crash(sweep):
    def program(run):
        with (run.state_dir / "ledger").open("a") as ledger:
            ledger.write("row\n")
        call(run, "/charges", run.id)

    results = sweep(program, verify=lambda run: (run.state_dir / "ledger").read_text() == "row\n")
    assert list(codes(results).values()) == [["verify-failed"]] * 2


def test_each_different_error_of_a_check_is_shown(sweep, capsys):
    def program(run):
        for name in ("charges", "mails"):
            with (run.state_dir / "ledger").open("a") as ledger:
                ledger.write("row\n")
            call(run, f"/{name}", run.id + name)

    def verify(run):
        if (rows := (run.state_dir / "ledger").read_text().count("row")) != 2:
            raise ValueError(f"{rows} rows")

    sweep(program, verify=verify)
    shown = capsys.readouterr().out
    assert ("3 rows" in shown, "4 rows" in shown) == (True, True)


@pytest.mark.parametrize("addressed", [True, False])
def test_an_earlier_answer_while_a_later_question_is_open(sweep, addressed):
    def recover(run):
        for number in (1, 2):
            if (run.state_dir / f"yes{number}").exists():
                step(run, f"sent{number}", lambda n=number: call(run, f"/send{n}", f"{run.id}{n}"))

    def answer(number):
        def reply(run):
            with (run.state_dir / "lock").open("w") as lock:
                flock(lock, LOCK_EX)
                open_question = 1 + (run.state_dir / "yes1").exists()
                (run.state_dir / f"yes{number if addressed else open_question}").touch()
                recover(run)

        return reply

    results = sweep(
        recover, recover, [answer(1), answer(2)], point=() if addressed else "reply/stale"
    )
    assert codes(results) == ({} if addressed else {"reply/stale": ["answer-strayed"]})
    assert exit_status(results) == (0 if addressed else 1)


def test_a_race_that_is_decided_before_any_call(sweep):
    def recover(run):
        if (run.state_dir / "key").exists():
            step(run, "sent", lambda: call(run, "/send", (run.state_dir / "key").read_text()))

    def reply(run):
        if not (run.state_dir / "key").exists():
            (draft := run.state_dir / (key := str(uuid.uuid4()))).write_text(key)
            draft.rename(run.state_dir / "key")
            step(run, "sent", lambda: call(run, "/send", key))

    results = sweep(recover, recover, reply, point="reply/race")
    assert kinds(results) == {"key-changed", "consumed-twice"}


def test_a_run_that_needs_no_approval_by_its_own_choice_is_not_unsafe(sweep, tmp_path):
    def start(run):
        def choose():
            (tmp_path / run.id).touch()
            return len(list(tmp_path.iterdir())) == 3

        (approve if step(run, "is small", choose) == "True" else go_on)(run)

    results = sweep(start, start, approve, point="post-drafts/before")
    assert (exit_status(results), codes(results)) == (3, {})


def test_a_point_of_the_yes_needs_no_clean_run_of_the_no(sweep):
    results = sweep(go_on, go_on, approve, reject=nothing, config=SEND, point="reply/duplicate")
    assert (exit_status(results), len(results.targets[0].clean_runs)) == (0, 2)
