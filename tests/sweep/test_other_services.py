"""A service that remembers, an upstream, mail and a scripted model."""

import json
import os
import smtplib
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sweep.programs import call, codes, kinds, request, step

from resume_conformance.harness.sweep.summary import exit_status, summary


def looks_first(field):
    def program(run):
        for order in "ab":
            if not request(run, f"/refunds?order={order}&limit=9", method="GET")[field]:
                call(run, "/refunds", order=order)

    return program


@pytest.mark.parametrize(
    ("field", "more"), [("data", {}), ("found", {"response": {"found": "{items}"}})]
)
def test_a_program_that_looks_before_it_resends(sweep, field, more):
    config = {"route": [{"path": "GET /refunds", "lists": "POST /refunds", **more}]}
    results = sweep(looks_first(field), config=config)
    assert (exit_status(results), results.trials[-1].effects) == (0, {"POST /refunds": 2})


@pytest.fixture
def upstream():
    """It issues ids of its own, and refuses a capture of an id that it does not know."""
    issued = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            known = self.path == "/charges" or self.path.split("/")[2] in issued
            issued.append(f"ch_{uuid.uuid4().hex[:9]}")
            self.send_response(200 if known else 404)
            self.end_headers()
            self.wfile.write(json.dumps({"id": issued[-1]}).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield {
            "route": [{"path": p, "upstream": address} for p in ("/charges", "/charges/*/capture")]
        }
        server.shutdown()


@pytest.mark.parametrize("keyed", [True, False])
def test_calls_to_an_upstream_are_judged_as_ever(sweep, upstream, keyed):
    def program(run):
        charge = step(run, "charge", lambda: call(run, "/charges", run.id if keyed else None))
        call(run, f"/charges/{charge}/capture", f"{run.id}-capture")

    results = sweep(program, config=upstream)
    assert codes(results) == ({} if keyed else {"post-charges/after": ["no-key"]})
    assert exit_status(results) == (0 if keyed else 1)


def mail():
    with smtplib.SMTP("127.0.0.1", int(os.environ["RESUME_SMTP_PORT"]), "localhost") as smtp:
        smtp.login("shop", "dummy")
        smtp.sendmail(
            "shop@example.com", "ann@example.com", "Idempotency-Key: k\nSubject: Refund\n\nDone."
        )


@pytest.mark.parametrize(
    ("saved", "repeatable", "unsafe"),
    [
        (True, False, {"smtp/after"}),
        (True, "after-crash", set()),
        (False, "after-crash", {"post-log/before", "post-log/after"}),
    ],
)
def test_a_mail_that_was_cut_off_may_be_repeated_and_a_finished_one_not(
    sweep, saved, repeatable, unsafe
):
    def program(run):
        step(run, "mail", mail) if saved else mail()
        call(run, "/log", run.id)

    results = sweep(program, config={"route": [{"path": "SMTP", "repeatable": repeatable}]})
    assert (set(codes(results)), exit_status(results)) == (unsafe, int(bool(unsafe)))


def test_a_mail_from_a_second_click_is_a_finding(sweep):
    config = {"route": [{"path": "SMTP", "repeatable": "after-crash"}]}
    results = sweep(lambda: None, reply=mail, config=config, point="reply/duplicate")
    assert kinds(results) == {"no-key", "consumed-twice"}


def agent(saves_the_turn):
    def program(run):
        def ask(messages):
            answer = request(run, "/v1/chat/completions", model="any", messages=messages)
            return json.dumps(answer["choices"][0]["message"])

        messages = [{"role": "user", "content": "Refund it."}]
        turn = json.loads(
            step(run, "turn", lambda: ask(messages)) if saves_the_turn else ask(messages)
        )
        (use,) = turn["tool_calls"]
        call(run, "/refunds", use["id"], **json.loads(use["function"]["arguments"]))
        result = {"role": "tool", "tool_call_id": use["id"], "content": "ok"}
        assert "On its way" in ask([*messages, turn, result])

    return program


TURNS = [{"tools": [{"name": "refund", "arguments": {"order": "1042"}}]}, {"say": "On its way."}]


def test_a_key_from_a_tool_call_id_must_be_saved(sweep):
    sound = sweep(agent(True), config={"model": {"turn": TURNS}})
    assert exit_status(sound) == 0
    assert [t.scenario for t in sound.trials[::2]] == [
        "model-1/before",
        "post-refunds/before",
        "model-2/before",
    ]
    unsaved = sweep(agent(False), config={"model": {"turn": TURNS}}, point="post-refunds/after")
    assert kinds(unsaved) == {"key-changed"}


def test_a_turn_can_be_picked_by_a_text_in_the_request(sweep):
    def program(run):
        def ask(text):
            messages = [{"role": "user", "content": text}]
            answer = request(run, "/v1/chat/completions", model="any", messages=messages)
            return answer["choices"][0]["message"]["content"]

        assert [ask('Is "größe" spam?'), ask("Greet them.")] == ["No.", "Hello."]

    turns = [{"contains": '"größe"', "say": "No."}, {"say": "Hello."}]
    results = sweep(program, verify=lambda: None, config={"model": {"turn": turns}})
    assert exit_status(results) == 0
    assert [t.scenario for t in results.trials[::2]] == ["model-1/before", "model-2/before"]


def test_an_unscripted_model_says_how_to_script_it(sweep):
    results = sweep(agent(True))
    assert (exit_status(results), "[[model.turn]]" in summary(results)) == (3, True)
