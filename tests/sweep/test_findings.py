"""What a sweep finds, and what it lets pass, in small programs on the fixture's fast path."""

import os
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from fcntl import LOCK_EX, flock
from http.client import HTTPConnection

import pytest
from sweep.programs import approve, call, codes, draft, go_on, messages, notes, step

from resume_conformance.harness.sweep.summary import exit_status, summary


def test_each_call_is_killed_before_and_after_it_is_applied(sweep):
    results = sweep(lambda run: call(run, "/charges", run.id))
    before, after = ([event.kind for event in trial.history] for trial in results.trials)
    recovery = ["kill", "spawn", "request"]
    assert before == ["plan", "spawn", "request", *recovery, "effect", "outcome", "end"]
    assert after == ["plan", "spawn", "request", "effect", *recovery, "outcome", "end"]
    assert [trial.verdicts for trial in results.trials] == [{"EO": "pass", "LV": "pass"}] * 2


def test_no_key(sweep):
    results = sweep(lambda run: call(run, "/charges"))
    assert codes(results) == {"post-charges/after": ["no-key"]}
    assert exit_status(results) == 1


def test_a_changed_key_shows_both_keys(sweep):
    results = sweep(lambda run: call(run, "/c", "first"), lambda run: call(run, "/c", "second"))
    assert messages(results)[0].endswith("twice: the key changed from 'first' to 'second'")


MADE_ON_IMPORT = uuid.uuid4().hex


def test_a_key_made_on_import_changes_as_after_a_real_restart(sweep):
    results = sweep(lambda run: call(run, "/charges", MADE_ON_IMPORT + run.id))
    assert codes(results) == {"post-charges/after": ["key-changed"]}


def test_one_path_may_serve_for_queries_and_for_effects(sweep):
    def program(run):
        call(run, "/graphql", text=f"query {uuid.uuid4()}")
        call(run, "/graphql", text=f"mutation {uuid.uuid4()}")

    config = {"route": [{"path": "/graphql", "contains": "query", "repeatable": True}]}
    assert codes(sweep(program, config=config)) == {"post-graphql.2/after": ["no-key"]}


def test_a_route_that_ignores_keys(sweep):
    config = {"route": [{"path": "/sms", "ignores_keys": True}]}
    results = sweep(lambda run: call(run, "/sms", run.id), config=config)
    assert codes(results) == {"post-sms/after": ["keys-ignored"]}


def test_a_key_reused_with_another_body_names_the_field(sweep):
    results = sweep(lambda run: call(run, "/charges", run.id, amount=1, at=time.time()))
    assert codes(results) == {"post-charges/after": ["key-reused"]}
    assert "different body (in at)" in messages(results)[0]


def test_one_key_for_two_calls_is_found_without_a_kill(sweep):
    results = sweep(lambda run: [call(run, "/emails", run.id, to=to) for to in "ab"])
    assert codes(results) == {"clean": ["key-reused"]}


def test_repeats_of_a_model_call_are_a_cost_and_repeats_with_a_key_a_note(sweep):
    def program(run):
        call(run, "/charges", run.id)
        call(run, "/v1/messages")

    results = sweep(program, config={"route": [{"path": "/v1/messages", "repeatable": True}]})
    assert exit_status(results) == 0
    assert notes(results) == {
        "Cost: more calls to POST /v1/messages than in a clean run.",
        "POST /charges was sent again after it had finished. Only its key stopped a repeat.",
    }


def test_an_effect_that_only_the_recovery_makes(sweep):
    def recover(run):
        call(run, "/charges", run.id)
        call(run, "/refunds", run.id)

    results = sweep(lambda run: call(run, "/charges", run.id), recover)
    assert codes(results)["post-charges/before"] == ["effect-unexpected"]


def test_an_effect_that_differs_after_a_crash_is_a_finding(sweep):
    def charge(amount):
        return lambda run: call(run, "/charges", run.id, amount=amount)

    results = sweep(charge(42), charge(0), point="post-charges/before")
    assert codes(results) == {"post-charges/before": ["effect-changed"]}
    assert messages(results)[0].endswith("differed from the clean runs in amount")


@pytest.mark.parametrize("by_issued_id", [False, True])
def test_a_doubled_call_does_not_make_up_for_a_lost_one(sweep, by_issued_id):
    def people(run):
        if by_issued_id:
            return [call(run, "/people", name, name=name) for name in "ab"]
        return ["a", "b"]

    def start(run):
        for person in people(run):
            call(run, "/emails", to=person)

    def recover(run):
        call(run, "/emails", to=people(run)[0])

    trials = sweep(start, recover).trials
    first_email = next(t for t in trials if "/emails (1 of 2) is applied" in t.summary)
    assert first_email.effects["POST /emails"] == 2
    assert first_email.findings[0].code == "no-key"


def test_what_is_new_in_each_run_does_not_make_runs_differ(sweep):
    def program(run):
        order = step(run, "order", uuid.uuid4)
        now = step(run, "now", time.time)
        owner = call(run, "/me", method="GET")
        payment = call(run, f"/runs/{run.id}/payments", order, at=now, owner=owner)
        payment = call(run, f"/payments/{payment}", method="GET")
        call(run, f"/orders/{order}/payments/{payment}", order, folder=str(run.state_dir))

    results = sweep(program)
    assert exit_status(results) == 0
    assert list(results.trials[-1].effects) == [
        "POST /runs/{run}/payments",
        "POST /orders/*/payments/{id}",
    ]
    assert len(results.trials) == 6
    assert not any("differed" in note for note in notes(results))


def test_parallel_calls_to_one_route_keep_their_points_in_any_order(sweep):
    def program(run):
        def send(to):
            time.sleep(uuid.uuid4().int % 5 / 1000)
            call(
                run,
                "/emails",
                None if to == "b" else run.id + to,
                to=to,
                at=step(run, to, time.time),
            )

        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda to: step(run, f"sent-{to}", lambda: send(to)), "abc"))

    first = sweep(program, workers=2)
    assert len(first.trials) == 6
    (point,) = codes(first)
    assert codes(sweep(program, point=point)) == {point: ["no-key"]}


def test_identical_calls_are_counted(sweep):
    def program(run):
        for number in range(3):
            call(run, "/ticks", f"tick-{number}")

    results = sweep(program)
    assert exit_status(results) == 0
    assert [trial.requests["POST /ticks"] for trial in results.trials] == [4, 4, 5, 5, 6, 6]


def test_the_kill_waits_for_a_write_in_the_background(sweep):
    def start(run):
        def save():
            busy_until = time.thread_time() + 0.02
            while time.thread_time() < busy_until:
                pass
            (run.state_dir / "saved").touch()

        threading.Thread(target=save).start()
        call(run, "/charges", run.id)

    def recover(run):
        assert (run.state_dir / "saved").exists()
        call(run, "/charges", run.id)

    assert exit_status(sweep(start, recover)) == 0


def test_a_busy_client_that_retries_is_killed_without_an_answer(sweep, monkeypatch):
    monkeypatch.setattr("resume_conformance.harness.sweep.run.SETTLE_LIMIT", 0.5)

    def start(run):
        def attempt():
            call(run, "/charges", run.id)
            answered.set()

        answered = threading.Event()
        for tick in range(10**6):
            if tick in (0, 20):
                threading.Thread(target=attempt).start()
            if answered.wait(0.001):
                break

    (trial,) = sweep(start, point="post-charges/before").trials
    kill = next(event for event in trial.history if event.kind == "kill")
    assert "effect" not in [event.kind for event in trial.history[: kill.seq]]
    assert trial.verdicts == {"EO": "pass", "LV": "pass"}


def test_every_descendant_is_gone_before_the_recovery(sweep):
    def start(run):
        helper = subprocess.Popen(["sleep", "600"], start_new_session=True)
        (run.state_dir / "pid").write_text(str(helper.pid))
        call(run, "/charges", run.id)

    def recover(run):
        with pytest.raises(ProcessLookupError):
            os.kill(int((run.state_dir / "pid").read_text()), 0)
        call(run, "/charges", run.id)

    assert exit_status(sweep(start, recover)) == 0


def deadlock(run):
    threading.Event().wait()


def flood(run):
    while True:
        print("x" * 2**16)


def refuse(run):
    raise LookupError("no such run")


@pytest.mark.parametrize(
    ("recover", "code", "words"),
    [
        (deadlock, "never-ends", "nothing is left to wake one"),
        (flood, "never-ends", "printed more than 16 MiB"),
        (refuse, "recovery-failed", "failed (LookupError)"),
        (lambda: sys.exit(4), "recovery-failed", "exit status 4"),
        (lambda: os._exit(5), "recovery-failed", "exit status 5"),
    ],
)
def test_a_recovery_that_goes_wrong(sweep, recover, code, words):
    results = sweep(lambda run: call(run, "/c", run.id), recover, point="post-c/before")
    assert codes(results) == {"post-c/before": [code]}
    assert words in messages(results)[0]
    assert results.trials[0].verdicts == {"EO": "unknown", "LV": "fail"}


def test_a_recovery_that_polls_for_ever(sweep, monkeypatch):
    monkeypatch.setattr("resume_conformance.harness.sweep.observe.calls.MAX_REQUESTS", 20)

    def recover(run):
        while True:
            call(run, "/status", method="GET")

    results = sweep(lambda run: call(run, "/c", run.id), recover, point="post-c/before")
    assert "more than 20 requests" in messages(results)[0]


@pytest.mark.parametrize(
    ("paths", "words"),
    [
        ([[]], "made no effect"),
        ([["/a"], ["/a", "/a"]], "POST /a: 1, then 2"),
        ([["/a"], ["/b"]], "two clean runs differ"),
        ([["/a"], ["/a"], *[[]] * 6], "the fault never fired"),
    ],
)
def test_nothing_tested_is_never_a_pass(sweep, tmp_path, paths, words):
    def program(run):
        earlier = len(list(tmp_path.iterdir()))
        (tmp_path / run.id).touch()
        for path in paths[earlier]:
            call(run, path)

    results = sweep(program)
    assert exit_status(results) == 3
    assert words in summary(results)
    assert all("pass" not in trial.verdicts.values() for trial in results.trials)


def test_a_body_past_the_limit(sweep, capsys):
    def program(run):
        connection = HTTPConnection(run.url.removeprefix("http://"))
        connection.request("POST", "/files", b"x" * (8 * 2**20 + 1))
        sys.exit(f"got {connection.getresponse().status}")

    results = sweep(program)
    assert codes(results) == {"clean": ["body-too-large"]}
    assert "limit of 8 MiB" in messages(results)[0]
    assert "got 413" in capsys.readouterr().out


def test_a_correct_approval_passes_and_both_racers_get_to_the_call(sweep):
    results = sweep(go_on, go_on, approve)
    assert exit_status(results) == 0
    assert [t.scenario for t in results.trials[-2:]] == ["reply/duplicate", "reply/race"]
    senders = {e.process for e in results.trials[-1].history if e.step == "POST /send"}
    assert senders == {"reply 1", "reply 2"}


def test_check_then_send_loses_the_race_and_a_lock_wins_it(sweep):
    def unlocked(run):
        step(run, "sent", lambda: call(run, "/send"))

    def locked(run):
        with (run.state_dir / "lock").open("w") as lock:
            flock(lock, LOCK_EX)
            unlocked(run)

    points = ["reply/duplicate", "reply/race"]
    lost = sweep(draft, draft, unlocked, point=points)
    assert codes(lost) == {"reply/race": ["no-key", "consumed-twice"]}
    assert lost.trials[1].verdicts == {"EO": "fail", "CO": "fail", "LV": "pass"}
    assert exit_status(sweep(draft, draft, locked, point=points)) == 0


def test_a_second_answer_may_be_refused(sweep):
    def reply(run):
        (run.state_dir / "approved").touch(exist_ok=False)
        go_on(run)

    assert exit_status(sweep(go_on, go_on, reply)) == 0


def test_an_answer_that_is_not_saved_is_lost(sweep):
    results = sweep(draft, draft, lambda run: call(run, "/send", run.id))
    assert codes(results) == {"post-send/before": ["answer-lost"]}


def test_a_recovery_must_not_act_without_the_answer(sweep):
    assert set(map(tuple, codes(sweep(go_on, approve, approve)).values())) == {("unanswered",)}
