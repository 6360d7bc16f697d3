"""What was asked for and never happened is untested, and what could never work is refused."""

import socket

import pytest
from sweep.programs import approve, call, go_on, needs_seccomp, request

from resume_conformance.harness.sweep.summary import exit_status, summary


def charge(run):
    call(run, "/v1/charges", run.id)


@pytest.mark.parametrize(
    ("settings", "status"),
    [({"ignores-keys": True}, 3), ({"effect": True}, 3), ({"status": 402}, 0), ({"times": 0}, 0)],
)
def test_a_route_that_never_matches(sweep, settings, status):
    results = sweep(charge, config={"route": [{"path": "POST /charges", **settings}]})
    named = "The nearest call is POST /v1/charges" in summary(results)
    assert (exit_status(results), named) == (status, "times" not in settings)


def test_an_approval_that_guards_nothing(sweep):
    config = {"route": [{"path": "POST /sent", "needs-approval": True}]}
    results = sweep(go_on, go_on, approve, config=config, point="reply/duplicate")
    assert (exit_status(results), "nearest call is POST /send" in summary(results)) == (3, True)


def test_a_turn_that_is_never_used(sweep):
    results = sweep(charge, config={"model": {"turn": [{"say": "Hello."}]}})
    assert (exit_status(results), "turn 1 of the model's script" in summary(results)) == (3, True)


def test_a_store_that_sees_no_commit(sweep):
    with socket.create_server(("127.0.0.1", 0), backlog=50) as store:
        results = sweep(charge, store=f"127.0.0.1:{store.getsockname()[1]}")
    assert (exit_status(results), "--store saw no commit" in summary(results)) == (3, True)


@needs_seccomp
def test_state_in_a_folder_of_its_own(sweep, tmp_path):
    def program(run):
        charge(run)
        (tmp_path / run.id).write_text("done")

    results = sweep(program, thorough=True, point="*/after")
    assert exit_status(results) == 3
    assert any(
        "none was seen in RESUME_STATE_DIR" in line for line in results.targets[0].not_checked
    )


def test_the_result_names_the_keys_that_it_assumed_to_be_honoured(sweep):
    assert "honours the key of POST /v1/charges, which is assumed" in summary(sweep(charge))


@pytest.mark.parametrize("setting", ["lists", "undoes"])
def test_a_setting_that_names_no_route_is_refused(sweep, setting):
    with pytest.raises(pytest.fail.Exception, match="Did you mean POST /v1/charges"):
        sweep(charge, config={"route": [{"path": "/other", setting: "POST /v1/charge"}]})


def test_a_script_that_would_repeat_a_turn_is_blamed(sweep):
    def program(run):
        messages = [{"role": "user", "content": "Refund it."}]
        while True:
            answer = request(run, "/v1/chat/completions", model="any", messages=messages)
            (use,) = (turn := answer["choices"][0]["message"])["tool_calls"]
            call(run, "/refunds", use["id"])
            messages += [turn, {"role": "tool", "tool_call_id": use["id"], "content": "ok"}]

    turns = [{"contains": "Refund", "tools": [{"name": "refund"}]}]
    results = sweep(program, config={"model": {"turn": turns}})
    assert (exit_status(results), "script would repeat" in summary(results)) == (3, True)
