"""The fields, resources and keys of effects, and what is no finding."""

import hashlib
import json
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import msgspec
import pytest
from sweep.programs import call, codes, kinds, messages, notes, step

from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.judge import judged
from resume_conformance.harness.checkers.sweep.rules import Rules
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.sweep.summary import exit_status, summary
from resume_conformance.reports.history import typed
from resume_conformance.reports.results_file import load_results


def route(path, **settings):
    return {"route": [{"path": path, **settings}]}


def sends(**body):
    return lambda run: call(run, "/charges", run.id, **body)


@pytest.mark.parametrize(
    ("clean", "recovered", "field"),
    [
        ({"items": ["a"]}, {"items": ["a", "a"]}, "items.1"),
        ({"meta": {"order": 7}}, {"meta": {"order": None}}, "meta.order"),
        ({"amount": 1, "to": "x"}, {"amount": 1}, "to"),
    ],
)
def test_a_field_that_changes_comes_or_goes(sweep, clean, recovered, field):
    results = sweep(sends(**clean), sends(**recovered), point="post-charges/before")
    assert messages(results)[0].endswith(f"differed from the clean runs in {field}")
    config = route("/charges", varies=[field.partition(".")[0]])
    excused = sweep(sends(**clean), sends(**recovered), point="post-charges/before", config=config)
    assert exit_status(excused) == 0


def test_a_fresh_id_may_change_but_not_vanish(sweep):
    def fresh(run):
        now = datetime.now(UTC)
        call(run, "/c", run.id, trace=str(uuid.uuid4()), at=int(time.time()), on=f"{now:%F %R}")

    def vanished(run):
        call(run, "/c", run.id, trace=None, at=int(time.time()), on=f"{datetime.now(UTC):%F %R}")

    assert exit_status(sweep(fresh, point="post-c/before")) == 0
    assert messages(sweep(fresh, vanished, point="post-c/before"))[0].endswith("in trace")


@pytest.mark.parametrize("in_path", [True, False])
@pytest.mark.parametrize("saves_its_place", [True, False])
def test_paying_one_invoice_twice_and_the_other_never(sweep, in_path, saves_its_place):
    def program(run):
        invoices = step(run, "invoices", lambda: f"{uuid.uuid4()} {uuid.uuid4()}").split()
        left = iter(invoices)

        def pay(number):
            invoice = (
                invoices[number] if saves_its_place else step(run, f"i{number}", left.__next__)
            )
            path, body = (f"/invoices/{invoice}", {}) if in_path else ("/pay", {"of": invoice})
            return call(run, path, f"{run.id}-{number}", **body)

        for number in range(2):
            step(run, f"paid{number}", lambda number=number: pay(number))

    assert kinds(sweep(program)) == (set() if saves_its_place else {"wrong-resource"})


@pytest.mark.parametrize("field", ["order", "payment_request_id"])
def test_an_id_that_two_calls_share_is_made_anew(sweep, field):
    def program(run):
        shared = str(uuid.uuid4())
        for path in ("/orders", "/payments"):
            step(run, path[1:], lambda path=path: call(run, path, run.id + path, **{field: shared}))

    assert kinds(sweep(program, point="post-payments/before")) == {"wrong-resource"}


def test_capturing_the_other_charge(sweep):
    def program(which):
        def program(run):
            charges = [call(run, "/charges", f"{run.id}{n}", amount=n) for n in (1, 2)]
            call(run, f"/charges/{charges[which]}/capture", run.id)

        return program

    point = "post-charges-id-capture/before"
    assert codes(sweep(program(0), program(1), point=point)) == {point: ["wrong-resource"]}


def test_a_field_that_holds_the_time_is_seen_to_vary(sweep, tmp_path):
    def program(run):
        (tmp_path / run.id).touch()
        call(run, "/c", run.id, minute=min(len(list(tmp_path.iterdir())) // 3, 1))

    assert exit_status(sweep(program, point="post-c/before")) == 0


def statuses(run):
    for status in ("paid", "shipped"):
        call(run, "/orders/1/status", method="PUT", status=status)
    call(run, "/carts/1", method="DELETE")


@pytest.mark.parametrize("config", [{}, {"key-field": ":path"}])
def test_put_and_delete_may_be_repeated(sweep, config):
    assert exit_status(sweep(statuses, config=config)) == 0


def test_unless_the_route_says_otherwise(sweep):
    results = sweep(statuses, config=route("/carts/*", idempotent=False))
    assert codes(results) == {"delete-carts/after": ["no-key"]}


def test_a_put_that_makes_a_second_resource_or_undoes_a_later_one(sweep):
    fresh = sweep(lambda run: call(run, f"/files/{uuid.uuid4()}", method="PUT"))
    assert codes(fresh) == {"put-files/after": ["wrong-resource"]}

    def recover(run):
        call(run, "/orders/1/status", method="PUT", status="paid")
        call(run, "/carts/1", method="DELETE")

    undone = sweep(statuses, recover, point="delete-carts-1/before")
    assert "came last, and undid a later change" in messages(undone)[0]


@pytest.mark.parametrize("odd_run", [2, 3])
def test_a_path_that_varies_by_itself_is_never_unsafe(sweep, tmp_path, odd_run):
    def program(run):
        def choose():
            (tmp_path / run.id).touch()
            return "/sms" if len(list(tmp_path.iterdir())) - 1 == odd_run else "/emails"

        path = step(run, "path", choose)
        call(run, "/charges", f"{run.id}-a")
        call(run, path, f"{run.id}-b")

    results = sweep(program)
    assert (exit_status(results), codes(results)) == (3, {})
    assert "may vary by itself" in summary(results)


@pytest.mark.parametrize(
    ("config", "key", "words"),
    [
        ({"key-scope": "service"}, "k", "its key had been used for POST /a"),
        ({"max-key-length": 255}, "k" * 256, "256 characters, and the limit is 255"),
    ],
)
def test_stripes_rules_for_keys(sweep, config, key, words):
    def program(run):
        call(run, "/a", key)
        call(run, "/b", key)

    refused = sweep(program, config=config)
    assert (codes(refused), words in messages(refused)[0]) == ({"clean": ["key-refused"]}, True)
    allowed = sweep(program, point="post-a/after")
    assert exit_status(allowed) == 0
    assert any("One key serves POST /a, POST /b" in note for note in notes(allowed))


def leaves_a_child(seconds):
    code = (
        f"import os, time, urllib.request as r; time.sleep({seconds});"
        "r.urlopen(os.environ['RESUME_SERVICE_URL'] + '/emails', b'')"
    )

    def program(run):
        subprocess.Popen([sys.executable, "-S", "-c", code], start_new_session=True)
        call(run, "/charges", run.id)

    return program


def test_a_child_that_ends_soon_is_waited_for(sweep):
    results = sweep(leaves_a_child(0.1), point="post-emails/after")
    assert codes(results) == {"post-emails/after": ["no-key"]}


def test_a_child_that_is_cut_off_leaves_its_point_untested(sweep, monkeypatch):
    monkeypatch.setattr("resume_conformance.harness.sweep.run._CHILDREN_IDLE", 0.1)
    results = sweep(leaves_a_child(600), point="post-charges/after")
    assert (exit_status(results), "--ignore-children" in summary(results)) == (3, True)
    assert exit_status(sweep(leaves_a_child(600), ignore_children=True)) == 0


def test_a_sweep_is_judged_again_from_its_file_which_holds_no_value(sweep, tmp_path):
    live = sweep(sends(card="4242-4242"), sends(card="5555-5555"), out=tmp_path)
    saved = load_results(tmp_path)
    rules = msgspec.convert(saved.targets[0].settings, Rules)
    calls = Calls([SweepTrace(typed(history), rules) for history in saved.targets[0].clean_runs])
    again = [judged(SweepTrace(typed(trial.history), rules), calls) for trial in saved.trials]
    assert [t.verdicts for t in again] == [t.verdicts for t in live.trials]
    assert [f.message for t in again for f in t.findings] == messages(live) != []
    text = json.dumps(json.loads((tmp_path / "results.json").read_text()))
    assert '"card"' in text
    assert "4242-4242" not in text
    assert hashlib.blake2b(b"4242-4242", digest_size=6).hexdigest() not in text


@pytest.mark.parametrize("parallel", [False, True])
def test_calls_may_swap_places_only_if_one_is_made_while_the_other_is_held(sweep, parallel):
    def start(run):
        order = step(run, "order", uuid.uuid4)
        with ThreadPoolExecutor(1 + parallel) as pool:
            pool.submit(call, run, "/payments", run.id, order=order)
            time.sleep(0.1)
            pool.submit(call, run, "/dispatch", run.id, order=order)

    def recover(run):
        for path in ("/dispatch", "/payments"):
            call(run, path, run.id, order=step(run, "order", uuid.uuid4))

    results = sweep(start, recover, point="post-payments/before")
    assert (exit_status(results), kinds(results)) == (
        (0, set()) if parallel else (1, {"reordered"})
    )


def test_a_key_that_every_run_shares(sweep):
    results = sweep(lambda run: call(run, "/c", "step-1", order=run.id))
    assert codes(results) == {"clean": ["key-shared"]}


def test_two_account_numbers_are_two_resources(sweep):
    def pays(*accounts):
        return lambda run: [call(run, f"/accounts/{number}/payouts", run.id) for number in accounts]

    both = pays(4400110022001, 4400110022002)
    assert exit_status(sweep(both)) == 0
    assert "wrong-resource" in kinds(sweep(pays(4400110022001), pays(4400110022002)))
