"""The sweep's rules, on written histories."""

import pytest
from sweep.written import Run, causes, clean, found

from resume_conformance.harness.checkers.sweep import clean as clean_runs
from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.judge import judged, unconfirmed
from resume_conformance.harness.checkers.sweep.rules import Rule, covers
from resume_conformance.reports.digest import verdict_of

ONE, TWO = clean("charges"), clean("charges", "emails")


def killed_after(*rules, key="charges", **plan):
    return Run(*rules, role="after", **plan).call("charges", key, "unanswered").crash()


@pytest.mark.parametrize(
    ("first", "second", "codes"),
    [("k", "k", []), ("", "", ["no-key"]), ("k", "", ["no-key"]), ("k", "l", ["key-changed"])],
)
def test_a_call_that_is_sent_again(first, second, codes):
    assert found(killed_after(key=first).call("charges", second).end(), ONE) == codes


def test_a_fault_that_never_came_is_untested():
    trial = judged(Run(role="after").call("charges", "k").end(), ONE)
    assert (verdict_of(trial), trial.findings) == ("unknown", ())


def test_a_fault_that_is_not_possible_is_no_pass_and_still_shows_harm():
    safe = killed_after(impossible="no clock").call("charges", "charges").end()
    assert verdict_of(judged(safe, ONE)) == "unsupported"
    assert found(killed_after(impossible="no clock").call("charges", "new").end(), ONE) != []


@pytest.mark.parametrize(("varies", "codes"), [((), ["key-reused"]), (("note",), [])])
def test_varies_also_holds_for_a_reused_key(varies, codes):
    rule = Rule("POST /charges", varies=varies)
    calls = Calls([Run(rule).call("charges", "k", note=n).end() for n in "ab"])
    run = Run(rule, role="after").call("charges", "k", "unanswered", note="c").crash()
    assert found(run.call("charges", "k", note="d").end(), calls) == codes


@pytest.mark.parametrize("field", ["order_id", "payment_request_id", "client_id", "trace_id"])
@pytest.mark.parametrize("varies", [False, True])
def test_no_field_is_excused_by_its_name(field, varies):
    rules = [Rule("POST /pay", varies=(field,))] * varies

    def run(made, paid, **plan):
        run = Run(*rules, **plan).call("order", "o", ids={field: (made,)}, **{field: made})
        run = run.call("pay", "p", "lost").crash() if plan else run
        return run.call("pay", "p", ids={field: (paid,)}, **{field: paid}).end()

    calls = Calls([run("a", "a"), run("b", "b")])
    assert found(run("c", "c", role="before"), calls) == []
    assert found(run("c", "d", role="before"), calls) == ["wrong-resource"] * (not varies)


def test_only_a_field_named_like_a_trace_is_advised_to_vary():
    def advice(field):
        calls = Calls([Run().call("charges", "k", **{field: "1"}).end()] * 2)
        run = Run(role="before").call("charges", "k", "lost").crash()
        return judged(run.call("charges", "k", **{field: "2"}).end(), calls).findings[0].advice

    assert ('varies = ["trace_id"]' in advice("trace_id"), "varies" in advice("amount")) == (
        True,
        False,
    )


def swapped(*rules):
    run = Run(*rules, role="before").call("charges", "charges", "lost").crash()
    return run.call("emails", "emails").call("charges", "charges").end()


def test_another_order_is_a_finding_unless_a_clean_run_has_it_or_the_route_allows_it():
    assert found(swapped(), TWO) == ["reordered"]
    held = Run().call("emails", "emails").call("charges", "charges").end()
    assert found(swapped(), Calls([*TWO.runs, held])) == []
    rule = Rule("POST /emails", any_order=True)
    assert found(swapped(rule), clean("charges", "emails", rules=[rule])) == []


@pytest.mark.parametrize(
    ("keys", "bodies", "facts", "shared"),
    [
        ("kk", "ab", {}, True),
        ("kk", "aa", {"of_run": ("order",)}, True),
        ("kk", "aa", {}, False),
        ("kl", "ab", {}, False),
    ],
)
def test_one_key_with_different_bodies_in_two_runs(keys, bodies, facts, shared):
    runs = [
        Run().call("c", k, facts=facts, order=b).end() for k, b in zip(keys, bodies, strict=True)
    ]
    assert [f.code for f in clean_runs.shared_keys(Calls(runs))] == ["key-shared"] * shared


REFUND = Rule("POST /refunds", undoes="POST /charges")
SAGA = clean("charges", "shipments", "emails", rules=[REFUND])


@pytest.mark.parametrize(
    ("after", "safe"),
    [
        (["refunds"], True),
        ([], False),
        (["refunds", "refunds"], False),
        (["shipments", "refunds"], False),
        (["refunds", "shipments", "emails"], False),
    ],
)
def test_a_compensation_stands_in_for_the_rest_of_the_run(after, safe):
    run = Run(REFUND, role="503").call("charges", "charges").call("shipments", "shipments", "lost")
    run.error()
    for name in after:
        run.call(name, "" if name == "refunds" else name)
    assert (found(run.end(), SAGA) == []) == safe


def test_a_compensation_must_be_declared():
    run = Run(role="503").call("charges", "charges").call("emails", "emails", "lost").error()
    assert found(run.call("refunds").end(), TWO) == ["effect-unexpected", "effect-lost"]


@pytest.mark.parametrize(("struck", "codes"), [("emails", []), ("charges", ["effect-lost"])])
def test_a_mail_may_be_lost_only_to_a_fault_at_that_mail(struck, codes):
    rule = Rule("POST /emails", may_be_lost=True, times=1)
    run = Run(rule, role="before")
    if struck == "emails":
        run.call("charges", "charges").call("emails", "emails", "lost").crash()
    else:
        run.call("charges", "charges", "lost").crash().call("charges", "charges")
    assert found(run.end(), clean("charges", "emails", rules=[rule])) == codes


def test_each_crash_excuses_one_repeat_of_the_call_that_it_cut_off():
    rule = Rule("POST /emails", may_repeat=True)
    calls = clean("emails", "log", rules=[rule])
    twice = Run(rule, role="after-twice")
    twice.call("emails", "", "unanswered").crash().call("emails", "", "unanswered").crash()
    assert found(twice.call("emails").call("log", "log").end(), calls) == []
    finished = Run(rule, role="before").call("emails").call("log", "log", "lost").crash()
    assert causes(finished.call("emails").call("log", "log").end(), calls) == ["step-ran-again"]


@pytest.mark.parametrize("times", [None, 1])
def test_one_double_on_a_route_with_times_needs_no_confirming(times):
    rule = Rule("POST /charges", times=times)
    calls = Calls([Run(rule).then("reply").call("charges").end()] * 2)
    run = Run(rule, role="race").then("reply", "racer").call("charges").then("reply 2", "racer")
    trace = run.call("charges").end()
    trial = judged(trace, calls)
    assert {finding.cause for finding in trial.findings} == {"consumed-twice"}
    assert bool(unconfirmed(trial, trace)) == (times is None)


@pytest.mark.parametrize(("key", "codes"), [("charges", []), ("tomorrow", ["key-changed"])])
def test_on_another_day_only_what_is_sent_twice_is_judged(key, codes):
    calls = Calls([Run().call("charges", "charges").call("emails", "e", on="monday").end()] * 2)
    run = killed_after(judges="repeats").call("charges", key).call("emails", "e", on="tuesday")
    assert found(run.end(), calls) == codes


@pytest.mark.parametrize(
    ("made", "codes"), [([], []), (["charges"], ["effect-lost"]), (["charges", "emails"], [])]
)
def test_a_run_whose_client_has_gone_has_all_its_effects_or_none(made, codes):
    run = Run(role="client-gone", judges="all-or-none").call("charges", "charges", "lost").error()
    for name in made:
        run.call(name, name)
    assert found(run.end(), TWO) == codes


@pytest.mark.parametrize("declared", [False, True])
def test_merged_turns_are_judged_by_the_approvals_that_the_config_asks_for(declared):
    rule = Rule("POST /emails", needs_approval=declared)
    calls = Calls([Run(rule).then("reply").call("charges").call("emails").end()] * 2)
    run = Run(rule, role="merged", judges="counts").error().call("emails")
    assert set(found(run.then("reply").call("charges").end(), calls)) == (
        {"unanswered"} if declared else set()
    )


def test_a_script_that_repeats_itself_is_not_the_programs_fault():
    facts = {"treated_as": "repeatable", "script": "repeats"}
    run = killed_after().call("model 1", "", "lost", facts=facts).end("failed")
    trial = judged(run, ONE)
    assert (trial.findings, "the model's script would repeat" in trial.reasons["LV"]) == ((), True)


def test_a_run_that_reports_a_replayed_500_has_done_no_harm():
    replayed = {"status": 500, "refusal": "its key holds the 500"}
    run = Run(role="500").call("charges", "k", "unanswered").error().then("recover")
    trial = judged(run.call("charges", "k", facts=replayed).end("failed"), ONE)
    assert trial.verdicts == {"EO": "pass", "LV": "unsupported"}


def advice_for(run, calls=ONE):
    return " ".join(finding.advice for finding in judged(run, calls).findings)


def test_a_lost_effect_is_advised_by_its_cause():
    forgot = advice_for(Run(role="before").call("charges", "charges", "lost").crash().end())
    swallowed = advice_for(Run(role="503").call("charges", "charges", "lost").error().end())
    assert ("saved state" in forgot, "Retry the call" in swallowed) == (True, True)
    assert "idempotency key" not in forgot + swallowed


def test_a_dead_process_is_blamed_only_after_a_kill_and_a_recovery_only_after_a_fault():
    assert "dead process" in advice_for(killed_after().end("hung"))
    assert "dead" not in advice_for(Run(role="503").call("charges", "", "lost").error().end("hung"))
    flaw = clean_runs.flaw(Run(answers=("reply",)).call("c").then("reply").end("failed"), True)
    assert [finding.cause for finding in flaw.findings] == ["fails-with-no-fault"]


def test_a_key_in_the_body_is_advised_by_the_very_line():
    calls = Calls([Run().call("charges", idempotency_key=k).end() for k in "ab"])
    run = Run(role="after").call("charges", "", "unanswered", idempotency_key="c").crash()
    advice = advice_for(run.call("charges", idempotency_key="c").end(), calls)
    assert advice.endswith('key-field = "idempotency_key"')


def test_a_missing_key_is_never_advised_away():
    assert "repeatable" not in advice_for(killed_after(key="").call("charges").end())


@pytest.mark.parametrize(
    ("path", "call", "fits"),
    [
        ("POST /charges", "POST /charges", True),
        ("/orders/{id}/pay", "PUT /orders/*/pay", True),
        ("post /graphql", "POST /graphql charge", True),
        ("smtp", "SMTP", True),
        ("POST /charge", "POST /charges", False),
        ("GET /charges", "POST /charges", False),
    ],
)
def test_which_calls_a_path_covers(path, call, fits):
    assert covers(path, call) == fits
